package catalog

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store"
)

// newOperator describes the listing of members, which it sorts: those with
// something to offer first, and a stranger's never before a curated one.
func newOperator(slug string, members []*store.ListedPackage, sources map[int64]*Source, featured []model.Ref) *model.Operator {
	slices.SortFunc(members, func(a, b *store.ListedPackage) int {
		return cmp.Or(
			trueFirst(a.Latest != "", b.Latest != ""),
			trueFirst(sources[a.SourceID].Curated, sources[b.SourceID].Curated),
			trueFirst(a.Profile.Deprecation == "", b.Profile.Deprecation == ""),
			cmp.Compare(slices.Index(model.Methods, a.Method), slices.Index(model.Methods, b.Method)),
			b.Profile.Updated.Compare(a.Profile.Updated),
			cmp.Compare(a.ID, b.ID),
		)
	})
	o := &model.Operator{Slug: slug, Name: members[0].Name, Categories: []string{}, Deprecated: true, Verified: true}
	for _, p := range members {
		source, profile := sources[p.SourceID], &p.Profile
		if p.OwnSlug == slug {
			o.Name = p.Name
		}
		o.Packages = append(o.Packages, &p.PackageSummary)
		o.DisplayName = cmp.Or(o.DisplayName, profile.DisplayName)
		saysMore := aboutTheChart(o.Summary) && profile.Description != "" && !aboutTheChart(profile.Description)
		if o.Summary == "" || saysMore && source.Curated == o.Curated {
			o.Summary = profile.Description
		}
		o.Icon = cmp.Or(o.Icon, profile.Icon)
		o.Provider = cmp.Or(o.Provider, profile.Provider)
		o.Categories = append(o.Categories, profile.Categories...)
		o.Curated = o.Curated || source.Curated
		o.Verified = o.Verified && source.Verified
		o.Featured = o.Featured || slices.Contains(featured, p.Ref)
		o.Deprecated = o.Deprecated && (profile.Deprecation != "" || p.Latest == "")
		if profile.Updated.After(o.Updated) {
			o.Updated = profile.Updated
		}
	}
	for _, method := range model.Methods {
		if slices.ContainsFunc(members, func(p *store.ListedPackage) bool { return p.Method == method }) {
			o.Methods = append(o.Methods, method)
		}
	}
	// Packages are shown and installed in order, so those that are behind go back.
	// The text is taken before, so that it does not change with each release.
	current := func(p *model.PackageSummary) bool {
		return p.Latest != "" && p.Profile.Deprecation == "" && o.Ahead(p) == nil
	}
	o.Packages = slices.SortedStableFunc(slices.Values(o.Packages), func(a, b *model.PackageSummary) int { return trueFirst(current(a), current(b)) })
	o.DisplayName = cmp.Or(o.DisplayName, o.Name)
	slices.Sort(o.Categories)
	o.Categories = slices.Compact(o.Categories)
	return o
}

// aboutTheChart is true of text such as "A Helm chart for Kubernetes", which says little of the operator.
func aboutTheChart(summary string) bool {
	return strings.Contains(strings.ToLower(summary), "helm chart")
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
