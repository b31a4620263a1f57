// Package github reads the install manifests that are attached to the releases
// of a repository on GitHub or GitHub Enterprise.
package github

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	gh "github.com/google/go-github/v60/github"

	"example.com/hubd/internal/format/channel"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/plain"
)

// maxAssets is how many of one release's files are looked into.
const maxAssets = 40

// List is the [source.Reader] of GitHub releases.
func List(ctx context.Context, env *source.Env, cursor string) (*source.Listing, error) {
	api, err := newAPI(env)
	if err != nil {
		return nil, err
	}
	repository, err := api.repository(ctx)
	if err != nil {
		return nil, err
	}
	releases, err := api.releases(ctx)
	if err != nil {
		return nil, err
	}
	r := &reader{api: api, about: describe(api.name, repository)}
	listing, seen := &source.Listing{}, map[string]bool{}
	for _, release := range releases {
		// A release that is published while the pages are read shifts another onto two of them.
		if item, ok := r.item(release); ok && !seen[item.Key] {
			listing.Items, seen[item.Key] = append(listing.Items, item), true
		}
	}
	if len(listing.Items) == 0 {
		listing.Problems = []model.Problem{
			model.Warningf(model.CodeNothingFound, "", "none of the %d releases has both a version tag and a YAML asset", len(releases)).
				WithFix("attach install.yaml to a release, or set tags to your tags' pattern"),
		}
	}
	if listing.Cursor = listing.Stamp(); listing.Cursor == cursor {
		return &source.Listing{Unchanged: true, Cursor: cursor}, nil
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

// item returns false for a release that offers nothing, or nothing yet.
func (r *reader) item(release *gh.RepositoryRelease) (source.Item, bool) {
	tag := release.GetTagName()
	version, ok := channel.MatchTag(cmp.Or(r.env.Source.Tags, "*"), tag)
	assets := slices.DeleteFunc(slices.Clone(release.Assets), func(a *gh.ReleaseAsset) bool { return !r.mayBeManifest(a) })
	if !ok || release.GetDraft() || len(assets) == 0 {
		return source.Item{}, false
	}
	slices.SortFunc(assets, func(a, b *gh.ReleaseAsset) int { return plain.CompareNames(a.GetName(), b.GetName()) })
	assets = assets[:min(len(assets), maxAssets)]

	parts := []string{r.about.Description, r.about.License, r.about.Deprecation, strings.Join(r.about.Keywords, ","), release.GetBody(), strconv.FormatBool(release.GetPrerelease())}
	for _, a := range assets {
		parts = append(parts, a.GetName(), strconv.FormatInt(a.GetID(), 10), strconv.Itoa(a.GetSize()), a.GetUpdatedAt().UTC().String())
	}
	return source.Item{Key: tag, Stamp: source.Stamp(parts...), Group: r.about.Name, Version: version, Read: func(ctx context.Context) (source.Result, error) {
		files, err := r.manifests(ctx, assets)
		if err != nil {
			return source.Result{}, err
		}
		if len(files) == 0 {
			return source.Result{Problems: []model.Problem{
				model.Warningf(model.CodeNothingFound, tag, "no asset of the release installs an operator").WithFix("name the manifests with assets"),
			}}, nil
		}
		result, err := plain.Read(r.env, files)
		if err == nil {
			r.fill(ctx, &result, release, version)
		}
		return result, err
	}}, true
}

func (r *reader) mayBeManifest(a *gh.ReleaseAsset) bool {
	if cmp.Or(a.GetState(), "uploaded") != "uploaded" {
		return false
	}
	globs := r.env.Source.Assets
	if len(globs) == 0 {
		globs = []string{"*.yaml", "*.yml"}
	}
	return slices.ContainsFunc(globs, func(glob string) bool {
		ok, _ := path.Match(strings.ToLower(glob), strings.ToLower(a.GetName())) // globs are checked when the source is set up
		return ok
	})
}

// manifests returns the assets that install the operator: all those that the
// source names, or else those that their content shows to be the ones.
func (r *reader) manifests(ctx context.Context, assets []*gh.ReleaseAsset) ([]plain.File, error) {
	var files []plain.File
	summaries := map[string]plain.Summary{}
	named, room := len(r.env.Source.Assets) > 0, r.env.Limits.Unpacked
	for _, a := range assets {
		file, err := r.download(ctx, a, min(room, r.env.Limits.File))
		if err != nil {
			return nil, err
		}
		files, room = append(files, file), room-int64(len(file.Data))
		if summaries[file.Path] = plain.Summarize(file.Data); !named && summaries[file.Path].Complete() {
			break
		}
	}
	if named {
		return files, nil
	}
	chosen := plain.Choose(summaries)
	if len(chosen) == 0 && plain.IsInstallName(files[0].Path) && summaries[files[0].Path].Empty() {
		return files[:1], nil // reading it tells what is wrong with it
	}
	return slices.DeleteFunc(files, func(f plain.File) bool { return !slices.Contains(chosen, f.Path) }), nil
}

func (r *reader) fill(ctx context.Context, result *source.Result, release *gh.RepositoryRelease, version string) {
	out := result.Release
	out.Metadata = r.about
	out.Version, out.AppVersion = version, version
	out.Prerelease, out.Published, out.Changelog = release.GetPrerelease(), release.GetPublishedAt().UTC(), release.GetBody()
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
