package model

import "time"

// An Operator is the listing that people see: one or more packages under a
// stable slug. Its text comes from the latest release of its first package.
type Operator struct {
	Slug        string    `json:"slug"`
	Name        string    `json:"name"`
	DisplayName string    `json:"displayName"`
	Summary     string    `json:"summary"`
	Icon        Digest    `json:"icon,omitempty"`
	Provider    string    `json:"provider,omitempty"`
	Categories  []string  `json:"categories"`
	Methods     []Method  `json:"methods"`
	Curated     bool      `json:"curated"`
	Verified    bool      `json:"verified"`
	Featured    bool      `json:"featured"`
	Deprecated  bool      `json:"deprecated"` // true when every package is
	Updated     time.Time `json:"updated"`    // the date of its newest release

	Packages []*PackageSummary `json:"packages"`
}

// A PackageSummary is enough of a package to list, search and join it.
type PackageSummary struct {
	Ref      Ref    `json:"ref"`
	Source   string `json:"source"`
	Method   Method `json:"method"`
	Name     string `json:"name"`
	Operator string `json:"operator"` // the slug
	// JoinReason says why the package shares its listing with others.
	JoinReason string `json:"joinReason,omitempty"`
	// Latest is empty when every release is withdrawn.
	Latest  string  `json:"latest"`
	Profile Profile `json:"-"`
}

// A Profile describes a package by its latest release.
type Profile struct {
	Metadata
	CRDs   []CRDName `json:"crds"`
	Images []string  `json:"images"`
	// Namespaced is true only where it is known that no right is cluster-wide.
	Namespaced bool      `json:"namespaced"`
	Updated    time.Time `json:"updated"`
	// Undated is true where Updated is only when the hub first read the package.
	Undated bool `json:"undated,omitempty"`
}

// A CRDName is enough of a CRD to search by.
type CRDName struct {
	Group string `json:"group"`
	Kind  string `json:"kind"`
}

// A Package is one way to install one operator, from one source.
type Package struct {
	PackageSummary
	DefaultChannel string           `json:"defaultChannel"`
	Channels       []Channel        `json:"channels"`
	Releases       []ReleaseSummary `json:"releases"` // highest version first
	Deprecation    string           `json:"deprecation,omitempty"`
}

// A ReleaseSummary is one line of a package's history.
type ReleaseSummary struct {
	Version     string `json:"version"`
	AppVersion  string `json:"appVersion"`
	Digest      Digest `json:"digest"`
	Withdrawn   bool   `json:"withdrawn"`
	Republished bool   `json:"republished"`
	Prerelease  bool   `json:"prerelease,omitempty"`
	Deprecation string `json:"deprecation,omitempty"`
	// Date is the publisher's, or else when the hub first saw the release.
	Date time.Time `json:"date"`
}

// A ReleaseDetail is a release's current content, with its history.
type ReleaseDetail struct {
	Ref Ref `json:"ref"`
	Release
	Withdrawn bool       `json:"withdrawn"`
	Revisions []Revision `json:"revisions"` // oldest first
}

// A Revision is one content that a release has had.
type Revision struct {
	Digest Digest    `json:"digest"`
	Seen   time.Time `json:"seen"`
}

// A Match is a release that a look-up found.
type Match struct {
	Ref       Ref    `json:"ref"`
	Version   string `json:"version"`
	Withdrawn bool   `json:"withdrawn"`
}
