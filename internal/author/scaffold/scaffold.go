// Package scaffold writes a first hubd.yaml from what a repository holds.
package scaffold

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hubd/internal/author/workspace"
	"example.com/hubd/internal/format/channel"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/tree"
)

// Options override what would be found.
type Options struct {
	// Name is the operator's. It also chooses among several.
	Name string
	// Version lists that one release, instead of leaving them to tags.
	Version string
}

// A Draft is a hubd.yaml that is not yet saved.
type Draft struct {
	Text string `json:"text"`
	// FromTags is true where each version tag is a release.
	FromTags bool `json:"fromTags"`
	// Problems tells what was passed over. All are warnings.
	Problems []model.Problem `json:"problems"`
}

// Write returns the hubd.yaml for dir. It pays no heed to one that is there.
func Write(ctx context.Context, dir string, options Options) (*Draft, error) {
	switch {
	case options.Name != "" && !model.ValidName(options.Name):
		return nil, model.Problemf(model.CodeInvalidField, "", "%q cannot be an operator's name", options.Name).WithFix(model.NameRule)
	case options.Version != "" && !model.ValidVersion(options.Version):
		return nil, model.Problemf(model.CodeInvalidVersion, "", "%q is not a semantic version", options.Version).WithFix("write it like 1.2.3")
	}
	w, err := workspace.OpenInCheckout(ctx, dir)
	if err != nil {
		return nil, workspace.FileProblem(dir, err)
	}
	defer w.Close()
	all, err := w.Tree()
	if err != nil {
		return nil, workspace.FileProblem(dir, err)
	}
	home := path.Clean(w.Env.Source.Path)
	s := &search{Workspace: w, tree: workspace.Narrow(all, func(f tree.File) bool { return f.Stem() != "hubd" || path.Dir(f.Path) != home })}
	if err := s.run(ctx); err != nil {
		return nil, err
	}
	for i, p := range s.problems {
		s.problems[i].Path = w.Shown(p.Path)
	}
	if len(s.found) == 0 {
		if len(s.problems) > 0 {
			return nil, s.problems[0]
		}
		return nil, model.Problemf(model.CodeNothingFound, dir, "no chart, bundle or install manifest was found, outside what git ignores").
			WithFix("add one, as with: kustomize build config/default > install.yaml")
	}
	chosen, others := choose(s.found, options.Name, path.Base(w.Env.Source.URL))
	d := &drafter{search: s, home: home, chosen: chosen}
	for _, a := range others {
		d.warn(a.path, "the %s package %s is not in the file, so the hub will pass it over", a.Method, a.Name)
	}
	return d.draft(ctx, options)
}

// A drafter writes the file for the chosen artifacts.
type drafter struct {
	*search
	home   string // the file's folder
	chosen []artifact
}

func (d *drafter) warn(name, format string, args ...any) {
	d.problems = append(d.problems, model.Problemf(model.CodeInvalidSource, d.Shown(name), format, args...))
}

func (d *drafter) draft(ctx context.Context, options Options) (*Draft, error) {
	file := d.describe()
	file.Name = cmp.Or(options.Name, file.Name)
	var tags []string
	if d.Checkout != nil {
		found, err := d.Checkout.Tags(ctx)
		if err != nil {
			return nil, err
		}
		tags = found.Names
	}
	fromTags := d.Checkout != nil && options.Version == "" && !slices.ContainsFunc(d.chosen, isVersioned)
	if fromTags {
		for _, a := range d.chosen {
			d.addInstall(&file.Install, a, tagPattern(tags, file.Name, a))
		}
	} else if err := d.addReleases(file, options.Version); err != nil {
		return nil, err
	}
	text, err := format(file, fromTags)
	return &Draft{Text: text, FromTags: fromTags, Problems: append([]model.Problem{}, model.AsWarnings(d.problems)...)}, err
}

func (d *drafter) addReleases(file *channel.File, given string) error {
	for _, a := range d.chosen {
		version := cmp.Or(given, a.Version, d.chosen[0].Version)
		if isVersioned(a) {
			version = a.Version
		}
		if version = strings.TrimPrefix(version, "v"); version == "" {
			return model.Problemf(model.CodeInvalidVersion, d.Shown(a.path), "nothing tells the manifest's version").
				WithFix("give it with --version, or run git init, so that tags are the releases")
		}
		i := slices.IndexFunc(file.Releases, func(r channel.Release) bool { return r.Version == version })
		if i < 0 {
			i, file.Releases = len(file.Releases), append(file.Releases, channel.Release{Version: version})
		}
		d.addInstall(&file.Releases[i].Install, a, "")
	}
	return nil
}

func (d *drafter) addInstall(install *channel.Install, a artifact, tags string) {
	switch ref := d.ref(a.path); a.Method {
	case model.MethodHelm:
		install.Helm = &channel.Helm{Path: ref, Tags: tags}
	case model.MethodOLM:
		install.OLM = &channel.OLM{Bundle: ref, Tags: tags}
	case model.MethodManifest:
		install.Manifest = &channel.Manifest{Path: ref, Tags: tags}
		documents := slices.DeleteFunc(slices.Clone(d.tree.Under(a.path)), func(f tree.File) bool { return !tree.IsDocument(f.Path) })
		if len(documents) > len(a.Manifest.Files) {
			d.warn(a.path, "all %d YAML files in it will be applied, and only %d seem to install the operator; join those into one file, and name that", len(documents), len(a.Manifest.Files))
		}
	}
}

// ref returns a path of the workspace as the file names it.
func (d *drafter) ref(name string) string {
	relative, _ := filepath.Rel(d.home, name) // both are relative
	return relative
}

// tagPattern returns the pattern of the tags that release a, or "" for plain versions.
func tagPattern(tags []string, name string, a artifact) string {
	prefixes := []string{"", name + "-", name + "/", "release-", "release/"}
	if a.Method == model.MethodHelm {
		prefixes = append([]string{"helm-chart-", "chart-", "helm-", "chart/", "helm/", a.Name + "-helm-chart-", a.Name + "-chart-", a.Name + "-"}, prefixes...)
	}
	for _, prefix := range prefixes {
		pattern := strings.TrimPrefix(prefix+"*", "*")
		if slices.ContainsFunc(tags, func(tag string) bool { _, ok := channel.MatchTag(pattern, tag); return ok }) {
			return pattern
		}
	}
	return ""
}
