// Package workspace lets the hub's readers loose on a maintainer's own files,
// with no network and no database.
package workspace

import (
	"context"
	"os"
	"path/filepath"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/format/helm"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/layout"
	"example.com/hubd/internal/source/tree"
)

// A Workspace is a folder, as a source.
type Workspace struct {
	Env *source.Env
	// Files holds what the readers have stored.
	Files *source.MemoryFiles
	// Root is the absolute path that the paths in trees and problems start from.
	Root string
	// Checkout is nil for a folder that is read without git.
	Checkout *Checkout

	renderer *helm.Renderer
}

// Open returns the workspace of dir alone.
func Open(dir string) (*Workspace, error) {
	root, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	limits := model.DefaultLimits()
	client, err := fetch.NewClient(fetch.Policy{Offline: true, Limits: limits}, model.Source{})
	if err != nil {
		return nil, err
	}
	w := &Workspace{Files: &source.MemoryFiles{}, Root: root, renderer: helm.NewRenderer(limits)}
	w.Env = &source.Env{Source: model.Source{URL: root, Curated: true}, Limits: limits, Client: client, Files: w.Files, Charts: w.renderer}
	return w, nil
}

// OpenInCheckout returns the workspace of the git checkout around dir, with dir
// as the source's path. Where there is none, or it ignores dir, it is Open.
func OpenInCheckout(ctx context.Context, dir string) (*Workspace, error) {
	checkout, within, err := findCheckout(ctx, dir)
	if err != nil {
		return nil, err
	}
	if checkout == nil {
		return Open(dir)
	}
	w, err := Open(checkout.root)
	if err != nil {
		return nil, err
	}
	w.Checkout, w.Env.Source.Path = checkout, within
	// A manifest with no hubd.yaml is named for its repository.
	if origin := checkout.WebAddress(); origin != "" {
		w.Env.Source.URL = origin
	}
	return w, nil
}

// Close ends the processes that reading has started.
func (w *Workspace) Close() {
	w.renderer.Close()
	w.Env.Client.Close()
	if w.Checkout != nil {
		w.Checkout.blobs.close()
	}
}

// Tree returns the files as they are on disk, without those that git ignores.
func (w *Workspace) Tree() (*tree.Tree, error) {
	t, err := tree.FromDir(w.Root, w.Env.Limits.File)
	if err != nil || w.Checkout == nil {
		return t, err
	}
	kept := Narrow(t, func(f tree.File) bool { return w.Checkout.files[f.Path] })
	kept.Gaps = nil // a folder that git cannot list holds nothing to commit
	return kept, nil
}

// Narrow returns t with only the files that keep accepts.
func Narrow(t *tree.Tree, keep func(tree.File) bool) *tree.Tree {
	narrowed := *t
	narrowed.Files = nil
	for _, f := range t.Files {
		if keep(f) {
			narrowed.Files = append(narrowed.Files, f)
		}
	}
	return &narrowed
}

// Finder returns the hub's search for what a tree holds.
func (w *Workspace) Finder() *layout.Finder { return layout.NewFinder(w.Env) }

// Contents reads all that listing holds, as a first sync would.
func (w *Workspace) Contents(ctx context.Context, listing *source.Listing) (*source.Contents, error) {
	return source.ReadAll(ctx, func(context.Context, *source.Env, string) (*source.Listing, error) { return listing, nil }, w.Env)
}

// Shown returns a path of the workspace as the user would type it.
func (w *Workspace) Shown(name string) string {
	place := filepath.Join(w.Root, name)
	if here, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(here, place); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return place
}
