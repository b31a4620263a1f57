// Package github reads the install manifests that are attached to the releases
// of a repository on GitHub or GitHub Enterprise.
package github

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v94/github"

	"example.com/hubd/internal/format/channel"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/plain"
)

// List is the [source.Reader] of GitHub releases.
func List(ctx context.Context, env *source.Env, cursor string) (*source.Listing, error) {
	api, err := newAPI(env)
	if err != nil {
		return nil, err
	}
	releases, err := api.releases(ctx)
	if err != nil {
		return nil, err
	}
	candidates := candidatesOf(env.Source, releases)
	// Without a token even a 304 counts against the limit, so the repository's
	// own description is asked for only with a change, and once a day.
	parts := []string{time.Now().UTC().Format(time.DateOnly)}
	for _, c := range candidates {
		parts = append(parts, c.stamp())
	}
	listing := &source.Listing{Cursor: source.Stamp(parts...)}
	if listing.Cursor == cursor {
		return &source.Listing{Unchanged: true, Cursor: cursor}, nil
	}
	repository, err := api.repository(ctx)
	if err != nil {
		return nil, err
	}
	r := &reader{api: api, about: describe(cmp.Or(channel.NameInTags(env.Source.Tags), api.name), repository)}
	for _, c := range candidates {
		listing.Items = append(listing.Items, r.item(c))
	}
	if len(listing.Items) == 0 {
		listing.Problems = []model.Problem{
			model.Warningf(model.CodeNothingFound, "", "none of the %d releases has both a version tag and a YAML asset", len(releases)).
				WithFix("attach install.yaml to a release, or set tags to your tags' pattern"),
		}
	}
	return listing, nil
}

type reader struct {
	*api
	about   model.Metadata
	readmes source.Memo[string, model.Digest]
}

// describe returns what all releases share.
func describe(name string, repository *gh.Repository) model.Metadata {
	m := model.Metadata{
		Name:        strings.ToLower(name),
		Description: repository.GetDescription(),
		Keywords:    repository.Topics,
		Provider:    repository.GetOwner().GetLogin(),
		Links:       []model.Link{{Name: "Home", URL: repository.GetHomepage()}, {Name: "Source", URL: repository.GetHTMLURL()}},
	}
	if license := repository.GetLicense().GetSPDXID(); license != "NOASSERTION" {
		m.License = license
	}
	if repository.GetArchived() {
		m.Deprecation = "Its repository is archived."
	}
	return m
}

func (r *reader) item(c candidate) source.Item {
	tag := c.GetTagName()
	warning := func(p model.Problem) (source.Result, error) { return source.Result{Problems: []model.Problem{p}}, nil }
	return source.Item{
		Key: tag, Group: r.about.Name, Version: c.version,
		Stamp: source.Stamp(c.stamp(), fmt.Sprint(r.about)),
		Read: func(ctx context.Context) (source.Result, error) {
			assets := slices.DeleteFunc(slices.Clone(c.manifests), isUploading)
			files, err := r.manifests(ctx, assets)
			switch {
			case err != nil:
				return source.Result{}, err
			case len(assets) < len(c.manifests) && (len(files) == 0 || len(r.env.Source.Assets) > 0):
				return warning(model.Warningf(model.CodeNothingFound, tag, "an asset of the release is still being uploaded"))
			case len(files) == 0:
				return warning(model.Warningf(model.CodeNothingFound, tag, "no asset of the release installs an operator").WithFix("name the manifests with assets"))
			}
			result, err := plain.Read(r.env, files)
			if err == nil {
				r.fill(ctx, &result, c)
			}
			return result, err
		},
	}
}

// manifests returns the assets that install the operator: all those that the
// source names, or else those that their content shows to be the ones.
func (r *reader) manifests(ctx context.Context, assets []*gh.ReleaseAsset) ([]plain.File, error) {
	var files []plain.File
	summaries := map[string]plain.Summary{}
	named, room := len(r.env.Source.Assets) > 0, r.env.Limits.Unpacked
	for i, a := range assets {
		if !named && i > 0 && int64(a.GetSize()) > r.env.Limits.File {
			continue // too large for a manifest, and not the likeliest one
		}
		file, err := r.download(ctx, a, min(room, r.env.Limits.File))
		if err != nil {
			return nil, err
		}
		files, room = append(files, file), room-int64(len(file.Data))
		if summaries[file.Path] = plain.Summarize(file.Data); !named && summaries[file.Path].Complete() {
			break
		}
	}
	if named || len(files) == 0 {
		return files, nil
	}
	chosen := plain.Choose(summaries)
	if len(chosen) == 0 && plain.IsInstallName(files[0].Path) && summaries[files[0].Path].Empty() {
		return files[:1], nil // reading it tells what is wrong with it
	}
	return slices.DeleteFunc(files, func(f plain.File) bool { return !slices.Contains(chosen, f.Path) }), nil
}

func (r *reader) fill(ctx context.Context, result *source.Result, c candidate) {
	out := result.Release
	out.Metadata = r.about
	out.Version, out.AppVersion = c.version, c.version
	out.Prerelease, out.Published, out.Changelog = c.GetPrerelease(), c.GetPublishedAt().UTC(), c.GetBody()
	var err error
	out.Readme, err = r.readmes.Get("", func() (model.Digest, error) { return r.readme(ctx) })
	if err != nil {
		p := model.AsProblem(err, model.CodeUnreachable, "").AsWarning()
		p.Transient = false // a README is not worth fetching every asset again
		result.Problems = append(result.Problems, p)
	}
	if home := r.about.Links[1].URL; out.Readme != "" && model.IsWebURL(home) {
		out.ReadmeBase = home + "/blob/HEAD/"
	}
}
