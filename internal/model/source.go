package model

import (
	"path"
	"slices"
	"strings"
	"time"
)

// A SourceKind says how a source is read.
type SourceKind string

// The source kinds.
const (
	KindGit            SourceKind = "git"
	KindDir            SourceKind = "dir"
	KindGitHubReleases SourceKind = "github-releases"
	KindChannel        SourceKind = "channel"
	KindHelm           SourceKind = "helm"
	KindOLMCatalog     SourceKind = "olm-catalog"
)

// SourceKinds lists every kind.
var SourceKinds = []SourceKind{KindGit, KindDir, KindGitHubReleases, KindChannel, KindHelm, KindOLMCatalog}

// A Source is a place that the hub polls, as the host or its owner set it up.
type Source struct {
	Name string `json:"name"`
	// URL is an http(s)://, oci:// or file:// address, or an absolute path.
	URL  string     `json:"url"`
	Kind SourceKind `json:"kind,omitempty"` // detected when empty
	Path string     `json:"path,omitempty"` // a folder within the source
	Ref  string     `json:"ref,omitempty"`  // a git branch or tag
	// Tags makes each matching tag a release: "v*", or "widget/v*" in a
	// monorepo. The star stands for the version.
	Tags string `json:"tags,omitempty"`
	// Assets narrows which release assets are install manifests, as globs.
	Assets       []string `json:"assets,omitempty"`
	Interval     Duration `json:"interval,omitempty"`
	Include      []string `json:"include,omitempty"` // globs over package names
	Exclude      []string `json:"exclude,omitempty"`
	Auth         *Auth    `json:"auth,omitempty"`
	CAFile       string   `json:"caFile,omitempty"`
	CatalogImage string   `json:"catalogImage,omitempty"`
	// SigningKey verifies the source's charts and bundle images. It is the text
	// of public keys, their http(s) address, or an "env:" or "file:" reference.
	SigningKey string `json:"signingKey,omitempty"`
	// Public lets an open hub list a source that needs credentials.
	Public bool `json:"public,omitempty"`
	// Curated is true of the sources in the host's sources file.
	Curated bool `json:"-"`
}

// Local reports whether s lies on the hub's own machine.
func (s Source) Local() bool {
	return strings.HasPrefix(s.URL, "file://") || !strings.Contains(s.URL, "://")
}

// Restricted reports whether s needs credentials and was not made public. An
// open hub does not show such a source.
func (s Source) Restricted() bool { return s.Auth != nil && !s.Public }

// Admits reports whether include and exclude let the named package through.
func (s Source) Admits(name string) bool {
	matches := func(glob string) bool {
		ok, _ := path.Match(glob, name) // globs are checked when the source is set up
		return ok
	}
	return (len(s.Include) == 0 || slices.ContainsFunc(s.Include, matches)) && !slices.ContainsFunc(s.Exclude, matches)
}

// Auth holds a source's credentials. Secrets are references, "env:NAME" or
// "file:PATH", never values.
type Auth struct {
	Username     string `json:"username,omitempty"` // plain text, or a reference
	Password     string `json:"password,omitempty"`
	Token        string `json:"token,omitempty"`
	DockerConfig string `json:"dockerConfig,omitempty"` // refers to the content of a config.json
}

// A Duration is written as text, such as "10m".
type Duration time.Duration

// MarshalText implements [encoding.TextMarshaler].
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil || parsed < 0 {
		return Errorf(ErrInvalid, "%q is not a duration such as 30s, 10m or 2h", text)
	}
	*d = Duration(parsed)
	return nil
}

// A SourceState is the outcome of a source's latest sync.
type SourceState string

// The source states. A source that is ok may still have problems.
const (
	StatePending SourceState = "pending"
	StateSyncing SourceState = "syncing"
	StateOK      SourceState = "ok"
	StateFailed  SourceState = "failed"
	StateHeld    SourceState = "held"
)

// SourceInfo is what anyone may know of a source.
type SourceInfo struct {
	Name         string     `json:"name"`
	Kind         SourceKind `json:"kind"`
	URL          string     `json:"url"` // empty for a place on the hub's own machine
	Curated      bool       `json:"curated"`
	Verified     bool       `json:"verified"`
	CatalogImage string     `json:"catalogImage,omitempty"`
}

// SourceStatus is a source with the outcome of its syncs.
type SourceStatus struct {
	SourceInfo
	State       SourceState `json:"state"`
	LastSync    *time.Time  `json:"lastSync"`
	LastSuccess *time.Time  `json:"lastSuccess"`
	Packages    int         `json:"packages"`
	Problems    []Problem   `json:"problems"`
}
