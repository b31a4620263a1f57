package channel

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"example.com/hubd/internal/footprint"
	"example.com/hubd/internal/format/channel"
	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/model"
)

// describe adds the channel file's words to r. The file names the package and
// its channels; of the rest, it gives only what the artifact does not.
func (op *operator) describe(o offer, r *model.Release) {
	switch r.Method {
	case model.MethodOLM:
		if r.Name != op.Name {
			r.OLM.Package = r.Name
		}
		r.OLM.CatalogImage = cmp.Or(o.Install.OLM.CatalogImage, r.OLM.CatalogImage)
		// Bundles that are built from one folder seldom name the one before.
		r.SemverMode = r.SemverMode || r.Replaces == "" && len(r.Skips) == 0
	case model.MethodHelm:
		r.Helm.SuggestedValues, r.Helm.ValuesNote = o.Install.Helm.Values, model.OneLine(o.Install.Helm.ValuesNote, 500)
	case model.MethodManifest:
	}
	r.Name = op.Name
	if !op.inPublishedCatalog(o) && (len(o.Channels) > 0 || op.DefaultChannel != "") || len(r.Channels) == 0 {
		r.Channels, r.DefaultChannel = o.Channels, op.DefaultChannel
	}
	r.Prerelease = r.Prerelease || model.IsPrerelease(o.Version)
	r.AppVersion = cmp.Or(r.AppVersion, o.Version, r.Version)
	r.DisplayName = cmp.Or(r.DisplayName, op.DisplayName)
	r.Description = cmp.Or(r.Description, op.Description)
	r.Maturity = cmp.Or(r.Maturity, op.Maturity)
	r.Capability = cmp.Or(r.Capability, op.Capability)
	r.License = cmp.Or(r.License, op.License)
	r.Provider = cmp.Or(r.Provider, op.Provider)
	r.KubeVersion = cmp.Or(r.KubeVersion, o.KubeVersion)
	r.Changelog = cmp.Or(r.Changelog, o.Changelog)
	r.Deprecation = cmp.Or(r.Deprecation, o.Deprecation, op.Deprecation)
	r.Keywords = slices.Concat(r.Keywords, op.Keywords)
	r.Categories = slices.Concat(r.Categories, op.Categories)
	if len(r.Maintainers) == 0 {
		r.Maintainers = op.Maintainers
	}
	for _, link := range op.Links {
		if !slices.ContainsFunc(r.Links, func(l model.Link) bool { return l.URL == link.URL }) {
			r.Links = append(slices.Clip(r.Links), link)
		}
	}
}

// inPublishedCatalog reports whether OLM gets o from a catalog that the hub does
// not make. A subscription works only with a channel that this catalog has.
func (op *operator) inPublishedCatalog(o offer) bool {
	return o.method == model.MethodOLM && cmp.Or(o.Install.OLM.CatalogImage, op.env.Source.CatalogImage) != ""
}

// addFiles gives r the icon, README and CRDs that the channel file points at.
func (op *operator) addFiles(ctx context.Context, o offer, r *model.Release) (warnings []model.Problem) {
	warn := func(err error) {
		if err != nil {
			warnings = append(warnings, model.AsProblem(err, model.CodeInvalidField, op.home.file).AsWarning())
		}
	}
	if r.Icon == "" && op.Icon != "" {
		warn(op.addIcon(ctx, r))
	}
	if r.Readme == "" && op.Readme != "" {
		warn(op.addReadme(ctx, r))
	}
	for _, declared := range op.CRDs {
		warn(op.addCRD(ctx, o, r, declared))
	}
	slices.SortFunc(r.CRDs, func(a, b model.CRD) int { return strings.Compare(a.Name, b.Name) })
	return warnings
}

func (op *operator) addIcon(ctx context.Context, r *model.Release) (err error) {
	if address := op.home.address(op.Icon); address != "" {
		r.Icon, err = op.env.FetchIcon(ctx, address)
		return err
	}
	data, err := op.content(ctx, op.home, op.Icon)
	if err == nil {
		r.Icon, err = op.env.StoreIcon(op.home.path(op.Icon), data)
	}
	return err
}

func (op *operator) addReadme(ctx context.Context, r *model.Release) error {
	data, err := op.content(ctx, op.home, op.Readme)
	if err != nil {
		return err
	}
	r.Readme = op.env.Files.Put(data)
	if op.home.address(op.Readme) == "" {
		r.ReadmeBase = op.home.tree.FolderURL(path.Dir(op.home.path(op.Readme)))
	}
	return nil
}

// addCRD describes a CRD that r ships, or adds one that the operator registers.
// Any other is passed over: the file speaks for all releases, and an early one
// may not have had it.
func (op *operator) addCRD(ctx context.Context, o offer, r *model.Release, declared channel.CRD) (err error) {
	crd := model.CRD{Name: declared.Name, Kind: declared.Kind, DisplayName: declared.DisplayName, Description: declared.Description}
	shipped := slices.ContainsFunc(r.CRDs, func(c model.CRD) bool { return c.Name == crd.Name && c.File != "" })
	if !shipped && !declared.SelfRegistered && slices.ContainsFunc(r.CRDs, func(c model.CRD) bool { return c.File != "" }) {
		return nil
	}
	crd.SelfRegistered = declared.SelfRegistered
	if !shipped && declared.URL != "" {
		err = op.define(ctx, o, &crd, o.expand(declared.URL))
	}
	footprint.Declare(&r.Footprint, crd)
	return err
}

// define fills in crd from its definition at ref.
func (op *operator) define(ctx context.Context, o offer, crd *model.CRD, ref string) error {
	data, err := op.content(ctx, o.place, ref)
	if err != nil {
		return err
	}
	definition, err := manifest.FindCRD(data, crd.Name)
	if err != nil {
		return err
	}
	defined, _ := footprint.Of([]manifest.Object{definition}) // a field that does not fit costs only itself
	found := defined.CRDs[0]
	crd.Group, crd.Kind, crd.Scope, crd.Versions, crd.File = found.Group, found.Kind, found.Scope, found.Versions, op.env.Files.Put(data)
	return nil
}
