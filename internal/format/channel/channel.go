// Package channel reads hubd.yaml, the file in which a publisher lists an
// operator's releases and the ways to install each.
package channel

import (
	_ "embed"
	"encoding/json"

	"example.com/hubd/internal/model"
)

// What every channel file is called, and starts with.
const (
	FileName   = "hubd.yaml"
	APIVersion = "hubd/v1"
	Kind       = "Operator"
)

// Schema is the JSON Schema of a channel file.
//
//go:embed schema.json
var Schema []byte

// A File is a channel file. Its addresses may be relative to the file.
type File struct {
	APIVersion  string             `json:"apiVersion"`
	Kind        string             `json:"kind"`
	Name        string             `json:"name"`
	DisplayName string             `json:"displayName,omitempty"`
	Description string             `json:"description,omitempty"`
	Keywords    []string           `json:"keywords,omitempty"`
	Categories  []string           `json:"categories,omitempty"`
	Maturity    string             `json:"maturity,omitempty"`
	Capability  string             `json:"capability,omitempty"`
	License     string             `json:"license,omitempty"`
	Provider    string             `json:"provider,omitempty"`
	Maintainers []model.Maintainer `json:"maintainers,omitempty"`
	Links       []model.Link       `json:"links,omitempty"`
	Icon        string             `json:"icon,omitempty"`
	Readme      string             `json:"readme,omitempty"`
	Deprecation string             `json:"deprecation,omitempty"`
	CRDs        []CRD              `json:"crds,omitempty"`

	DefaultChannel string `json:"defaultChannel,omitempty"`
	// Releases is nil where the file leaves it to a repository's tags.
	Releases []Release `json:"releases,omitempty"`
	// Install is the template for tags, and for releases that have none of their own.
	Install Install `json:"install,omitzero"`
	// Bundle is for the publisher's own tools; the hub does not act on it.
	Bundle *Bundle `json:"bundle,omitempty"`
}

// A CRD is one that the operator owns.
type CRD struct {
	Name           string `json:"name"`
	Kind           string `json:"kind,omitempty"`
	DisplayName    string `json:"displayName,omitempty"`
	Description    string `json:"description,omitempty"`
	SelfRegistered bool   `json:"selfRegistered,omitempty"`
	URL            string `json:"url,omitempty"`
}

// A Release is one version of the operator.
type Release struct {
	Version     string   `json:"version"`
	Channels    []string `json:"channels,omitempty"`
	Changelog   string   `json:"changelog,omitempty"`
	KubeVersion string   `json:"kubeVersion,omitempty"`
	Deprecation string   `json:"deprecation,omitempty"`
	Install     Install  `json:"install,omitzero"`
	// Line is where the release starts in its file.
	Line int `json:"-"`
}

// Install holds the ways to install one release.
type Install struct {
	Manifest *Manifest `json:"manifest,omitempty"`
	Helm     *Helm     `json:"helm,omitempty"`
	OLM      *OLM      `json:"olm,omitempty"`
}

// A Manifest is one file at URL, or the file or folder at Path.
type Manifest struct {
	URL         string `json:"url,omitempty"`
	Path        string `json:"path,omitempty"`
	SHA256      string `json:"sha256,omitempty"`
	Description string `json:"description,omitempty"`
	Tags        string `json:"tags,omitempty"`
}

// Helm names a chart in a repository, or the chart's folder at Path.
type Helm struct {
	Repository string          `json:"repository,omitempty"`
	Chart      string          `json:"chart,omitempty"`
	Version    string          `json:"version,omitempty"`
	Path       string          `json:"path,omitempty"`
	Values     json.RawMessage `json:"values,omitempty"`
	ValuesNote string          `json:"valuesNote,omitempty"`
	Tags       string          `json:"tags,omitempty"`
}

// OLM names a bundle's folder, a catalog that holds the bundle, or both.
type OLM struct {
	Bundle       string `json:"bundle,omitempty"`
	CatalogImage string `json:"catalogImage,omitempty"`
	Package      string `json:"package,omitempty"`
	Tags         string `json:"tags,omitempty"`
}

// Methods returns the methods that i offers.
func (i Install) Methods() []model.Method {
	var methods []model.Method
	if i.Helm != nil {
		methods = append(methods, model.MethodHelm)
	}
	if i.OLM != nil {
		methods = append(methods, model.MethodOLM)
	}
	if i.Manifest != nil {
		methods = append(methods, model.MethodManifest)
	}
	return methods
}

// Only returns i without the other methods.
func (i Install) Only(method model.Method) Install {
	switch method {
	case model.MethodHelm:
		return Install{Helm: i.Helm}
	case model.MethodOLM:
		return Install{OLM: i.OLM}
	default:
		return Install{Manifest: i.Manifest}
	}
}

// Tags returns the tag pattern of a method that i offers.
func (i Install) Tags(method model.Method) string {
	switch method {
	case model.MethodHelm:
		return i.Helm.Tags
	case model.MethodOLM:
		return i.OLM.Tags
	default:
		return i.Manifest.Tags
	}
}
