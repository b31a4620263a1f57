// Package helmrepo reads Helm repositories: an index over HTTP, or a chart's
// tags in an OCI registry.
package helmrepo

import (
	"context"
	"strings"
	"sync"
	"time"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/signed"
)

// List is the [source.Reader] of Helm repositories.
func List(ctx context.Context, env *source.Env, cursor string) (*source.Listing, error) {
	r := newReader(env)
	if isOCI(env.Source.URL) {
		return r.listTags(ctx, env.Source.URL, cursor, time.Now())
	}
	return r.listIndex(ctx, env.Source.URL, cursor, env.Source.Admits)
}

// A reader holds what the items of one sync share.
type reader struct {
	env        *source.Env
	registry   func() (*fetch.Registry, error)
	signatures *signed.Checker
}

func newReader(env *source.Env) *reader {
	return &reader{env: env, registry: sync.OnceValues(env.Client.Registry), signatures: signed.NewChecker(env)}
}

func isOCI(address string) bool { return strings.HasPrefix(address, fetch.OCIScheme) }

func itemKey(chart, version string) string { return chart + "/" + version }

// offerAs says under which name and version Helm finds result's release. The
// release itself keeps those of its Chart.yaml.
func offerAs(result *source.Result, place, repository, chart, version string) {
	release := result.Release
	if release.Name != chart || strings.TrimPrefix(release.Version, "v") != strings.TrimPrefix(version, "v") {
		result.Problems = append(result.Problems,
			model.Warningf(model.CodeInvalidChart, place, "it is published as %s %s, but its Chart.yaml says %s %s", chart, version, release.Name, release.Version).
				WithFix("publish it under the name and version in its Chart.yaml"))
	}
	release.Helm.Repository, release.Helm.Chart, release.Helm.Version = repository, chart, version
}
