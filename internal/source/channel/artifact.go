package channel

import (
	"cmp"
	"context"
	"slices"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/chart"
	"example.com/hubd/internal/source/plain"
	"example.com/hubd/internal/source/tree"
)

// artifact returns the item that reads what o points at. Its preview may be set
// even with an error.
func (op *operator) artifact(ctx context.Context, o offer) (source.Item, error) {
	if o.local() == "" {
		op.remote.Store(true)
	}
	switch i := o.Install; {
	case i.Manifest != nil && o.local() == "":
		return op.manifestAtURL(ctx, o)
	case i.Manifest != nil:
		return op.manifestInTree(o)
	case i.Helm != nil && i.Helm.Path == "":
		repository := cmp.Or(o.place.address(i.Helm.Repository), i.Helm.Repository)
		return op.charts.Item(ctx, repository, i.Helm.Chart, cmp.Or(i.Helm.Version, o.Version))
	case i.Helm != nil:
		dir, err := o.place.folder(i.Helm.Path)
		if err != nil {
			return source.Item{}, err
		}
		return chart.FolderItem(op.env, o.place.tree, dir), nil
	case i.OLM.CatalogImage != "" && o.local() == "":
		return op.inCatalog(ctx, o)
	default:
		dir, err := o.place.folder(i.OLM.Bundle)
		if err != nil {
			return source.Item{}, err
		}
		return op.bundles.Item(o.place.tree, dir), nil
	}
}

func (op *operator) manifestAtURL(ctx context.Context, o offer) (source.Item, error) {
	address := o.place.address(cmp.Or(o.Install.Manifest.URL, o.Install.Manifest.Path))
	digest, err := op.documents.digest(ctx, address, o.recent)
	if want, invalid := model.ParseDigest(o.Install.Manifest.SHA256); invalid == nil && err == nil && digest != want {
		digest, err = op.documents.digest(ctx, address, true) // it may have been restored
	}
	return source.Item{Stamp: string(digest), Read: func(ctx context.Context) (source.Result, error) {
		data, err := op.documents.get(ctx, address)
		if err != nil {
			return source.Result{}, err
		}
		file := plain.File{Path: fetch.Redact(address), Data: data}
		// Users get from the hub what needs the source's credentials or a signed address.
		if op.env.Source.Auth == nil && file.Path == address {
			file.URL = address
		}
		return op.readManifest(o, []plain.File{file})
	}}, err
}

func (op *operator) manifestInTree(o offer) (source.Item, error) {
	files := o.place.files(o.local())
	if len(files) > 1 {
		files = slices.DeleteFunc(slices.Clone(files), func(f tree.File) bool { return !tree.IsDocument(f.Path) || f.Stem() == "kustomization" })
	}
	if len(files) == 0 {
		return source.Item{}, o.place.missing(o.local())
	}
	return source.Item{Stamp: tree.Stamp(files), Read: func(context.Context) (source.Result, error) {
		loaded, err := plain.Load(o.place.tree, files)
		if err != nil {
			return source.Result{}, err
		}
		return op.readManifest(o, loaded)
	}}, nil
}

func (op *operator) readManifest(o offer, files []plain.File) (source.Result, error) {
	if written := o.Install.Manifest.SHA256; written != "" {
		if len(files) > 1 {
			return source.Result{}, model.Problemf(model.CodeInvalidField, "", "sha256 is for one file, and %s is a folder", o.local())
		}
		want, _ := model.ParseDigest(written) // checked when the file was parsed
		if got := model.DigestOf(files[0].Data); got != want {
			return source.Result{}, model.Problemf(model.CodeDigestMismatch, files[0].Path, "its sha256 is %s, and %s says %s", got.Hex(), op.home.file, want.Hex()).
				WithFix("restore the file, or correct sha256")
		}
	}
	result, err := plain.Read(op.env, files)
	if err != nil {
		return result, err
	}
	r := result.Release
	if r.Version = cmp.Or(o.Version, r.Version); r.Version == "" {
		return source.Result{}, plain.NoVersion(files[0].Path)
	}
	r.Manifest.Description = model.OneLine(o.Install.Manifest.Description, 500)
	return result, nil
}
