package lint

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"example.com/hubd/internal/author/workspace"
	"example.com/hubd/internal/format/channel"
	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/tree"
)

// readRepository reads a checkout as the hub would once it is pushed: the files
// on disk stand for the branch. Where tags are the releases, those files are
// then read as the next tag.
func (l *linter) readRepository(ctx context.Context, disk *tree.Tree) error {
	tags, err := l.Checkout.Tags(ctx)
	if err != nil {
		return err
	}
	l.tags, l.tagsAtHead = tags.Names, l.Checkout.TagsAtHead(ctx)
	listing, err := l.Finder().ListRepository(ctx, disk, tags)
	if err != nil {
		return err
	}
	var patterns []string
	if slices.ContainsFunc(listing.Items, func(item source.Item) bool { return strings.Contains(item.Key, ":") }) {
		patterns = append(patterns, "")
	}
	listed, err := l.list(ctx, listing)
	if err != nil {
		return err
	}
	for _, f := range disk.Under(l.Env.Source.Path) {
		if f.Stem() == "hubd" && tree.IsDocument(f.Path) {
			patterns = append(patterns, l.checkTemplate(disk, f)...)
		}
	}
	if len(patterns) == 0 {
		return nil
	}
	return l.readUnreleased(ctx, disk, patterns, listed.Releases)
}

// checkTemplate returns the tag patterns of a hubd.yaml that takes its releases
// from tags. It reports each path that the next tag would lack, which the hub
// passes over in silence, since early tags often lack a method.
func (l *linter) checkTemplate(disk *tree.Tree, f tree.File) (patterns []string) {
	data, _ := disk.Read(f) // what is wrong with the file is among the listing's problems
	file, _ := channel.Parse(f.Path, data)
	if file == nil || file.Releases != nil {
		return nil
	}
	root, _ := yamldoc.ParseOne(data)
	for _, method := range file.Install.Methods() {
		patterns = append(patterns, file.Install.Tags(method))
		for _, field := range []string{"path", "bundle", "url"} {
			written := yamldoc.Get(root, "install", string(method), field)
			if yamldoc.IsNull(written) || strings.Contains(written.Value, "://") || strings.Contains(written.Value, "${") {
				continue
			}
			name := path.Join(path.Dir(f.Path), written.Value)
			if _, isFile := disk.Find(name); isFile || len(disk.Under(name)) > 0 {
				continue
			}
			p := model.Problemf(model.CodeNotFound, f.Path, "install.%s.%s: the next tag would not hold %s", method, field, name).
				WithFix("correct the path, or see that git does not ignore it")
			// Some projects commit what they build only on the tag.
			p.Warning = slices.ContainsFunc(l.Packages, func(listed Package) bool { return listed.Method == method && listed.Name == file.Name })
			l.Problems = append(l.Problems, yamldoc.At(written, p))
		}
	}
	return patterns
}

func (l *linter) readUnreleased(ctx context.Context, disk *tree.Tree, patterns []string, listed []*model.Release) error {
	var tags []string
	for _, pattern := range patterns {
		tags = append(tags, strings.Replace(cmp.Or(pattern, "*"), "*", workspace.NextVersion, 1))
	}
	listing, err := l.Finder().ListRepository(ctx, disk, workspace.TagsOn(disk, slices.Compact(slices.Sorted(slices.Values(tags)))...))
	if err != nil {
		return err
	}
	listing.Items = slices.DeleteFunc(listing.Items, func(item source.Item) bool { return !strings.Contains(item.Key, workspace.NextVersion) })
	next, err := l.Contents(ctx, listing)
	if err != nil {
		return err
	}
	for _, p := range next.Problems {
		if tag, name, _ := strings.Cut(p.Path, ":"); slices.Contains(tags, tag) {
			p.Path = name
		}
		// What an address will hold at the next version cannot be known.
		if !isOffline(p) || !strings.Contains(p.Path, workspace.NextVersion) {
			l.Problems = append(l.Problems, p)
		}
	}
	if err := l.validate(ctx, next.Releases); err != nil {
		return err
	}
	next.Releases = slices.DeleteFunc(next.Releases, func(r *model.Release) bool {
		return r.Provisional || slices.ContainsFunc(listed, func(old *model.Release) bool { return old.Digest == r.Digest })
	})
	unreleased, _ := packagesOf(next) // a graph of one release says nothing
	l.Unreleased = withoutNextVersion(unreleased)
	return nil
}

func withoutNextVersion(packages []Package) []Package {
	for i, p := range packages {
		if p.Latest == workspace.NextVersion {
			packages[i].Latest, packages[i].Versions = "", []string{}
		}
	}
	return packages
}

// onceAcrossTags keeps, of a problem that several tags have, the copy on disk,
// or else the one at the tag that is checked out or highest.
func (l *linter) onceAcrossTags(problems []model.Problem) []model.Problem {
	type kind struct{ file, message string }
	split := func(p model.Problem) (tag string, k kind) {
		tag, file, tagged := strings.Cut(p.Path, ":")
		if !tagged || !slices.Contains(l.tags, tag) {
			return "", kind{p.Path, p.Message}
		}
		return tag, kind{file, p.Message}
	}
	best := map[kind]string{}
	for _, p := range problems {
		tag, k := split(p)
		if other, seen := best[k]; !seen || other != "" && (tag == "" || !l.isSettled(tag) || l.isSettled(other) && model.CompareVersions(tag, other) > 0) {
			best[k] = tag
		}
	}
	return slices.DeleteFunc(problems, func(p model.Problem) bool {
		tag, k := split(p)
		return tag != best[k]
	})
}

// isSettled is true of a tag on another commit, whose content cannot be mended.
func (l *linter) isSettled(tag string) bool {
	return slices.Contains(l.tags, tag) && !slices.Contains(l.tagsAtHead, tag)
}
