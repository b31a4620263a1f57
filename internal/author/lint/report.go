package lint

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hubd/internal/graph"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
)

// A Report says what a hub would make of some files.
type Report struct {
	// Packages are those that it would list.
	Packages []Package `json:"packages"`
	// Unreleased holds what it would add if the files on disk were tagged. A
	// version is empty where the tag would give it.
	Unreleased []Package `json:"unreleased"`
	// Unchecked holds the addresses that could not be read offline.
	Unchecked []string        `json:"unchecked"`
	Problems  []model.Problem `json:"problems"`
}

// A Package is described by its latest release.
type Package struct {
	Method         model.Method    `json:"method"`
	Name           string          `json:"name"`
	DisplayName    string          `json:"displayName"`
	Description    string          `json:"description"`
	Latest         string          `json:"latest"`
	Versions       []string        `json:"versions"` // highest first
	DefaultChannel string          `json:"defaultChannel"`
	Channels       []Channel       `json:"channels"`
	CRDs           []string        `json:"crds"`
	Images         []string        `json:"images"`
	Unknown        []model.Unknown `json:"unknown"`
}

// A Channel is a stream of releases, and the version at its head.
type Channel struct {
	Name string `json:"name"`
	Head string `json:"head"`
}

// packagesOf groups releases as a sync does, and returns the problems of their graphs.
func packagesOf(contents *source.Contents) (packages []Package, problems []model.Problem) {
	order := func(a, b *model.Release) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), cmp.Compare(a.Method, b.Method))
	}
	releases := slices.SortedFunc(slices.Values(contents.Releases), func(a, b *model.Release) int {
		return cmp.Or(order(a, b), model.CompareVersions(b.Version, a.Version))
	})
	packages = []Package{}
	for len(releases) > 0 {
		n := 1
		for n < len(releases) && order(releases[0], releases[n]) == 0 {
			n++
		}
		p, ofGraph := describe(releases[:n], contents.Declarations)
		packages, problems, releases = append(packages, p), append(problems, ofGraph...), releases[n:]
	}
	return packages, problems
}

func describe(releases []*model.Release, declarations []model.Declaration) (Package, []model.Problem) {
	declared := model.Declaration{Method: releases[0].Method, Name: releases[0].Name}
	if i := slices.IndexFunc(declarations, func(d model.Declaration) bool { return d.Method == declared.Method && d.Name == declared.Name }); i >= 0 {
		declared = declarations[i]
	}
	p := Package{Method: declared.Method, Name: declared.Name, Channels: []Channel{}, CRDs: []string{}}
	var placed []graph.Release
	for _, r := range releases {
		p.Versions = append(p.Versions, r.Version)
		placed = append(placed, graph.Release{Version: r.Version, Placement: r.Placement, Prerelease: r.Prerelease})
	}
	g := graph.Resolve(declared, placed, nil)
	p.Latest, p.DefaultChannel = g.Latest, g.DefaultChannel
	for _, c := range g.Channels {
		p.Channels = append(p.Channels, Channel{Name: c.Name, Head: c.Head})
	}
	latest := releases[slices.Index(p.Versions, g.Latest)]
	p.DisplayName, p.Description = latest.DisplayName, latest.Description
	p.Images, p.Unknown = append([]string{}, latest.Images...), append([]model.Unknown{}, latest.Unknown...)
	for _, crd := range latest.CRDs {
		p.CRDs = append(p.CRDs, crd.Name)
	}
	// A graph's problem names its package, which is no file.
	for i, problem := range g.Problems {
		g.Problems[i].Path, g.Problems[i].Message = "", problem.Path+": "+problem.Message
	}
	return p, g.Problems
}
