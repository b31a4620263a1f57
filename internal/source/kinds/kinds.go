// Package kinds knows every kind of source: which reader lists it, and how to
// tell it from an address.
package kinds

import (
	"context"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/channel"
	"example.com/hubd/internal/source/dir"
	"example.com/hubd/internal/source/git"
	"example.com/hubd/internal/source/github"
	"example.com/hubd/internal/source/helmrepo"
	"example.com/hubd/internal/source/olmcatalog"
)

var readers = map[model.SourceKind]source.Reader{
	model.KindChannel:        channel.List,
	model.KindDir:            dir.List,
	model.KindGit:            git.List,
	model.KindGitHubReleases: github.List,
	model.KindHelm:           helmrepo.List,
	model.KindOLMCatalog:     olmcatalog.List,
}

// List is the [source.Reader] of any source whose kind is set.
func List(ctx context.Context, env *source.Env, cursor string) (*source.Listing, error) {
	read, ok := readers[env.Source.Kind]
	if !ok {
		return nil, model.Problemf(model.CodeInvalidSource, "", "%q is not a kind of source", env.Source.Kind).WithFix("use one of %v", model.SourceKinds)
	}
	return read(ctx, env, cursor)
}
