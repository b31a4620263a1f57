// Package layout finds what a tree of files holds: channel files, OLM bundles
// and legacy packages, charts, file-based catalogs and plain manifests.
package layout

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/bundle"
	"example.com/hubd/internal/source/channel"
	"example.com/hubd/internal/source/chart"
	"example.com/hubd/internal/source/plain"
	"example.com/hubd/internal/source/tree"
)

// A Finder lists the trees of one sync, below the source's path.
type Finder struct {
	env      *source.Env
	root     string
	bundles  *bundle.Reader
	channels *channel.Reader
	sniffed  source.Memo[string, content]
	summed   source.Memo[string, plain.Summary]
}

// NewFinder returns a finder for env's source.
func NewFinder(env *source.Env) *Finder {
	bundles := bundle.NewReader(env)
	return &Finder{env: env, root: path.Clean(strings.Trim(env.Source.Path, "/")), bundles: bundles, channels: channel.NewReader(env, bundles)}
}

// CheckPath fails if the source's path names nothing in t.
func (f *Finder) CheckPath(t *tree.Tree) error {
	if f.root != "." && len(t.At(f.root)) == 0 {
		return model.Problemf(model.CodeNotFound, f.root, "the source has no such folder or file").WithFix("correct the source's path")
	}
	return nil
}

// Finish gives listing its cursor. That is stamp, which names the trees, unless
// the listing can change while they do not: then it is never stamp, so that
// the next poll lists again and compares the outcome.
func (f *Finder) Finish(listing *source.Listing, stamp, cursor string) *source.Listing {
	listing.Cursor = stamp
	if f.channels.Remote() || slices.ContainsFunc(listing.Problems, func(p model.Problem) bool { return p.Transient }) {
		listing.Cursor = source.Stamp(stamp, listing.Stamp())
	}
	if listing.Cursor == cursor && !listing.Partial {
		return &source.Listing{Unchanged: true, Cursor: cursor}
	}
	return listing
}

// List returns what a folder holds.
func (f *Finder) List(ctx context.Context, t *tree.Tree) *source.Listing {
	s := f.survey(t)
	s.addChannelFiles(ctx, nil)
	s.addArtifacts()
	return f.explained(s.Listing)
}

func (f *Finder) explained(listing *source.Listing) *source.Listing {
	if emptyForNoReason(listing) {
		listing.Problems = append(listing.Problems,
			model.Warningf(model.CodeNothingFound, f.root, "no bundle, chart, catalog, install manifest or hubd.yaml was found").
				WithFix("set path to the folder that holds them: tests, examples and kustomize bases are passed over. For files on GitHub releases, end the address in /releases"))
	}
	return listing
}

func emptyForNoReason(listing *source.Listing) bool {
	return len(listing.Items) == 0 && !slices.ContainsFunc(listing.Problems, func(p model.Problem) bool { return p.Code != model.CodeLinkRefused })
}

// A survey is the search of one tree.
type survey struct {
	*Finder
	*source.Listing
	outline
	tree *tree.Tree
	// tagged is the version that the tree's tag gives it, if it has one.
	tagged string
	// readmes are those of the manifests that were found.
	readmes []tree.File
	// sideBySide is set once the tree is seen to keep more than its current version.
	sideBySide bool
}

func (f *Finder) survey(t *tree.Tree) *survey {
	listing := &source.Listing{Partial: len(t.Gaps) > 0, Problems: slices.Concat(t.Gaps, t.Escapes)}
	return &survey{Finder: f, Listing: listing, outline: outlineOf(t, f.root), tree: t}
}

func (s *survey) addChannelFiles(ctx context.Context, tags *tree.Tags) {
	for _, file := range s.channelFiles {
		s.Add(s.channels.InTree(ctx, s.tree, file, tags))
	}
}

func (s *survey) addArtifacts() {
	for _, dir := range s.bundleDirs {
		s.addItem(s.bundles.Item(s.tree, dir))
	}
	for _, dir := range s.chartDirs {
		s.addItem(chart.FolderItem(s.env, s.tree, dir))
	}
	s.addLegacyPackages()
	s.addCatalog()
	s.addBareBundles()
	if len(s.Items) == 0 && len(s.Declarations) == 0 && len(s.channelFiles) == 0 {
		s.addManifests()
		return
	}
	sideBySide := s.sideBySide || len(s.Declarations) > 0 || len(s.bundleDirs) > 1 && slices.ContainsFunc(s.bundleDirs, isArchived)
	s.loose = s.claim(s.isOwnInstall)
	s.addManifests()
	s.sideBySide = sideBySide
}

// workingBundle matches where a project builds its bundle, or each flavour of
// it: bundle, bundle-openshift, operator/bundle/community.
var workingBundle = regexp.MustCompile(`(^|/)bundle([-_/]\D*)?$`)

func isArchived(bundleDir string) bool { return !workingBundle.MatchString(bundleDir) }

// addItem guesses the item's package and version from its key, where it has no better guess.
func (s *survey) addItem(item source.Item) {
	group, version := splitVersion(item.Key)
	s.sideBySide = s.sideBySide || version != ""
	item.Group, item.Version = cmp.Or(item.Group, group), cmp.Or(item.Version, version)
	s.Items = append(s.Items, item)
}

// lose notes that file may have held something.
func (s *survey) lose(file tree.File, err error) {
	p := model.AsProblem(err, model.CodeUnreachable, "")
	p.Path = file.Path
	s.Add(source.Unlisted(p))
}

// splitVersion returns the last folder in name that is a version, and what lies above it.
func splitVersion(name string) (above, version string) {
	for dir := name; dir != "."; dir = path.Dir(dir) {
		if plain.IsVersion(path.Base(dir)) {
			return path.Dir(dir), path.Base(dir)
		}
	}
	return name, ""
}
