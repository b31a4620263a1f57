package layout

import (
	"cmp"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"example.com/hubd/internal/format/channel"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/plain"
	"example.com/hubd/internal/source/tree"
)

// genericFolders say what is in them, not whose it is.
var genericFolders = []string{".", "deploy", "deployment", "deployments", "dist", "install", "manifests", "release", "releases", "versions", "yaml", "config", "k8s", "kubernetes", "static"}

// crdFolders belong to the manifests in the folder above.
var crdFolders = []string{"crds", "crd"}

// aliasFolders follow the newest release.
var aliasFolders = []string{"latest", "stable", "current", "main", "master"}

// versionInName finds the version in a name such as widget-v1.2.0-rc.1.
var versionInName = regexp.MustCompile(`(?:^|[-_])(v?\d+\.\d+\.\d+(?:-(?:alpha|beta|rc)[.\d]*)?)`)

// An install is the files that install one version of an operator.
type install struct {
	key, version string
	files        []tree.File
	// name holds for all versions. It is empty where only the manifest's own labels can tell.
	name string
}

func (s *survey) addManifests() {
	installs := s.findInstalls()
	if s.tagged != "" {
		installs = s.releasedByTag(installs)
	}
	for _, found := range installs {
		s.sideBySide = s.sideBySide || found.version != ""
		s.addItem(s.manifestItem(found))
	}
}

// isOwnInstall picks the manifests that count beside a bundle, a chart or a
// catalog. The others are inputs of those, or install what the operator needs.
func (s *survey) isOwnInstall(f tree.File) bool {
	summary := s.summarize(f)
	if plain.IsInstallName(f.Path) {
		return summary.Standalone()
	}
	return summary.Complete() && (summary.IsCalled(s.projectName()) ||
		slices.ContainsFunc(s.Items, func(chart source.Item) bool { return summary.IsCalled(chart.Group) }) ||
		slices.ContainsFunc(s.bundleDirs, func(dir string) bool { return summary.IsCalled(s.bundles.PackageOf(s.tree, dir)) }))
}

// releasedByTag returns one install for each operator that a tag releases: the
// project's own, or else each of a monorepo's. Further ones are variants.
func (s *survey) releasedByTag(installs []install) []install {
	own := s.projectsOwn(installs)
	if name := channel.NameInTags(s.env.Source.Tags); len(own) == 0 && name != "" {
		own = slices.DeleteFunc(slices.Clone(installs), func(found install) bool { return found.name != name })
	}
	if len(own) > 0 {
		installs = own
	}
	// What is named for another release is not this tag's. Two numbers alone may be Kubernetes' version.
	installs = slices.DeleteFunc(installs, func(found install) bool {
		return strings.Count(found.version, ".") > 1 && strings.TrimPrefix(found.version, "v") != strings.TrimPrefix(s.tagged, "v")
	})
	slices.SortStableFunc(installs, func(a, b install) int {
		return cmp.Or(strings.Compare(a.name, b.name), model.CompareVersions(b.version, a.version),
			strings.Count(a.key, "/")-strings.Count(b.key, "/"), len(a.files)-len(b.files))
	})
	return slices.CompactFunc(installs, func(a, b install) bool { return a.name == b.name })
}

func (s *survey) projectsOwn(installs []install) []install {
	project := s.projectName()
	return slices.DeleteFunc(slices.Clone(installs), func(found install) bool { return !s.isCalled(found, project) })
}

func (s *survey) isCalled(found install, name string) bool {
	return slices.ContainsFunc(found.files, func(f tree.File) bool { return s.summarize(f).IsCalled(name) })
}

// findInstalls looks at each folder, together with its crds folder, and at each
// version that the names of its files tell apart.
func (s *survey) findInstalls() []install {
	type group struct{ dir, version string }
	groups := map[group]map[string]plain.Summary{}
	for dir, files := range byFolder(s.loose) {
		isBase := slices.ContainsFunc(files, isKustomization)
		if slices.Contains(crdFolders, path.Base(dir)) && dir != s.root {
			dir = path.Dir(dir)
		}
		for _, f := range files {
			summary := s.summarize(f)
			if isBase && !summary.Standalone() {
				continue
			}
			g := group{dir: dir}
			if match := versionInName.FindStringSubmatch(f.Stem()); match != nil {
				g.version = match[1]
			}
			if groups[g] == nil {
				groups[g] = map[string]plain.Summary{}
			}
			groups[g][f.Path] = summary
		}
	}
	var installs []install
	for g, summaries := range groups {
		names := plain.Choose(summaries)
		if names == nil {
			// What is called install.yaml stays listed, so that damage is a problem and not a withdrawal.
			names = slices.DeleteFunc(slices.Sorted(maps.Keys(summaries)), func(name string) bool {
				return !plain.IsInstallName(name) || !summaries[name].Empty()
			})
		}
		found := install{key: path.Join(g.dir, g.version)}
		_, found.version = splitVersion(found.key)
		for _, name := range names {
			file, _ := s.tree.Find(name)
			found.files = append(found.files, file)
		}
		if len(found.files) > 0 {
			found.name = s.manifestName(found)
			installs = append(installs, found)
		}
	}
	slices.SortFunc(installs, func(a, b install) int { return strings.Compare(a.key, b.key) })
	return withoutCopies(s.withoutDependencies(installs))
}

