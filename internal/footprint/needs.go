package footprint

import (
	"slices"

	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/model"
)

// addNeeds notes the API and the namespace that a cluster needs to take o.
func (b *Builder) addNeeds(o manifest.Object) {
	if api := (model.API{APIVersion: o.APIVersion, Kind: o.Kind}); !slices.Contains(b.footprint.APIs, api) {
		b.footprint.APIs = append(b.footprint.APIs, api)
	}
	if o.Kind == "Namespace" && o.Group() == "" {
		b.addNamespace(o.Name, true)
	} else {
		b.addNamespace(o.Namespace, false)
	}
}

// addSubjectNamespaces covers objects that name no namespace, but work only in
// the one where their bindings expect the service accounts.
func (b *Builder) addSubjectNamespaces() {
	if len(b.footprint.Namespaces) > 0 {
		return
	}
	for _, bound := range b.bindings {
		for _, subject := range bound.Subjects {
			b.addNamespace(subject.Namespace, false)
		}
	}
}

func (b *Builder) addNamespace(name string, shipped bool) {
	known := &b.footprint.Namespaces
	if i := slices.IndexFunc(*known, func(n model.Namespace) bool { return n.Name == name }); i >= 0 {
		(*known)[i].Shipped = (*known)[i].Shipped || shipped
	} else if name != "" {
		*known = append(*known, model.Namespace{Name: name, Shipped: shipped})
	}
}
