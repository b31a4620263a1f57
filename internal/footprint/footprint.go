// Package footprint tells what a set of Kubernetes objects puts in a cluster.
package footprint

import (
	"cmp"
	"slices"

	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/model"
)

// A Builder gathers a footprint. Formats that describe their parts in their own
// way, as a ClusterServiceVersion does, add them beside the objects. The zero
// value is ready for use.
type Builder struct {
	footprint model.Footprint
	problems  []model.Problem
	roles     []role
	bindings  []binding
}

// Of returns the footprint of objects, with warnings about what did not fit.
func Of(objects []manifest.Object) (model.Footprint, []model.Problem) {
	var b Builder
	b.AddObjects(objects)
	return b.Finish()
}

// AddObjects takes in objects, which may be skimmed.
func (b *Builder) AddObjects(objects []manifest.Object) {
	for _, o := range objects {
		b.addNeeds(o)
		switch group := o.Group(); {
		case o.Kind == manifest.KindCRD:
			b.addCRD(o)
		case group == rbacGroup && (o.Kind == "Role" || o.Kind == "ClusterRole"):
			b.addRole(o)
		case group == rbacGroup && (o.Kind == "RoleBinding" || o.Kind == "ClusterRoleBinding"):
			b.addBinding(o)
		case o.Kind == "ValidatingWebhookConfiguration":
			b.addWebhooks(o, "validating")
		case o.Kind == "MutatingWebhookConfiguration":
			b.addWebhooks(o, "mutating")
		default:
			b.addIfWorkload(o)
		}
	}
}

// AddPermission takes in a grant that is not written as a role and a binding.
func (b *Builder) AddPermission(p model.Permission) {
	b.footprint.Permissions = append(b.footprint.Permissions, p)
}

// AddWebhook takes in a webhook that is not written as a configuration.
func (b *Builder) AddWebhook(w model.Webhook) {
	if !slices.ContainsFunc(b.footprint.Webhooks, func(x model.Webhook) bool { return x.Type == w.Type && x.Name == w.Name && w.Rules == nil }) {
		b.footprint.Webhooks = append(b.footprint.Webhooks, w)
	}
}

// DeclareCRD takes in what a publisher says of a CRD. It adds the display name
// and description to one that is shipped, so call it after AddObjects; one that
// is not shipped is listed, and leaves the CRDs unknown.
func (b *Builder) DeclareCRD(declared model.CRD) { Declare(&b.footprint, declared) }

// MarkUnknown is [model.Footprint.MarkUnknown].
func (b *Builder) MarkUnknown(reason string, areas ...model.Area) {
	b.footprint.MarkUnknown(reason, areas...)
}

// Finish returns the footprint, in a stable order, and the warnings.
func (b *Builder) Finish() (model.Footprint, []model.Problem) {
	b.resolveBindings()
	b.addSubjectNamespaces()
	f := &b.footprint
	if len(f.CRDs) == 0 && mayRegisterCRDs(f.Permissions) {
		f.MarkUnknown("it ships no CRDs, but may create them when it runs", model.AreaCRDs)
	}
	slices.SortFunc(f.CRDs, func(x, y model.CRD) int { return cmp.Compare(x.Name, y.Name) })
	slices.Sort(f.Images)
	f.Images = slices.Compact(f.Images)
	return *f, b.problems
}

// decode reads part of o. A field that does not fit leaves the areas unknown.
func (b *Builder) decode(o manifest.Object, target any, keys []string, areas ...model.Area) {
	for _, p := range o.Decode(target, keys...) {
		p.Message = o.Kind + " " + o.Name + ": " + p.Message
		b.problems = append(b.problems, p.AsWarning())
		b.MarkUnknown(p.Message, areas...)
	}
}
