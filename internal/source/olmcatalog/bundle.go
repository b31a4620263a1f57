package olmcatalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/footprint"
	"example.com/hubd/internal/format/catalog"
	"example.com/hubd/internal/format/olm"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/bundle"
	"example.com/hubd/internal/source/signed"
	"example.com/hubd/internal/source/tree"
)

const annotationsFile = "metadata/annotations.yaml"

// An operator holds what the bundles of one package share.
type operator struct {
	*reader
	*catalog.Package
	icon   func() (model.Digest, error)
	newest *catalog.Bundle // of those that have an image
}

// preview returns b as the catalog tells it.
func (o *operator) preview(b *catalog.Bundle) source.Result {
	details, warnings := b.Details()
	result, err := o.fromObjects(b, details)
	if err != nil {
		result = o.fromMetadata(b, details)
		if len(details.Objects) > 0 {
			warnings = append(warnings, model.AsProblem(err, model.CodeInvalidBundle, b.Path).AsWarning())
		}
	}
	result.Release.Version, result.Release.Provisional = b.Version, true
	result.Problems = append(warnings, result.Problems...)
	o.adopt(&result, b)
	return result
}

func (o *operator) fromMetadata(b *catalog.Bundle, details catalog.Details) source.Result {
	details.CSV.Version = b.Version
	result := bundle.Describe(o.env, b.Path, details.CSV)
	var known footprint.Builder
	known.MarkUnknown("only the catalog's entry has been read, not the bundle's image")
	for _, crd := range details.CSV.OwnedCRDs() {
		known.DeclareCRD(crd)
	}
	for _, image := range details.Images {
		known.AddImage(image)
	}
	result.Release.Footprint, _ = known.Finish() // it decodes nothing, so it warns of nothing
	result.Release.Digest = b.Digest
	addNeeds(result.Release, details.Dependencies)
	return result
}

// fromObjects reads the manifests that an older catalog carries.
func (o *operator) fromObjects(b *catalog.Bundle, details catalog.Details) (source.Result, error) {
	if len(details.Objects) == 0 {
		return source.Result{}, model.Problemf(model.CodeInvalidCatalog, b.Path, "bundle %s has neither an image nor its manifests", b.Name)
	}
	files := map[string][]byte{}
	for i, object := range details.Objects {
		files[fmt.Sprintf("manifests/object-%03d.json", i+1)] = object
	}
	result, err := o.fromFiles(files, b.Path, b.Name)
	if err == nil {
		addNeeds(result.Release, details.Dependencies)
	}
	return result, err
}

func addNeeds(release *model.Release, needs []model.Dependency) {
	for _, need := range needs {
		if !slices.Contains(release.Dependencies, need) {
			release.Dependencies = append(release.Dependencies, need)
		}
	}
}

// fromFiles reads a bundle that lies at place, where its problems then point.
func (o *operator) fromFiles(files map[string][]byte, place, name string) (source.Result, error) {
	if files[annotationsFile] == nil {
		files[annotationsFile] = []byte("annotations:\n  " + olm.PackageAnnotation + ": " + strconv.Quote(o.Name) + "\n")
	}
	locate := func(p model.Problem) model.Problem {
		p.Message, p.Path, p.Line = name+": "+p.Place()+": "+p.Message, place, 0
		return p
	}
	result, err := o.bundles.Read(tree.FromMemory(files), ".")
	switch {
	case err != nil:
		return source.Result{}, locate(model.AsProblem(err, model.CodeInvalidBundle, ""))
	case result.Release == nil:
		return source.Result{}, model.Problemf(model.CodeInvalidBundle, place, "%s: the bundle belongs to a package that the source leaves out", name)
	}
	for i, p := range result.Problems {
		result.Problems[i] = locate(p)
	}
	return result, nil
}

// adopt puts a release where the catalog has it. OLM goes by the catalog's
// names and channels, whatever the bundle says of them.
func (o *operator) adopt(result *source.Result, b *catalog.Bundle) {
	release := result.Release
	release.Name, release.Placement = o.Name, model.Placement{Bundle: b.Name}
	release.OLM.Image, release.OLM.CatalogImage = b.Image, o.image
	release.Description = cmp.Or(release.Description, o.Description)
	if pinned, err := model.ParseDigest(string(model.ParseImage(b.Image).Digest)); err == nil {
		release.KnownAs = []model.Digest{pinned}
	}
	if release.Icon == "" && o.Icon != "" {
		var err error
		if release.Icon, err = o.icon(); err != nil && b == o.newest { // once is enough
			result.Problems = append(result.Problems, model.AsProblem(err, model.CodeInvalidIcon, o.Path))
		}
	}
}

// read returns b as its image tells it. The preview stays on offer after any
// error, which is therefore a warning.
func (o *operator) read(ctx context.Context, b *catalog.Bundle) (source.Result, error) {
	if b.Version == "" {
		p := model.Problemf(model.CodeInvalidCatalog, b.Path, "bundle %s has no olm.package property with a version", b.Name)
		p.Line = b.Line
		return source.Result{}, p
	}
	read := o.fromImage
	if b.Image == "" {
		read = o.fromEntry
	}
	result, err := read(ctx, b)
	if err != nil {
		return source.Result{}, model.AsProblem(err, model.CodeInvalidBundle, b.Path).AsWarning()
	}
	return result, nil
}

func (o *operator) fromEntry(_ context.Context, b *catalog.Bundle) (source.Result, error) {
	details, _ := b.Details() // with a warning about the objects, there are none
	result, err := o.fromObjects(b, details)
	if err == nil {
		o.adopt(&result, b)
	}
	return result, err
}

func (o *operator) fromImage(ctx context.Context, b *catalog.Bundle) (source.Result, error) {
	ref, err := fetch.ParseReference(b.Image)
	if err != nil {
		return source.Result{}, err
	}
	registry, err := o.registry()
	if err != nil {
		return source.Result{}, err
	}
	image, err := registry.Artifact(ctx, ref)
	if err != nil {
		return source.Result{}, err
	}
	files, err := o.bundleFiles(ctx, registry, image)
	if err != nil {
		return source.Result{}, err
	}
	place := fetch.OCIScheme + ref.Name()
	result, err := o.fromFiles(files, place, b.Name)
	if err != nil {
		return source.Result{}, err
	}
	if release := result.Release; release.Name != o.Name || release.Version != b.Version {
		result.Problems = append(result.Problems,
			model.Warningf(model.CodeInvalidCatalog, place, "the catalog lists it as %s %s, but the bundle says %s %s", o.Name, b.Version, release.Name, release.Version).
				WithFix("render the catalog's entry from the image again"))
	}
	o.adopt(&result, b)
	result.Release.KnownAs = []model.Digest{model.Digest(image.Ref.DigestStr())}

	subject := signed.Subject{Package: o.Name, Path: place, Search: signed.Attached(registry, image.Ref)}
	if newest, err := fetch.ParseReference(o.newest.Image); err == nil && b != o.newest {
		subject.Newest = signed.Attached(registry, newest)
	}
	o.signatures.Check(ctx, &result, subject)
	return result, nil
}
