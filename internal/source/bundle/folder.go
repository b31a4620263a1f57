package bundle

import (
	"context"
	"path"
	"slices"
	"strings"

	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/tree"
)

// A folder holds the files that one release is read from.
type folder struct {
	tree *tree.Tree
	dir  string
	// legacyPackage stands in for the annotations that the legacy layout lacks.
	legacyPackage       string
	manifests, metadata []tree.File
	// settings are a community repository's files beside the bundle.
	settings []tree.File
}

const (
	ciName            = "ci"
	releaseConfigName = "release-config"
)

func locate(t *tree.Tree, dir string) folder {
	f := folder{tree: t, dir: path.Clean(dir), metadata: documents(t.In(path.Join(dir, "metadata")))}
	// Copied only if need be, since a listing holds this for every bundle.
	if f.manifests = t.Under(path.Join(dir, "manifests")); slices.ContainsFunc(f.manifests, isStray) {
		f.manifests = slices.DeleteFunc(slices.Clone(f.manifests), isStray)
	}
	if len(f.manifests) == 0 {
		f.manifests = documents(t.In(dir))
	}
	f.addSettings()
	return f
}

// isStray is true of the few files in manifests/ that are not for OLM, which reads any name.
func isStray(file tree.File) bool {
	return strings.HasPrefix(path.Base(file.Path), ".") || strings.EqualFold(path.Ext(file.Path), ".md")
}

// addSettings finds ci.yaml in the package's folder, which is at most two above the bundle's.
func (f *folder) addSettings() {
	if config, ok := f.tree.Find(path.Join(f.dir, releaseConfigName+".yaml")); ok {
		f.settings = append(f.settings, config)
	}
	for _, up := range []string{"..", "../.."} {
		if ci, ok := f.tree.Find(path.Join(f.dir, up, ciName+".yaml")); ok {
			f.settings = append(f.settings, ci)
			return
		}
	}
}

func documents(files []tree.File) []tree.File {
	return slices.DeleteFunc(files, func(f tree.File) bool {
		return !tree.IsDocument(f.Path) || f.Stem() == ciName || f.Stem() == releaseConfigName
	})
}

// Item returns the item of the bundle in dir.
func (r *Reader) Item(t *tree.Tree, dir string) source.Item {
	f := locate(t, dir)
	return r.item(f.dir, f)
}

// LegacyItem returns the item of one version of a package in the legacy layout.
// key is the version's folder, or its CSV where versions share a folder.
func (r *Reader) LegacyItem(t *tree.Tree, key, packageName string, files []tree.File) source.Item {
	f := folder{tree: t, dir: path.Dir(files[0].Path), legacyPackage: packageName, manifests: documents(slices.Clone(files))}
	return r.item(key, f)
}

func (r *Reader) item(key string, f folder) source.Item {
	return source.Item{
		Key:   key,
		Stamp: source.Stamp(f.legacyPackage, tree.Stamp(slices.Concat(f.manifests, f.metadata, f.settings))),
		Read:  func(context.Context) (source.Result, error) { return r.read(f) },
	}
}
