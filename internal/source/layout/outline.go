package layout

import (
	"path"
	"slices"
	"strings"

	"example.com/hubd/internal/format/helm"
	"example.com/hubd/internal/source/tree"
)

// asideFolders hold what a repository has beside the things that it publishes.
var asideFolders = []string{
	"vendor", "node_modules", "third_party", "third-party",
	"test", "tests", "testdata", "test-data", "testing", "e2e", "fixtures",
	"example", "examples", "sample", "samples", "hack", "catalog-templates",
}

// An outline is what the names in a tree tell, before any file is read.
type outline struct {
	channelFiles          []tree.File
	bundleDirs, chartDirs []string
	// loose holds the documents that belong to none of those.
	loose []tree.File
	// wanted holds what listing and reading all of that is likely to ask for.
	wanted []tree.File
}

func outlineOf(t *tree.Tree, root string) outline {
	var o outline
	ruled, charts, bundles := folders{}, folders{}, folders{}
	documents := documentsIn(t, root)
	for _, f := range documents {
		switch dir := path.Dir(f.Path); {
		case f.Stem() == "hubd" && !ruled[dir]:
			ruled[dir] = true
			o.channelFiles = append(o.channelFiles, f)
		case path.Base(f.Path) == helm.ChartFile:
			charts[dir] = true
		case f.Stem() == "annotations" && path.Base(dir) == "metadata":
			bundles[path.Dir(dir)] = true
		}
	}
	// A chart's templates may be called anything, hubd.yaml included.
	o.channelFiles = slices.DeleteFunc(o.channelFiles, func(f tree.File) bool { return charts.holds(path.Dir(f.Path)) })
	for dir := range charts {
		if !ruled[dir] && !ruled.holds(dir) && !charts.holds(dir) {
			o.chartDirs = append(o.chartDirs, dir)
		}
	}
	for dir := range bundles {
		if !ruled[dir] && !ruled.holds(dir) {
			o.bundleDirs = append(o.bundleDirs, dir)
		}
	}
	slices.Sort(o.chartDirs)
	slices.Sort(o.bundleDirs)
	o.wanted = slices.Concat(o.channelFiles, slices.DeleteFunc(slices.Clone(documents), func(f tree.File) bool { return ruled.holds(f.Path) }))
	for _, dir := range o.chartDirs {
		o.wanted = append(o.wanted, t.Under(dir)...)
	}
	o.loose = slices.DeleteFunc(documents, func(f tree.File) bool {
		return bundles.holds(f.Path) || charts.holds(f.Path) || ruled.holds(f.Path) || f.Stem() == "ci"
	})
	return o
}

// documentsIn returns the YAML and JSON files below root, but for those in folders set aside.
func documentsIn(t *tree.Tree, root string) []tree.File {
	if f, ok := t.Find(root); ok {
		return []tree.File{f}
	}
	files := t.Under(root)
	documents := make([]tree.File, 0, len(files))
	lastDir, aside := "", false
	for _, f := range files {
		if dir := path.Dir(f.Path); dir != lastDir {
			lastDir, aside = dir, isAside(t, root, dir)
		}
		if !aside && tree.IsDocument(f.Path) {
			documents = append(documents, f)
		}
	}
	return documents
}

func isAside(t *tree.Tree, root, dir string) bool {
	for ; dir != root; dir = path.Dir(dir) {
		name := path.Base(dir)
		if name[0] == '.' {
			return true
		}
		if slices.Contains(asideFolders, strings.ToLower(name)) {
			// In a community repository, this is a package that happens to be called so.
			if _, isPackage := t.Find(path.Join(dir, "ci.yaml")); !isPackage {
				return true
			}
		}
		// These are the charts that a Helm-based operator installs, not its own.
		if name == "helm-charts" {
			if _, ok := t.Find(path.Join(dir, "../watches.yaml")); ok {
				return true
			}
		}
	}
	return false
}

// folders is a set of paths.
type folders map[string]bool

// holds reports whether name lies below one of the folders.
func (set folders) holds(name string) bool {
	for len(set) > 0 && name != "." {
		if slash := strings.LastIndexByte(name, '/'); slash >= 0 {
			name = name[:slash]
		} else {
			name = "."
		}
		if set[name] {
			return true
		}
	}
	return false
}
