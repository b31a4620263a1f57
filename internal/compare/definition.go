package compare

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/hubd/internal/format/manifest"
)

// A definition is a CRD of apiextensions v1 or v1beta1, in one shape.
type definition struct {
	spec     object
	versions map[string]version
	storage  string
	// stored is nil unless the CRD comes from a cluster.
	stored []string
	// keepsUnknown is true where the API server prunes nothing, as in v1beta1.
	keepsUnknown bool
}

type version struct {
	served, deprecated bool
	schema             any
	subresources       object
	selectable         []string
}

// definitionsIn returns the CRDs of a file by name; of two with one name, the
// first. The error is that of the first document that could not be read.
func definitionsIn(data []byte, parse manifest.ParseFunc) (map[string]object, error) {
	// The API server sends JSON, which needs no YAML parser.
	var one object
	if json.Unmarshal(data, &one) == nil && one["kind"] == manifest.KindCRD {
		return map[string]object{as[string](dig(one, "metadata", "name")): one}, nil
	}
	objects, problems := parse("", data)
	found := map[string]object{}
	for _, o := range objects {
		if o.Kind == manifest.KindCRD && found[o.Name] == nil {
			found[o.Name] = o.Unstructured()
		}
	}
	if len(problems) > 0 {
		return found, fmt.Errorf("line %d: %w", problems[0].Line, problems[0])
	}
	return found, nil
}

func readDefinition(crd object) (*definition, error) {
	spec := as[object](crd["spec"])
	d := &definition{spec: spec, versions: map[string]version{}, stored: texts(dig(crd, "status", "storedVersions"))}
	d.keepsUnknown = strings.HasSuffix(as[string](crd["apiVersion"]), "/v1beta1")
	if keeps, set := spec["preserveUnknownFields"].(bool); set {
		d.keepsUnknown = keeps
	}
	listed := as[[]any](spec["versions"])
	if len(listed) == 0 && spec["version"] != nil {
		listed = []any{object{"name": spec["version"], "served": true, "storage": true}}
	}
	if len(listed) == 0 {
		return nil, errors.New("spec.versions lists no version")
	}
	for i, entry := range listed {
		v := as[object](entry)
		name := as[string](v["name"])
		if name == "" {
			return nil, fmt.Errorf("spec.versions[%d] has no name", i)
		}
		if v["storage"] == true {
			d.storage = name
		}
		// In v1beta1, versions may share a schema and subresources.
		d.versions[name] = version{
			served:       v["served"] == true,
			deprecated:   v["deprecated"] == true,
			schema:       either(schemaIn(v["schema"]), schemaIn(spec["validation"])),
			subresources: as[object](either(v["subresources"], spec["subresources"])),
			selectable:   column(v["selectableFields"], "jsonPath"),
		}
	}
	return d, nil
}

// schemaIn passes on a holder of the wrong shape, for checkSchema to refuse.
func schemaIn(holder any) any {
	if fields, ok := holder.(object); ok {
		return fields["openAPIV3Schema"]
	}
	return holder
}

func either(first, second any) any {
	if first != nil {
		return first
	}
	return second
}

func (d *definition) scope() string { return cmp.Or(as[string](d.spec["scope"]), "Namespaced") }

func (d *definition) conversion() string {
	return cmp.Or(as[string](dig(d.spec, "conversion", "strategy")), "None")
}

// checkSchema returns the first place where a schema does not have the shape
// that the comparison relies on.
func checkSchema(value any, path string) error {
	schema, ok := value.(object)
	if !ok && value != nil {
		return fmt.Errorf("%s is %s, not a schema", named(path), show(value))
	}
	for _, keyword := range sortedKeys(schema) {
		if value := schema[keyword]; value != nil && !fits(keyword, value) {
			return fmt.Errorf("%s: %s cannot be %s", named(path), keyword, show(value))
		}
	}
	properties := as[object](schema["properties"])
	for _, name := range sortedKeys(properties) {
		if err := checkSchema(properties[name], below(path, name)); err != nil {
			return err
		}
	}
	if items := schema["items"]; items != nil {
		return checkSchema(items, path+"[*]")
	}
	if extra, ok := schema["additionalProperties"].(object); ok {
		return checkSchema(extra, path+".*")
	}
	return nil
}

func fits(keyword string, value any) (ok bool) {
	switch keyword {
	case "type":
		ok = slices.Contains([]string{"", "object", "array", "string", "integer", "number", "boolean"}, fmt.Sprint(value))
	case "properties", "items":
		_, ok = value.(object)
	case "additionalProperties":
		_, ok = value.(object)
		ok = ok || value == true || value == false
	case "required":
		_, ok = value.([]any)
		ok = ok && !slices.Contains(texts(value), "")
	case "enum", "allOf", "anyOf", "oneOf", celRules:
		_, ok = value.([]any)
	case "nullable", "uniqueItems", "exclusiveMinimum", "exclusiveMaximum", preserveUnknown, intOrString:
		_, ok = value.(bool)
	case "multipleOf", "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties":
		_, ok = number(value)
	default:
		ok = true
	}
	return ok
}
