package model

// A Placement is what one release says of its place in its package.
type Placement struct {
	Channels       []string `json:"channels,omitempty"`
	DefaultChannel string   `json:"defaultChannel,omitempty"`
	// Bundle is the name by which OLM's edges refer to the release.
	Bundle string `json:"bundle,omitempty"`
	Edges
	// SemverMode makes each release replace the next lower one in its channel.
	SemverMode bool `json:"semverMode,omitempty"`
}

// Edges say which bundles OLM may upgrade from. They may name absent bundles.
type Edges struct {
	Replaces  string   `json:"replaces,omitempty"`
	Skips     []string `json:"skips,omitempty"`
	SkipRange string   `json:"skipRange,omitempty"`
}

// A Channel is a named stream of releases.
type Channel struct {
	Name        string         `json:"name"`
	Head        string         `json:"head"`    // a version
	Entries     []ChannelEntry `json:"entries"` // highest version first
	Deprecation string         `json:"deprecation,omitempty"`
}

// A ChannelEntry is a release within one channel. Only OLM has edges.
type ChannelEntry struct {
	Version string `json:"version"`
	Bundle  string `json:"bundle,omitempty"`
	Edges
	// Withdrawn entries are never a head, but their edges still lead somewhere.
	Withdrawn bool `json:"withdrawn,omitempty"`
}

// A Declaration is what a source says of a whole package: in a catalog, a
// legacy package file or a channel file. It wins over what releases say.
type Declaration struct {
	Method         Method            `json:"method"`
	Name           string            `json:"name"`
	DefaultChannel string            `json:"defaultChannel,omitempty"`
	Channels       []DeclaredChannel `json:"channels,omitempty"`
	Deprecation    string            `json:"deprecation,omitempty"`
	// DeprecatedBundles maps a bundle's name to its notice.
	DeprecatedBundles map[string]string `json:"deprecatedBundles,omitempty"`
	// Operator is the name in the channel file that declares the package. One
	// source's packages with the same Operator share a listing.
	Operator string `json:"operator,omitempty"`
}

// A DeclaredChannel lists its entries by bundle name, as a catalog does, or
// names only the bundle at its head, as a legacy package file does.
type DeclaredChannel struct {
	Name        string         `json:"name"`
	HeadBundle  string         `json:"headBundle,omitempty"`
	Entries     []ChannelEntry `json:"entries,omitempty"` // Version is not needed
	Deprecation string         `json:"deprecation,omitempty"`
}
