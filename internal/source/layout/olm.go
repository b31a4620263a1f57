package layout

import (
	"bytes"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"example.com/hubd/internal/format/catalog"
	"example.com/hubd/internal/format/olm"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/olmcatalog"
	"example.com/hubd/internal/source/plain"
	"example.com/hubd/internal/source/tree"
)

// headSize is how much of a file shows whether it is part of a catalog.
const headSize = 4096

// content is what a loose document turns out to be.
type content struct {
	isCSV, isCatalog bool
	legacy           *model.Declaration
}

var csvKind = regexp.MustCompile(`kind["']?\s*:\s*["']?` + olm.KindCSV)

// sniff looks into file. One that is too large to read is taken for data of
// some other kind, unless its name says otherwise.
func (s *survey) sniff(file tree.File) content {
	c, err := s.sniffed.Get(file.ID, func() (content, error) {
		data, err := s.tree.Read(file)
		if err != nil {
			return content{}, err
		}
		c := content{isCatalog: olmcatalog.Holds(data[:min(len(data), headSize)])}
		if !c.isCatalog && bytes.Contains(data, []byte("currentCSV")) {
			if declared, err := olm.ParsePackage(data); err == nil {
				c.legacy = &declared
			}
		}
		c.isCSV = !c.isCatalog && bytes.Contains(data, []byte(olm.KindCSV)) && csvKind.Match(data)
		return c, nil
	})
	if err != nil && (model.AsProblem(err, "", "").Code != model.CodeTooLarge || isCatalogName(file)) {
		s.lose(file, err)
		s.claim(func(f tree.File) bool { return f == file })
	}
	return c
}

// claim takes files out of the loose ones, and returns them.
func (s *survey) claim(match func(tree.File) bool) (claimed []tree.File) {
	var rest []tree.File
	for _, f := range s.loose {
		if match(f) {
			claimed = append(claimed, f)
		} else {
			rest = append(rest, f)
		}
	}
	s.loose = rest
	return claimed
}

func (s *survey) isCSV(f tree.File) bool {
	return strings.HasSuffix(f.Stem(), "clusterserviceversion") || s.sniff(f).isCSV
}

func byFolder(files []tree.File) map[string][]tree.File {
	grouped := map[string][]tree.File{}
	for _, f := range files {
		grouped[path.Dir(f.Path)] = append(grouped[path.Dir(f.Path)], f)
	}
	return grouped
}

// addLegacyPackages goes from the top down, so that the files of a package's
// versions are claimed before they would be looked into.
func (s *survey) addLegacyPackages() {
	candidates := slices.Clone(s.loose)
	slices.SortStableFunc(candidates, func(a, b tree.File) int { return strings.Count(a.Path, "/") - strings.Count(b.Path, "/") })
	packages := folders{}
	for _, file := range candidates {
		if packages.holds(file.Path) {
			continue
		}
		declared := s.sniff(file).legacy
		if declared == nil && !strings.HasSuffix(file.Stem(), ".package") {
			continue
		}
		dir := path.Dir(file.Path)
		packages[dir] = true
		files := s.claim(func(f tree.File) bool { return folders{dir: true}.holds(f.Path) })
		if declared == nil {
			s.lose(file, s.packageError(file))
			continue
		}
		s.Declarations = append(s.Declarations, *declared)
		s.addLegacyVersions(declared.Name, slices.DeleteFunc(files, func(f tree.File) bool { return f == file }))
	}
}

func (s *survey) packageError(file tree.File) error {
	data, err := s.tree.Read(file)
	if err == nil {
		_, err = olm.ParsePackage(data)
	}
	if err == nil {
		err = model.Problemf(model.CodeInvalidBundle, file.Path, "no channel of the package names its currentCSV")
	}
	return err
}

func (s *survey) addLegacyVersions(name string, files []tree.File) {
	grouped := byFolder(files)
	for _, dir := range slices.Sorted(maps.Keys(grouped)) {
		if plain.IsVersion(path.Base(dir)) {
			s.addItem(s.bundles.LegacyItem(s.tree, dir, name, grouped[dir]))
			continue
		}
		// In the oldest layout, the CSVs of all versions share a folder and its CRDs.
		shared := slices.DeleteFunc(slices.Clone(grouped[dir]), s.isCSV)
		for _, f := range grouped[dir] {
			if !slices.Contains(shared, f) {
				s.addItem(s.bundles.LegacyItem(s.tree, f.Path, name, append(slices.Clip(shared), f)))
			}
		}
	}
}

func isCatalogName(f tree.File) bool { return f.Stem() == "catalog" }

// addCatalog reads all catalog files as one. Their neighbours are taken along,
// since a file that has been broken no longer shows what it is.
func (s *survey) addCatalog() {
	dirs, found := folders{}, map[tree.File]bool{}
	for _, f := range s.loose {
		if s.sniff(f).isCatalog {
			dirs[path.Dir(f.Path)], found[f] = true, true
		}
	}
	if len(found) == 0 {
		return
	}
	files := s.claim(func(f tree.File) bool {
		dir := path.Dir(f.Path)
		return found[f] || isCatalogName(f) || dirs[dir] && dir != "."
	})
	for _, f := range s.tree.Under(s.root) {
		if path.Base(f.Path) == catalog.IgnoreFile {
			files = append(files, f)
		}
	}
	listing := olmcatalog.ListTree(s.env, tree.New(files, s.tree.Read), ".")
	held := s.bundleVersions()
	listing.Items = slices.DeleteFunc(listing.Items, func(item source.Item) bool {
		return len(held) > 0 && item.Preview != nil && held[[2]string{item.Group, item.Preview().Release.Version}]
	})
	s.Add(listing)
}

// bundleVersions returns the package and the version of each bundle folder, for
// which a catalog beside it is only a copy.
func (s *survey) bundleVersions() map[[2]string]bool {
	held := map[[2]string]bool{}
	for _, dir := range s.bundleDirs {
		if above, version := splitVersion(dir); version != "" {
			held[[2]string{path.Base(above), strings.TrimPrefix(version, "v")}] = true
		} else if result, err := s.bundles.Read(s.tree, dir); err == nil && result.Release != nil {
			held[[2]string{result.Release.Name, result.Release.Version}] = true
		}
	}
	return held
}

// addBareBundles lists the bundles that lack their annotations, so that each
// gets a problem that says so. Kubebuilder's base for a CSV is not one.
func (s *survey) addBareBundles() {
	grouped := byFolder(s.loose)
	for _, dir := range slices.Sorted(maps.Keys(grouped)) {
		if files := grouped[dir]; path.Base(dir) == "manifests" && !slices.ContainsFunc(files, isKustomization) && slices.ContainsFunc(files, s.isCSV) {
			s.addItem(s.bundles.Item(s.tree, path.Dir(dir)))
		}
	}
}

func isKustomization(f tree.File) bool { return f.Stem() == "kustomization" }
