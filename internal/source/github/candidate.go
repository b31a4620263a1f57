package github

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	gh "github.com/google/go-github/v94/github"

	"example.com/hubd/internal/format/channel"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/plain"
)

// maxAssets is how many of one release's files are looked into.
const maxAssets = 40

// A candidate is a published release with a version, and assets that may be manifests.
type candidate struct {
	*gh.RepositoryRelease
	version   string
	manifests []*gh.ReleaseAsset // the likeliest first
}

func candidatesOf(src model.Source, releases []*gh.RepositoryRelease) []candidate {
	var candidates []candidate
	// A release that is published while the pages are read shifts another onto two of them.
	seen := map[string]bool{}
	for _, release := range releases {
		tag := release.GetTagName()
		version, ok := channel.MatchTag(cmp.Or(src.Tags, "*"), tag)
		if !ok || release.GetDraft() || seen[tag] {
			continue
		}
		seen[tag] = true
		assets := slices.DeleteFunc(slices.Clone(release.Assets), func(a *gh.ReleaseAsset) bool { return !matches(src.Assets, a.GetName()) })
		slices.SortFunc(assets, func(a, b *gh.ReleaseAsset) int { return plain.CompareNames(a.GetName(), b.GetName()) })
		if len(assets) > 0 {
			candidates = append(candidates, candidate{release, version, assets[:min(len(assets), maxAssets)]})
		}
	}
	return candidates
}

func matches(globs []string, name string) bool {
	if len(globs) == 0 {
		globs = []string{"*.yaml", "*.yml"}
	}
	return slices.ContainsFunc(globs, func(glob string) bool {
		ok, _ := path.Match(strings.ToLower(glob), strings.ToLower(name)) // globs are checked when the source is set up
		return ok
	})
}

func isUploading(a *gh.ReleaseAsset) bool { return cmp.Or(a.GetState(), "uploaded") != "uploaded" }

// stamp leaves out the download counts, which change all the time.
func (c candidate) stamp() string {
	parts := []string{c.GetTagName(), c.GetBody(), fmt.Sprint(c.GetPrerelease())}
	for _, a := range c.manifests {
		parts = append(parts, a.GetName(), a.GetState(), fmt.Sprint(a.GetID(), a.GetSize(), a.GetUpdatedAt().Unix()))
	}
	return source.Stamp(parts...)
}
