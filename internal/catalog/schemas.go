package catalog

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"example.com/hubd/internal/format/crdschema"
	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/model"
)

// A Kind is a kind of custom resource at one version. Letter case does not matter.
type Kind struct {
	Group, Version, Kind string
}

func (k Kind) String() string { return k.Group + "/" + k.Version + "/" + k.Kind }

func (k Kind) is(group, kind string) bool {
	return strings.EqualFold(group, k.Group) && strings.EqualFold(kind, k.Kind)
}

// Schema returns the JSON Schema of a kind, as one release defines it.
func (c *Catalog) Schema(ctx context.Context, ref model.Ref, version string, kind Kind) (crdschema.Schema, error) {
	release, err := c.Release(ctx, ref, version)
	if err != nil {
		return nil, err
	}
	origin := release.Ref.String() + " " + release.Version
	for _, crd := range release.CRDs {
		i := slices.IndexFunc(crd.Versions, func(v model.CRDVersion) bool { return v.Served && strings.EqualFold(v.Name, kind.Version) })
		if !kind.is(crd.Group, crd.Kind) || i < 0 {
			continue
		}
		if crd.File == "" {
			return nil, model.Errorf(model.ErrNotFound, "%s declares %s, but the hub has not seen its definition", origin, kind)
		}
		data, err := c.File(ctx, crd.File)
		if err != nil {
			return nil, err
		}
		definition, err := new(manifest.Reader).CRD(data, crd.Name, crd.Versions[i].Name)
		if err != nil {
			return nil, model.Errorf(model.ErrNotFound, "the definition of %s in %s cannot be read: %v", kind, origin, err)
		}
		schema := crdschema.Of(definition, crd.Group+"/"+crd.Versions[i].Name, crd.Kind)
		schema["$comment"] = "From " + origin + "."
		return schema, nil
	}
	return nil, model.Errorf(model.ErrNotFound, "%s is not known to serve %s", origin, kind)
}

// LatestSchema returns a kind's JSON Schema from the most recently updated
// package whose latest release serves it. Only curated packages count, so that a
// stranger cannot decide what passes other people's checks.
func (c *Catalog) LatestSchema(ctx context.Context, kind Kind) (crdschema.Schema, error) {
	view := c.View()
	var packages []*model.PackageSummary
	for _, p := range view.packages {
		if slices.ContainsFunc(p.Profile.CRDs, func(crd model.CRDName) bool { return kind.is(crd.Group, crd.Kind) }) && p.Latest != "" && view.byName[p.Source].Curated {
			packages = append(packages, p)
		}
	}
	slices.SortStableFunc(packages, func(a, b *model.PackageSummary) int {
		return cmp.Or(trueFirst(a.Profile.Deprecation == "", b.Profile.Deprecation == ""), b.Profile.Updated.Compare(a.Profile.Updated))
	})
	for _, p := range packages {
		if schema, err := c.Schema(ctx, p.Ref, p.Latest, kind); !errors.Is(err, model.ErrNotFound) {
			return schema, err
		}
	}
	return nil, model.Errorf(model.ErrNotFound, "no curated package's latest release is known to serve %s", kind)
}
