package footprint

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/model"
)

// crdSpec fits apiextensions v1 and v1beta1.
type crdSpec struct {
	Group      string
	Names      struct{ Kind string }
	Scope      string
	Version    string
	Versions   []model.CRDVersion
	Conversion struct{ Strategy string }
}

func (b *Builder) addCRD(o manifest.Object) {
	if o.Name == "" || slices.ContainsFunc(b.footprint.CRDs, func(c model.CRD) bool { return c.Name == o.Name }) {
		return
	}
	var spec crdSpec
	b.decode(o, &spec, []string{"spec"}, model.AreaCRDs)
	if len(spec.Versions) == 0 && spec.Version != "" {
		spec.Versions = []model.CRDVersion{{Name: spec.Version, Served: true, Storage: true}}
	}
	b.footprint.CRDs = append(b.footprint.CRDs, model.CRD{
		Name:     o.Name,
		Group:    spec.Group,
		Kind:     spec.Names.Kind,
		Scope:    cmp.Or(spec.Scope, "Namespaced"),
		Versions: spec.Versions,
		File:     o.File,
	})
	if spec.Conversion.Strategy == "Webhook" {
		b.AddWebhook(model.Webhook{Name: o.Name, Type: "conversion"})
	}
}

// Declare is [Builder.DeclareCRD] for a finished footprint.
func Declare(f *model.Footprint, declared model.CRD) {
	i := slices.IndexFunc(f.CRDs, func(c model.CRD) bool { return c.Name == declared.Name })
	if i < 0 {
		i = len(f.CRDs)
		_, group, _ := strings.Cut(declared.Name, ".")
		f.CRDs = append(f.CRDs, model.CRD{Name: declared.Name, Group: cmp.Or(declared.Group, group), Kind: declared.Kind, Scope: declared.Scope, File: declared.File})
	}
	crd := &f.CRDs[i]
	crd.DisplayName = cmp.Or(crd.DisplayName, model.OneLine(declared.DisplayName, 120))
	crd.Description = cmp.Or(crd.Description, model.OneLine(declared.Description, 500))
	crd.SelfRegistered = crd.SelfRegistered || declared.SelfRegistered
	if crd.File == "" || crd.Versions == nil {
		for _, v := range declared.Versions {
			if !slices.ContainsFunc(crd.Versions, func(known model.CRDVersion) bool { return known.Name == v.Name }) {
				crd.Versions = append(crd.Versions, v)
			}
		}
	}
	switch {
	case crd.SelfRegistered:
		f.MarkUnknown("the operator registers "+crd.Name+" itself when it runs", model.AreaCRDs)
	case crd.File == "":
		f.MarkUnknown(crd.Name+" is declared, but its definition is not shipped", model.AreaCRDs)
	}
}
