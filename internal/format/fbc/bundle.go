package fbc

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/distribution/reference"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-registry/alpha/property"

	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/format/olm"
	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

const propertiesAnnotation = "olm.properties"

// Files holds the content of a bundle's files.
type Files map[model.Digest][]byte

// A Bundle is what a catalog says of one release, apart from its name and place.
type Bundle struct {
	Image         string              `json:"image"`
	Properties    []property.Property `json:"properties"`
	RelatedImages []string            `json:"relatedImages"`
}

// NewBundle describes r, whose Image is the publisher's, if there is one.
func NewBundle(r *model.Release, files Files) Bundle {
	var properties []property.Property
	for _, crd := range r.CRDs {
		for _, version := range crd.Versions {
			if crd.Group != "" && crd.Kind != "" && version.Name != "" {
				properties = append(properties, property.MustBuildGVK(crd.Group, version.Name, crd.Kind))
			}
		}
	}
	for _, need := range r.Dependencies {
		if api := strings.Split(need.Name, "/"); need.Type == "api" && len(api) == 3 {
			properties = append(properties, property.MustBuildGVKRequired(api[0], api[1], api[2]))
		} else if need.Type == "package" {
			properties = append(properties, property.MustBuildPackageRequired(need.Name, need.Version))
		}
	}
	properties = slices.Concat(properties, fromMetadata(r, files), fromCSV(r, files))
	return Bundle{
		Image:         r.OLM.Image,
		Properties:    property.Deduplicate(properties),
		RelatedImages: slices.DeleteFunc(slices.Clone(r.Images), func(image string) bool { return !validImage(image) }),
	}
}

func validImage(image string) bool {
	_, err := reference.ParseNormalizedNamed(image)
	return err == nil
}

func fromMetadata(r *model.Release, files Files) (properties []property.Property) {
	for _, file := range r.OLM.Files {
		if !strings.HasPrefix(file.Path, "metadata/") {
			continue
		}
		documents, _ := yamldoc.Parse(files[file.Digest]) // a broken file was reported when it was read
		for _, root := range documents {
			properties = append(properties, declared(yamldoc.Get(root, "properties"))...)
			for _, p := range declared(yamldoc.Get(root, "dependencies")) {
				if p.Type == "olm.label" {
					p.Type += ".required"
				}
				if p.Type != property.TypeGVK { // here it is a requirement, which the release has already
					properties = append(properties, p)
				}
			}
		}
	}
	return properties
}

// fromCSV parses the CSV only if it has something that the release lacks.
func fromCSV(r *model.Release, files Files) []property.Property {
	mention := propertiesAnnotation
	if r.OLM.OwnsAPIServices {
		mention = olm.KindCSV
	}
	object, found := findCSV(r, files, mention)
	if !found {
		return nil
	}
	csv, _ := olm.ReadCSV(object)
	list, _ := yamldoc.ParseOne([]byte(csv.Annotations[propertiesAnnotation])) // opm passes over a broken one too
	properties := declared(list)
	for _, api := range csv.APIServiceDefinitions.Owned {
		properties = append(properties, property.MustBuildGVK(api.Group, api.Version, api.Kind))
	}
	return properties
}

func findCSV(r *model.Release, files Files, mention string) (manifest.Object, bool) {
	for _, file := range r.OLM.Files {
		if data := files[file.Digest]; strings.HasPrefix(file.Path, "manifests/") && bytes.Contains(data, []byte(mention)) {
			objects, _ := manifest.Skim(file.Path, data)
			if i := slices.IndexFunc(objects, func(o manifest.Object) bool { return o.Kind == olm.KindCSV }); i >= 0 {
				return objects[i], true
			}
		}
	}
	return manifest.Object{}, false
}

// derived are the properties that the hub works out. A publisher's own copy
// could contradict the bundle, or make the catalog invalid.
var derived = []string{
	property.TypePackage, property.TypePackageRequired, property.TypeGVKRequired, property.TypeBundleObject, property.TypeCSVMetadata,
}

// declared returns the properties in a publisher's list that OLM can read.
func declared(list *yamldoc.Node) (properties []property.Property) {
	for _, entry := range yamldoc.Items(list) {
		kind, node := yamldoc.Text(entry, "type"), yamldoc.Get(entry, "value")
		value := yamldoc.Value(node)
		if kind == "olm.maxOpenShiftVersion" {
			value = yamldoc.Text(node) // as a number, 4.10 would be 4.1
		}
		raw, err := json.Marshal(value)
		if err != nil || kind == "" || value == nil || slices.Contains(derived, kind) {
			continue
		}
		p := property.Property{Type: kind, Value: raw}
		if _, err := property.Parse([]property.Property{p}); err == nil {
			properties = append(properties, p)
		}
	}
	return properties
}

// Metadata returns the property that consoles describe a release from. OLM
// needs it of each channel's head. Without r's CSV among files, it holds what
// the hub knows.
func Metadata(r *model.Release, files Files) property.Property {
	var csv v1alpha1.ClusterServiceVersion
	if object, found := findCSV(r, files, olm.KindCSV); found {
		// A field that does not fit costs only itself.
		object.Decode(&csv.Annotations, "metadata", "annotations")
		object.Decode(&csv.Labels, "metadata", "labels")
		object.Decode(&csv.Spec, "spec")
		return property.MustBuildCSVMetadata(csv)
	}
	csv.Spec.DisplayName, csv.Spec.Keywords, csv.Spec.Maturity, csv.Spec.Provider.Name = r.DisplayName, r.Keywords, r.Maturity, r.Provider
	for _, mode := range r.OLM.InstallModes {
		csv.Spec.InstallModes = append(csv.Spec.InstallModes, v1alpha1.InstallMode{Type: v1alpha1.InstallModeType(mode), Supported: true})
	}
	return property.MustBuildCSVMetadata(csv)
}
