package olm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/property"

	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

const (
	annotationPrefix = "operators.operatorframework.io.bundle."
	// PackageAnnotation names a bundle's package.
	PackageAnnotation = annotationPrefix + "package.v1"
	registryV1        = "registry+v1"
)

// Annotations is what metadata/annotations.yaml says.
type Annotations struct {
	Package        string
	Channels       []string
	DefaultChannel string
}

// ParseAnnotations reads metadata/annotations.yaml.
func ParseAnnotations(data []byte) (Annotations, error) {
	root, err := first(data)
	if err != nil {
		return Annotations{}, err
	}
	text := func(key string) string { return strings.TrimSpace(yamldoc.Text(root, "annotations", key)) }
	if format := text(annotationPrefix + "mediatype.v1"); format != "" && !strings.EqualFold(format, registryV1) {
		return Annotations{}, model.Problemf(model.CodeInvalidBundle, "", "the bundle's media type is %q, and only %s is read", format, registryV1)
	}
	a := Annotations{
		Package:        text(PackageAnnotation),
		Channels:       splitList(text(annotationPrefix + "channels.v1")),
		DefaultChannel: text(annotationPrefix + "channel.default.v1"),
	}
	if a.Package == "" {
		return a, model.Problemf(model.CodeInvalidBundle, "", "the annotations name no package").WithFix("set %s", PackageAnnotation)
	}
	return a, nil
}

// ParseDependencies reads metadata/dependencies.yaml or metadata/properties.yaml.
func ParseDependencies(data []byte) ([]model.Dependency, error) {
	root, err := first(data)
	if err != nil {
		return nil, err
	}
	needs := requiredBy(yamldoc.Get(root, "properties"))
	for _, entry := range yamldoc.Items(yamldoc.Get(root, "dependencies")) {
		// Among dependencies, olm.package and olm.gvk mean what is required.
		kind := yamldoc.Text(entry, "type")
		if kind == property.TypePackage || kind == property.TypeGVK || kind == "olm.label" {
			kind += ".required"
		}
		if need, ok := Requirement(kind, yamldoc.Get(entry, "value")); ok {
			needs = append(needs, need)
		}
	}
	return needs, nil
}

func requiredBy(properties *yamldoc.Node) []model.Dependency {
	var needs []model.Dependency
	for _, entry := range yamldoc.Items(properties) {
		if need, ok := Requirement(yamldoc.Text(entry, "type"), yamldoc.Get(entry, "value")); ok {
			needs = append(needs, need)
		}
	}
	return needs
}

// Requirement returns the dependency that a property states, if it states one.
func Requirement(propertyType string, value *yamldoc.Node) (model.Dependency, bool) {
	text := func(keys ...string) string { return yamldoc.Text(value, keys...) }
	switch propertyType {
	case property.TypePackageRequired:
		return model.Dependency{Type: "package", Name: text("packageName"), Version: cmp.Or(text("versionRange"), text("version"))}, true
	case property.TypeGVKRequired:
		return apiDependency(text("group"), text("version"), text("kind")), true
	case "olm.label.required":
		return model.Dependency{Type: "constraint", Name: "label " + text("label")}, true
	case property.TypeConstraint:
		return model.Dependency{Type: "constraint", Name: model.OneLine(cmp.Or(text("failureMessage"), text("cel", "rule"), propertyType), 300)}, true
	}
	return model.Dependency{}, false
}

// ParsePackage reads the package file of the legacy layout.
func ParsePackage(data []byte) (model.Declaration, error) {
	root, err := first(data)
	if err != nil {
		return model.Declaration{}, err
	}
	text := func(node *yamldoc.Node, key string) string { return strings.TrimSpace(yamldoc.Text(node, key)) }
	d := model.Declaration{Method: model.MethodOLM, Name: text(root, "packageName"), DefaultChannel: text(root, "defaultChannel")}
	for _, channel := range yamldoc.Items(yamldoc.Get(root, "channels")) {
		if name := text(channel, "name"); name != "" {
			d.Channels = append(d.Channels, model.DeclaredChannel{Name: name, HeadBundle: text(channel, "currentCSV")})
		}
	}
	if d.Name == "" || len(d.Channels) == 0 {
		return d, model.Problemf(model.CodeInvalidBundle, "", "a package file needs packageName and channels")
	}
	return d, nil
}

// IsSemverMode reports whether a community repository's ci.yaml has each
// version replace the next lower one: by its word, or by its catalog templates.
func IsSemverMode(ci []byte) (bool, error) {
	root, err := first(ci)
	if err != nil {
		return false, err
	}
	templates := yamldoc.Items(yamldoc.Get(root, "fbc", "catalog_mapping"))
	isOther := func(template *yamldoc.Node) bool { return yamldoc.Text(template, "type") != "olm.semver" }
	if len(templates) > 0 && !slices.ContainsFunc(templates, isOther) {
		return true, nil
	}
	return strings.HasPrefix(strings.ToLower(yamldoc.Text(root, "updateGraph")), "semver"), nil
}

// ApplyReleaseConfig gives a bundle the edges of its release-config.yaml. The hub
// has one graph where the file has one for each catalog, so the skips of all
// count, and the first to give any other edge. The file's channels are left
// aside: they are a template's inputs, and often not the names that OLM gets.
func ApplyReleaseConfig(data []byte, edges *model.Edges) error {
	root, err := first(data)
	if err != nil {
		return err
	}
	var templates []model.Edges
	if problems := yamldoc.Decode("", yamldoc.Get(root, "catalog_templates"), &templates); len(problems) > 0 {
		return problems[0]
	}
	for _, t := range slices.Backward(templates) {
		edges.Replaces = cmp.Or(t.Replaces, edges.Replaces)
		edges.SkipRange = cmp.Or(t.SkipRange, edges.SkipRange)
		edges.Skips = slices.Compact(slices.Sorted(slices.Values(slices.Concat(edges.Skips, t.Skips))))
	}
	return nil
}

// first returns the first document, or nil for an empty file.
func first(data []byte) (*yamldoc.Node, error) {
	documents, err := yamldoc.Parse(data)
	if len(documents) == 0 {
		return nil, err
	}
	return documents[0], nil
}
