package model

// The paths of the site's pages, below the hub's base URL.

// OperatorPage returns the path of a listing.
func OperatorPage(slug string) string { return "/operators/" + slug }

// SourcePage returns the path of a source's status.
func SourcePage(name string) string { return "/sources/" + name }

// Page returns the path of p's latest release.
func (p *PackageSummary) Page() string { return OperatorPage(p.Operator) + "/" + p.Ref.String() }

// ReleasePage returns the path of one release of p.
func (p *PackageSummary) ReleasePage(version string) string { return p.Page() + "/" + version }

// ComparePage returns the path of what changes between two releases of p.
func (p *PackageSummary) ComparePage(from, to string) string {
	return p.Page() + "/compare/" + from + "/" + to
}
