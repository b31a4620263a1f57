// Package lint tells a maintainer what a hub would make of their files, by
// running the hub's own readers on them.
package lint

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hubd/internal/author/workspace"
	"example.com/hubd/internal/format/channel"
	"example.com/hubd/internal/format/helm"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
)

// A linter reads one path.
type linter struct {
	*workspace.Workspace
	Report
	bundles     bundleChecker
	everyBundle bool

	tags, tagsAtHead []string
}

// Path checks a repository, a folder or a file. Unless everyBundle is set, the
// OLM validators pass over those that a newer one has superseded, which should
// not change any more. The error is for a path that cannot be read at all.
func Path(ctx context.Context, name string, everyBundle bool) (*Report, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, workspace.FileProblem(name, err)
	}
	dir, file := name, ""
	if !info.IsDir() {
		dir, file = wholeOf(name)
	} else if filepath.Base(name) == "manifests" && holds(filepath.Join(name, ".."), annotationsFile) {
		dir = filepath.Join(name, "..")
	}
	l := &linter{everyBundle: everyBundle}
	// A chart or a hubd.yaml may name files outside its own folder.
	if file == "" && (holds(dir, ".git") || holds(dir, channel.FileName) || holds(dir, helm.ChartFile)) {
		l.Workspace, err = workspace.OpenInCheckout(ctx, dir)
	} else {
		l.Workspace, err = workspace.Open(dir)
	}
	if err != nil {
		return nil, err
	}
	defer l.Close()

	if file != "" {
		err = l.readFile(ctx, file)
	} else {
		err = l.readFolder(ctx, holds(dir, ".git") || holds(dir, channel.FileName))
	}
	if err != nil {
		return nil, err
	}
	l.finish(name)
	return &l.Report, nil
}

const annotationsFile = "metadata/annotations.yaml"

// wholeOf returns the folder that a file stands for, or else its folder and its name.
func wholeOf(name string) (dir, file string) {
	dir, file = filepath.Dir(name), filepath.Base(name)
	switch above := filepath.Join(dir, ".."); {
	case file == channel.FileName || file == helm.ChartFile:
		return dir, ""
	case holds(above, annotationsFile) && holds(above, "manifests/"+file), holds(above, annotationsFile) && holds(above, "metadata/"+file):
		return above, ""
	}
	return dir, file
}

func holds(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

func (l *linter) readFolder(ctx context.Context, publishesTags bool) error {
	t, err := l.Tree()
	if err != nil {
		return err
	}
	t = l.bundles.watch(t)
	if l.Checkout != nil && publishesTags {
		return l.readRepository(ctx, t)
	}
	_, err = l.list(ctx, l.Finder().List(ctx, t))
	return err
}

// list makes listing the report's packages.
func (l *linter) list(ctx context.Context, listing *source.Listing) (*source.Contents, error) {
	contents, err := l.Contents(ctx, listing)
	if err != nil {
		return nil, err
	}
	var ofGraphs []model.Problem
	l.Packages, ofGraphs = packagesOf(contents)
	l.Problems = slices.Concat(l.Problems, contents.Problems, ofGraphs)
	if l.everyBundle {
		return contents, l.validate(ctx, contents.Releases)
	}
	return contents, l.validate(ctx, slices.DeleteFunc(slices.Clone(contents.Releases), l.isSuperseded))
}

func (l *linter) isSuperseded(r *model.Release) bool {
	p := l.Packages[slices.IndexFunc(l.Packages, func(p Package) bool { return p.Method == r.Method && p.Name == r.Name })]
	return r.Version != p.Versions[0] && !slices.ContainsFunc(p.Channels, func(c Channel) bool { return c.Head == r.Version })
}

func (l *linter) validate(ctx context.Context, releases []*model.Release) error {
	problems, err := l.bundles.check(ctx, l.Files, releases)
	l.Problems = append(l.Problems, problems...)
	return err
}

// isOffline is true of what failed only because lint has no network.
func isOffline(p model.Problem) bool { return p.Code == model.CodeAddressRefused && p.Transient }

// finish puts the problems in the user's terms, and in order.
func (l *linter) finish(name string) {
	problems := []model.Problem{}
	l.Unchecked, l.Unreleased = []string{}, append([]Package{}, l.Unreleased...)
	for _, p := range l.onceAcrossTags(l.Problems) {
		tag, _, _ := strings.Cut(p.Path, ":")
		switch {
		case isOffline(p):
			l.Unchecked = append(l.Unchecked, p.Path)
			continue
		case l.isSettled(tag):
			p.Warning = true
		case p.Path != "" && !strings.Contains(p.Path, ":"):
			p.Path = l.Shown(p.Path)
		}
		problems = append(problems, p)
	}
	l.Unchecked = slices.Compact(slices.Sorted(slices.Values(l.Unchecked)))
	if len(l.Packages)+len(l.Unreleased)+len(l.Unchecked) == 0 && !slices.ContainsFunc(problems, func(p model.Problem) bool { return !p.Warning }) {
		if i := slices.IndexFunc(problems, func(p model.Problem) bool { return p.Code == model.CodeNothingFound }); i >= 0 {
			problems[i].Warning = false
		} else {
			problems = append(problems, model.Problemf(model.CodeNothingFound, name, "nothing in it would be listed"))
		}
	}
	slices.SortStableFunc(problems, func(a, b model.Problem) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), a.Line-b.Line, strings.Compare(a.Message, b.Message))
	})
	l.Problems = slices.Compact(problems)
}
