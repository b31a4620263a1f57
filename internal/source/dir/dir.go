// Package dir reads a folder on the hub's own machine.
package dir

import (
	"context"

	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/layout"
	"example.com/hubd/internal/source/tree"
)

// List is the [source.Reader] of folders.
func List(ctx context.Context, env *source.Env, cursor string) (*source.Listing, error) {
	root, err := tree.LocalPath(env.Source)
	if err != nil {
		return nil, err
	}
	t, err := tree.FromDir(root, env.Limits.File)
	if err != nil {
		return nil, err
	}
	stamp := tree.Stamp(t.Files)
	if stamp == cursor && len(t.Gaps) == 0 {
		return &source.Listing{Unchanged: true, Cursor: cursor}, nil
	}
	finder := layout.NewFinder(env)
	if err := finder.CheckPath(t); err != nil {
		return nil, err
	}
	return finder.Finish(finder.List(ctx, t), stamp, cursor), nil
}
