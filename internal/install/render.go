package install

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/model"
)

const (
	kindCSV = v1alpha1.ClusterServiceVersionKind
	// packageLabel is on every rendered object but the CRDs, so that an
	// uninstall can leave those, and the users' resources with them.
	packageLabel = "hubd/package"
	// versionLabel is on deployments. Some have the version in their names, so
	// that an upgrade would leave the old operator running beside the new one.
	versionLabel = "hubd/version"
)

// RenderObstacle says what prevents [RenderBundle] from rendering a release,
// or returns "".
func RenderObstacle(release *model.Release) string {
	switch olm := release.OLM; {
	case olm == nil:
		return "The release is not an OLM bundle."
	case len(olm.Files) == 0:
		return "The hub has not read the bundle's files, only what a catalog says of it."
	case !hasInstallMode(olm):
		return noInstallMode
	case olm.OwnsAPIServices:
		return "The operator serves an aggregated API, which only OLM v0 sets up."
	case len(release.Webhooks) > 0 && isOwnKind(release, model.API{APIVersion: certManagerAPI, Kind: "Certificate"}):
		return "Its webhooks would need certificates from the very controller that they serve. Only OLM makes those beforehand."
	}
	for _, crd := range release.CRDs {
		if crd.File == "" && !crd.SelfRegistered {
			return "The bundle declares the CRD " + crd.Name + ", but does not ship it."
		}
	}
	return removedAPI(release)
}

// RenderBundle returns, as YAML, the objects that OLM would create for a bundle
// in namespace, without the namespace itself. open reads a stored file. A bad
// namespace is [model.ErrInvalid]; a bundle that cannot work without OLM is
// [model.ErrConflict].
func RenderBundle(ctx context.Context, release *model.Release, namespace string, open func(context.Context, model.Digest) ([]byte, error)) ([]byte, error) {
	return RenderBundleWith(ctx, release, namespace, open, manifest.Parse)
}

// RenderBundleWith is [RenderBundle] with a parser that may remember schemas from one call to the next.
func RenderBundleWith(
	ctx context.Context, release *model.Release, namespace string, open func(context.Context, model.Digest) ([]byte, error), parse manifest.ParseFunc,
) ([]byte, error) {
	if err := ValidateNamespace(namespace); err != nil {
		return nil, err
	}
	if reason := RenderObstacle(release); reason != "" {
		return nil, cannotRender(reason)
	}
	r := renderer{
		parse:     parse,
		name:      objectName(release.Name),
		version:   objectName(release.Version),
		namespace: namespace,
		watched:   watchedNamespaces(release.OLM, namespace),
		objects:   map[objectKey]object{},
	}
	shipped, err := r.read(ctx, release, open)
	if err != nil {
		return nil, err
	}

	r.addPermissions()
	for _, o := range shipped {
		r.addShipped(o)
	}
	if err := r.addWebhooks(); err != nil {
		return nil, err
	}
	r.addDeployments()
	return r.encode()
}

// encode writes CRDs as JSON, which is YAML too, and several times faster to write.
func (r *renderer) encode() ([]byte, error) {
	pieces, objects := r.verbatim, r.inOrder()
	for ; len(objects) > 0 && objects[0]["kind"] == manifest.KindCRD; objects = objects[1:] {
		crd, err := json.MarshalIndent(objects[0], "", " ")
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, []byte("---\n"+escapeInvisible(string(crd))+"\n"))
	}
	return slices.Concat(append(pieces, []byte("---\n"+toYAML(objects...)))...), nil
}

func cannotRender(reason string) error {
	return model.Errorf(model.ErrConflict, "the bundle cannot be installed without OLM: %s", reason)
}

// A renderer gathers the objects of one install.
type renderer struct {
	parse     manifest.ParseFunc
	name      string
	version   string
	namespace string
	watched   []string // nil for all namespaces
	csv       clusterServiceVersion
	objects   map[objectKey]object
	verbatim  [][]byte // pieces of YAML that go before the objects
}

type objectKey struct{ kind, namespace, name string }

// add replaces an earlier object of the same kind and name.
func (r *renderer) add(o object) {
	metadata := fieldsAt(o, "metadata")
	key := objectKey{kind: textAt(o, "kind"), namespace: textAt(metadata, "namespace"), name: textAt(metadata, "name")}
	if key.kind != manifest.KindCRD {
		fieldsAt(metadata, "labels")[packageLabel] = r.name
	}
	r.objects[key] = o
}

// inOrder puts each object after what it needs, and webhooks last, so that
// they cannot block the rest.
func (r *renderer) inOrder() []object {
	first := []string{manifest.KindCRD, "PriorityClass", "ServiceAccount", "ClusterRole", "Role"}
	last := []string{"Deployment", mutatingKind, validatingKind}
	place := func(kind string) int {
		if i := slices.Index(first, kind); i >= 0 {
			return i - len(first)
		}
		return slices.Index(last, kind) + 1
	}
	keys := slices.SortedFunc(maps.Keys(r.objects), func(a, b objectKey) int {
		return cmp.Or(place(a.kind)-place(b.kind), cmp.Compare(a.kind, b.kind), cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.name, b.name))
	})
	objects := make([]object, len(keys))
	for i, key := range keys {
		objects[i] = r.objects[key]
	}
	return objects
}

// fieldsAt returns the mapping under key, which it adds if there is none.
func fieldsAt(o object, key string) object {
	fields, ok := o[key].(object)
	if !ok {
		fields = object{}
		o[key] = fields
	}
	return fields
}

func textAt(o object, key string) string {
	text, _ := o[key].(string)
	return text
}
