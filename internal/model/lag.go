package model

import (
	"cmp"
	"strings"
)

// OperatorVersion returns the version of the operator itself that p's latest
// release installs, or "" unless that is known and stable. A chart's own
// version says nothing of it.
func (p *PackageSummary) OperatorVersion() string {
	version := p.Profile.AppVersion
	if p.Method != MethodHelm {
		version = cmp.Or(version, p.Latest)
	}
	version, _, _ = strings.Cut(strings.TrimPrefix(version, "v"), "+")
	if p.Latest == "" || !ValidVersion(version) || IsPrerelease(version) {
		return ""
	}
	return version
}

// Ahead returns the package that installs the highest version of the operator,
// or nil unless that is known to be higher than p's.
func (o *Operator) Ahead(p *PackageSummary) *PackageSummary {
	if len(o.Packages) == 1 {
		return nil
	}
	ahead := p
	for _, other := range o.Packages {
		if CompareVersions(other.OperatorVersion(), ahead.OperatorVersion()) > 0 {
			ahead = other
		}
	}
	if own := p.OperatorVersion(); own == "" || strings.TrimSuffix(own, ".0") == strings.TrimSuffix(ahead.OperatorVersion(), ".0") {
		return nil
	}
	return ahead
}
