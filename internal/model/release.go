package model

import (
	"encoding/json"
	"slices"
	"time"
)

// Metadata is what every method can say about a release.
type Metadata struct {
	Name        string       `json:"name"`
	Version     string       `json:"version"` // as the publisher spelled it
	DisplayName string       `json:"displayName"`
	Description string       `json:"description"` // a sentence or two of plain text
	Keywords    []string     `json:"keywords"`
	Categories  []string     `json:"categories"`
	Maturity    string       `json:"maturity"`
	Capability  string       `json:"capability,omitempty"` // one of CapabilityLevels
	Maintainers []Maintainer `json:"maintainers"`
	Links       []Link       `json:"links"`
	Icon        Digest       `json:"icon,omitempty"`
	License     string       `json:"license,omitempty"`
	Provider    string       `json:"provider,omitempty"`
	AppVersion  string       `json:"appVersion"`
	// KubeVersion is the Kubernetes range, in Helm's constraint syntax.
	KubeVersion string `json:"kubeVersion,omitempty"`
	// Deprecation is the publisher's notice; empty when not deprecated.
	Deprecation string `json:"deprecation,omitempty"`
	// Prerelease is set where the publisher says so apart from the version.
	Prerelease bool      `json:"prerelease,omitempty"`
	Published  time.Time `json:"published,omitzero"` // by the publisher's word
}

// A Maintainer looks after a package.
type Maintainer struct {
	Name  string `json:"name"`
	Email string `json:"email,omitempty"`
	URL   string `json:"url,omitempty"`
}

// A Link is a named http(s) address.
type Link struct {
	Name string `json:"name"`
	URL  string `json:"url"`
}

// A Release is one content of one version of a package, as read from a source.
// Exactly one of OLM, Helm and Manifest is set, by Method.
type Release struct {
	Method Method `json:"method"`
	Metadata
	Footprint
	Placement

	// Digest is computed by the hub, from the artifact alone.
	Digest Digest `json:"digest"`
	// KnownAs holds the digests that others give it: an index's, a registry's.
	KnownAs []Digest `json:"knownAs,omitempty"`
	// Provisional marks a catalog's copy, which the artifact replaces once it
	// is read, without counting as a republication.
	Provisional bool `json:"provisional,omitempty"`

	Readme Digest `json:"readme,omitempty"` // Markdown
	// ReadmeBase is the URL of the folder that the README's relative links start from.
	ReadmeBase   string       `json:"readmeBase,omitempty"`
	Changelog    string       `json:"changelog,omitempty"` // Markdown, for this release alone
	Examples     Digest       `json:"examples,omitempty"`  // a JSON array of custom resources
	Dependencies []Dependency `json:"dependencies,omitempty"`
	Signature    *Signature   `json:"signature,omitempty"`

	OLM      *OLMBundle     `json:"olm,omitempty"`
	Helm     *HelmChart     `json:"helm,omitempty"`
	Manifest *PlainManifest `json:"manifest,omitempty"`
}

// A Dependency is something that a release needs beside itself.
type Dependency struct {
	Type       string `json:"type"`              // "chart", "package", "api" or "constraint"
	Name       string `json:"name"`              // for an API, group/version/Kind
	Version    string `json:"version,omitempty"` // a range
	Repository string `json:"repository,omitempty"`
}

// A Signature says that a release is signed, and whether the hub checked it.
type Signature struct {
	Type     string `json:"type"` // "provenance" or "cosign"
	Verified bool   `json:"verified"`
	Signer   string `json:"signer,omitempty"` // set when verified
}

// An OLMBundle holds what OLM needs to know of a release.
type OLMBundle struct {
	Image        string `json:"image,omitempty"`        // the bundle image, if there is one
	CatalogImage string `json:"catalogImage,omitempty"` // a catalog that holds it
	// Package is the name that OLM knows, where it differs from the release's.
	Package      string   `json:"package,omitempty"`
	InstallModes []string `json:"installModes"`        // the supported ones
	Namespace    string   `json:"namespace,omitempty"` // suggested by the publisher
	// OwnsAPIServices is true of a bundle that serves an aggregated API.
	OwnsAPIServices bool `json:"ownsApiServices,omitempty"`
	// Files holds manifests/ and metadata/, sorted; nothing until the bundle is read.
	Files []File `json:"files,omitempty"`
}

// A HelmChart says where Helm gets a release: from Repository, or, for a chart
// that lives in a folder, from the hub as Archive.
type HelmChart struct {
	Repository string `json:"repository,omitempty"` // http(s):// or oci://, without the chart's name
	Chart      string `json:"chart"`
	Version    string `json:"version"`
	Archive    Digest `json:"archive,omitempty"`
	Values     Digest `json:"values,omitempty"` // values.yaml
	Schema     Digest `json:"schema,omitempty"` // values.schema.json
	// HasCRDsDir is true when CRDs lie in crds/, which helm upgrade leaves alone.
	HasCRDsDir      bool            `json:"hasCrdsDir,omitempty"`
	SuggestedValues json.RawMessage `json:"suggestedValues,omitempty"`
	ValuesNote      string          `json:"valuesNote,omitempty"`
}

// A PlainManifest is a release that kubectl applies, file by file, in order.
type PlainManifest struct {
	Files       []ManifestFile `json:"files"`
	Description string         `json:"description,omitempty"`
}

// A ManifestFile is always stored; URL is the publisher's own, if it has one.
type ManifestFile struct {
	File
	URL string `json:"url,omitempty"`
}

// StoredFiles returns the digest of each file that r refers to, once.
func (r *Release) StoredFiles() []Digest {
	digests := []Digest{r.Icon, r.Readme, r.Examples}
	for _, crd := range r.CRDs {
		digests = append(digests, crd.File)
	}
	switch {
	case r.OLM != nil:
		for _, f := range r.OLM.Files {
			digests = append(digests, f.Digest)
		}
	case r.Helm != nil:
		digests = append(digests, r.Helm.Archive, r.Helm.Values, r.Helm.Schema)
	case r.Manifest != nil:
		for _, f := range r.Manifest.Files {
			digests = append(digests, f.Digest)
		}
	}
	slices.Sort(digests)
	return slices.DeleteFunc(slices.Compact(digests), func(d Digest) bool { return d == "" })
}
