// Package olm reads the files of OLM bundles and of the older package manifests.
package olm

import (
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/property"

	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/model"
)

// KindCSV is the kind of a ClusterServiceVersion.
const KindCSV = v1alpha1.ClusterServiceVersionKind

// A CSV is what a ClusterServiceVersion says of a release, apart from how it is
// installed. It leaves out the descriptors, which are most of a large one, and
// keeps the version as it was written.
type CSV struct {
	Name        string            `json:"-"`
	Annotations map[string]string `json:"-"`

	Version, MinKubeVersion  string
	DisplayName, Description string
	Maturity                 string
	Keywords                 []string
	Maintainers              []v1alpha1.Maintainer
	Provider                 v1alpha1.AppLink
	Links                    []v1alpha1.AppLink
	Icon                     []v1alpha1.Icon
	InstallModes             []v1alpha1.InstallMode
	Replaces                 string
	Skips                    []string

	CustomResourceDefinitions, APIServiceDefinitions APIs
}

// APIs are those that an operator owns, and those that it needs from others.
type APIs struct{ Owned, Required []API }

// An API is one version of a CRD or of an aggregated API.
type API struct {
	Name, Group, Version, Kind string
	DisplayName, Description   string
}

// ReadCSV decodes o. Each field that does not fit is left out, with a warning.
func ReadCSV(o manifest.Object) (*CSV, []model.Problem) {
	csv := &CSV{Name: o.Name}
	problems := o.Decode(csv, "spec")
	// Lists and objects are common among annotations, and in none that is used here.
	o.Decode(&csv.Annotations, "metadata", "annotations")
	csv.Version = strings.TrimSpace(csv.Version)
	return csv, model.AsWarnings(problems)
}

// CSVOf returns a catalog's copy of a CSV, which lacks its name, version and icon.
func CSVOf(m property.CSVMetadata) *CSV {
	crds := func(list []v1alpha1.CRDDescription) (apis []API) {
		for _, d := range list {
			apis = append(apis, API{Name: d.Name, Version: d.Version, Kind: d.Kind, DisplayName: d.DisplayName, Description: d.Description})
		}
		return apis
	}
	services := func(list []v1alpha1.APIServiceDescription) (apis []API) {
		for _, d := range list {
			apis = append(apis, API{Name: d.Name, Group: d.Group, Version: d.Version, Kind: d.Kind})
		}
		return apis
	}
	return &CSV{
		Annotations:               m.Annotations,
		MinKubeVersion:            m.MinKubeVersion,
		DisplayName:               m.DisplayName,
		Description:               m.Description,
		Maturity:                  m.Maturity,
		Keywords:                  m.Keywords,
		Maintainers:               m.Maintainers,
		Provider:                  m.Provider,
		Links:                     m.Links,
		InstallModes:              m.InstallModes,
		CustomResourceDefinitions: APIs{crds(m.CustomResourceDefinitions.Owned), crds(m.CustomResourceDefinitions.Required)},
		APIServiceDefinitions:     APIs{services(m.APIServiceDefinitions.Owned), services(m.APIServiceDefinitions.Required)},
	}
}

// Edges returns the bundles that the CSV says it upgrades from.
func (c *CSV) Edges() model.Edges {
	return model.Edges{
		Replaces:  strings.TrimSpace(c.Replaces),
		Skips:     c.Skips,
		SkipRange: strings.TrimSpace(c.Annotations[v1alpha1.SkipRangeAnnotationKey]),
	}
}

// Bundle returns what the CSV says of how OLM may install it.
func (c *CSV) Bundle() *model.OLMBundle {
	bundle := &model.OLMBundle{
		Namespace:       strings.TrimSpace(c.Annotations["operatorframework.io/suggested-namespace"]),
		OwnsAPIServices: len(c.APIServiceDefinitions.Owned) > 0,
	}
	for _, mode := range c.InstallModes {
		if mode.Supported {
			bundle.InstallModes = append(bundle.InstallModes, string(mode.Type))
		}
	}
	return bundle
}

// OwnedCRDs returns the CRDs that the CSV declares, one for each version.
func (c *CSV) OwnedCRDs() []model.CRD {
	var crds []model.CRD
	for _, api := range c.CustomResourceDefinitions.Owned {
		if api.Name == "" {
			continue
		}
		crd := model.CRD{Name: api.Name, Kind: api.Kind, DisplayName: api.DisplayName, Description: api.Description}
		if api.Version != "" {
			crd.Versions = []model.CRDVersion{{Name: api.Version, Served: true}}
		}
		crds = append(crds, crd)
	}
	return crds
}