// withoutDependencies leaves out the versions of other operators, such as a
// pinned cert-manager, where the project keeps only the current one of its own.
func (s *survey) withoutDependencies(installs []install) []install {
	isVersioned := func(found install) bool { return found.version != "" }
	if own := s.projectsOwn(installs); len(own) == 0 || slices.ContainsFunc(own, isVersioned) {
		return installs
	}
	return slices.DeleteFunc(installs, isVersioned)
}

// withoutCopies leaves out the copy of the newest version that is kept, with no
// version in its name, beside all of them.
func withoutCopies(installs []install) []install {
	versioned := folders{}
	for _, found := range installs {
		if above, version := splitVersion(found.key); version != "" {
			versioned[above] = true
		}
	}
	return slices.DeleteFunc(installs, func(found install) bool {
		isAlias := slices.Contains(aliasFolders, path.Base(found.key)) && versioned[path.Dir(found.key)]
		return found.version == "" && (isAlias || versioned[found.key])
	})
}

func (s *survey) summarize(f tree.File) plain.Summary {
	summary, err := s.summed.Get(f.ID, func() (plain.Summary, error) {
		data, err := s.tree.Read(f)
		return plain.Summarize(data), err
	})
	if err != nil && model.AsProblem(err, "", "").Transient {
		s.lose(f, err)
	}
	return summary
}

func (s *survey) manifestItem(found install) source.Item {
	name, version := found.name, cmp.Or(s.tagged, found.version)
	t, env := s.tree, s.env
	readme, hasReadme := s.findReadme(found)
	if hasReadme {
		s.readmes = append(s.readmes, readme)
	}
	return source.Item{
		Key:   found.key,
		Stamp: source.Stamp(name, version, readme.ID, tree.Stamp(found.files)),
		Read: func(context.Context) (source.Result, error) {
			files, err := plain.Load(t, found.files)
			if err != nil {
				return source.Result{}, err
			}
			result, err := plain.Read(env, files)
			if err != nil {
				return result, err
			}
			r := result.Release
			if r.Name, r.Version = cmp.Or(name, r.Name), cmp.Or(version, r.Version); r.Version == "" {
				return source.Result{}, plain.NoVersion(files[0].Path)
			}
			r.AppVersion = r.Version
			if hasReadme {
				text, err := t.Read(readme)
				if err != nil {
					result.Problems = append(result.Problems, model.AsProblem(err, model.CodeUnreachable, readme.Path).AsWarning())
					return result, nil
				}
				r.Readme, r.ReadmeBase = env.Files.Put(text), t.FolderURL(path.Dir(readme.Path))
			}
			return result, nil
		},
	}
}

// findReadme looks beside the manifests, and then upwards, as far as the operator's own folder.
func (s *survey) findReadme(found install) (tree.File, bool) {
	dir, _ := splitVersion(found.key)
	for {
		readme, ok := s.tree.Find(path.Join(dir, "README.md"))
		if ok || dir == "." || !slices.Contains(genericFolders, path.Base(dir)) {
			return readme, ok
		}
		dir = path.Dir(dir)
	}
}

// manifestName prefers a folder's name to the project's. At a tag, folders tell
// variants apart too, so one counts only if the controller is called after it.
func (s *survey) manifestName(found install) string {
	if found.version == "" && s.tagged == "" {
		return ""
	}
	project := s.projectName()
	if s.tagged != "" && s.isCalled(found, project) {
		return project
	}
	above, _ := splitVersion(found.key)
	for _, folder := range slices.Backward(strings.Split(above, "/")) {
		if isOwnName(folder) && (s.tagged == "" || s.isCalled(found, folder)) {
			return folder
		}
	}
	return project
}

// projectName returns the name in the source's tag pattern or address, or "".
func (f *Finder) projectName() string {
	for _, name := range []string{channel.NameInTags(f.env.Source.Tags), strings.TrimSuffix(path.Base(f.env.Source.URL), ".git")} {
		if isOwnName(name) {
			return name
		}
	}
	return ""
}

func isOwnName(name string) bool {
	return model.ValidName(name) && !slices.Contains(genericFolders, name)
}
