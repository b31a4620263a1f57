// Package crdschema turns a CRD's schema into a JSON Schema that judges a
// resource as the API server does when kubectl asks it to be strict.
//
// Only known keywords with sound values are carried over. So a validator is never
// given a schema that it cannot compile, nor a reference to follow elsewhere.
package crdschema

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/format/yamldoc"
)

// A Schema is a JSON Schema of draft 7.
type Schema = map[string]any

const preserveUnknown = "x-kubernetes-preserve-unknown-fields"

// Of returns the schema of the resources of one apiVersion, written group/version.
func Of(crd manifest.Object, apiVersion, kind string) Schema {
	_, version, _ := strings.Cut(apiVersion, "/")
	source := as[Schema](yamldoc.Value(manifest.SchemaOf(crd.Node, version)))
	keepsUnknown, stated := yamldoc.Value(yamldoc.Get(crd.Node, "spec", "preserveUnknownFields")).(bool)
	if !stated {
		keepsUnknown = strings.HasSuffix(crd.APIVersion, "/v1beta1")
	}
	schema := convert(source, source != nil && !keepsUnknown)
	properties := asResource(schema)
	properties["apiVersion"] = Schema{"type": "string", "enum": []any{apiVersion}}
	properties["kind"] = Schema{"type": "string", "enum": []any{kind}}
	schema["$schema"], schema["title"], schema["type"] = "http://json-schema.org/draft-07/schema#", kind, "object"
	return schema
}

func as[T any](value any) T {
	typed, _ := value.(T)
	return typed
}

// convert returns a schema that, where the API server prunes, refuses unknown
// fields, and takes null for a field that could be left out.
func convert(source Schema, prunes bool) Schema {
	schema := scalarKeywords(source)
	required := requiredOf(source)
	if properties := as[Schema](source["properties"]); properties != nil {
		schema["properties"] = Schema{}
		for name, field := range properties {
			as[Schema](schema["properties"])[name] = convertField(as[Schema](field), prunes, !slices.Contains(required, name))
		}
	}
	if len(required) > 0 {
		schema["required"] = required
	}
	if items := as[Schema](source["items"]); items != nil {
		if source[preserveUnknown] == true { // said of a list, it holds for the items
			items[preserveUnknown] = true
		}
		schema["items"] = convertField(items, prunes, items["default"] != nil)
	}
	switch extra := source["additionalProperties"].(type) {
	case Schema:
		schema["additionalProperties"] = convertField(extra, prunes, true)
	case bool:
		schema["additionalProperties"] = extra
	default:
		if prunes && schema["type"] == "object" && source[preserveUnknown] != true {
			schema["additionalProperties"] = false
		}
	}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		for _, branch := range as[[]any](source[keyword]) {
			schema[keyword] = append(as[[]any](schema[keyword]), convertBranch(as[Schema](branch), source, prunes))
		}
	}
	if branch := as[Schema](source["not"]); len(branch) > 0 {
		schema["not"] = convertBranch(branch, source, prunes)
	}
	if source["x-kubernetes-embedded-resource"] == true {
		asResource(schema)
	}
	return schema
}

// convertBranch is convert for a further condition on the fields of owner. It
// names only those that it checks, and finds none that the API server has dropped.
func convertBranch(branch, owner Schema, prunes bool) Schema {
	schema := convert(branch, false)
	for _, name := range requiredOf(branch) {
		if prunes && as[Schema](as[Schema](owner["properties"])[name])["nullable"] != true {
			schema["allOf"] = append(as[[]any](schema["allOf"]), Schema{"properties": Schema{name: Schema{"not": Schema{"type": "null"}}}})
		}
	}
	return schema
}

// convertField is convert for a value within another, which the API server may
// drop, or give its default, if it is null.
func convertField(source Schema, prunes, optional bool) Schema {
	schema := convert(source, prunes)
	if source["nullable"] != true && (!prunes || !optional) {
		return schema
	}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf", "not"} {
		if schema[keyword] != nil {
			return Schema{"anyOf": []any{schema, Schema{"type": "null"}}}
		}
	}
	switch types := schema["type"].(type) {
	case string:
		schema["type"] = []string{types, "null"}
	case []string:
		schema["type"] = append(types, "null")
	}
	if values := as[[]any](schema["enum"]); values != nil {
		schema["enum"] = distinct(append(values, nil))
	}
	return schema
}

// requiredOf leaves out the fields that the API server fills in.
func requiredOf(source Schema) (required []string) {
	for _, entry := range distinct(as[[]any](source["required"])) {
		if name, ok := entry.(string); ok && as[Schema](as[Schema](source["properties"])[name])["default"] == nil {
			required = append(required, name)
		}
	}
	return required
}

// asResource lets schema have the fields of every object, and returns its properties.
func asResource(schema Schema) Schema {
	if schema["properties"] == nil {
		schema["properties"] = Schema{}
	}
	properties := as[Schema](schema["properties"])
	for _, name := range []string{"apiVersion", "kind"} {
		if properties[name] == nil {
			properties[name] = Schema{"type": "string"}
		}
	}
	// A CRD may narrow only the name; the rest of metadata is the API server's.
	metadata := Schema{"type": []string{"object", "null"}}
	if name := as[Schema](as[Schema](properties["metadata"])["properties"])["name"]; name != nil {
		metadata["properties"] = Schema{"name": name}
	}
	properties["metadata"] = metadata
	return properties
}

var (
	types = []string{"object", "array", "string", "integer", "number", "boolean"}
	// formats are those that mean the same to Kubernetes and to JSON Schema.
	formats = []string{"date-time", "date", "ipv4", "ipv6"}
	// goOnly matches what Go's regular expressions have, and JavaScript's lack or read otherwise.
	goOnly = regexp.MustCompile(`\(\?[^:]|\[:\^?[a-z]+:\]|\\[AzQCpP]|\\x\{`)
)

func scalarKeywords(source Schema) Schema {
	schema := Schema{}
	for keyword, value := range source {
		text, isText := value.(string)
		number, isNumber := numberOf(value)
		var sound bool
		switch keyword {
		case "description", "title":
			sound = isText
		case "default":
			sound = true
		case "type":
			sound = slices.Contains(types, text)
		case "format":
			sound = slices.Contains(formats, text)
		case "pattern":
			sound = isText && portable(text)
		case "enum":
			value = distinct(as[[]any](value))
			sound = len(as[[]any](value)) > 0
		case "uniqueItems":
			sound = value == true
		case "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties":
			sound = isNumber && number >= 0 && number == float64(int64(number))
		case "multipleOf":
			sound = number > 0
		case "minimum", "maximum":
			if exclusive := "exclusiveM" + keyword[1:]; source[exclusive] == true {
				keyword = exclusive
			}
			sound = isNumber
		}
		if sound {
			schema[keyword] = value
		}
	}
	if source["x-kubernetes-int-or-string"] == true || source["format"] == "int-or-string" && schema["type"] == nil {
		schema["type"] = []string{"integer", "string"}
	}
	if source["format"] == "byte" && schema["type"] == "string" { // the API server takes a list of bytes too
		schema["type"] = []string{"string", "array"}
	}
	if source["x-kubernetes-list-type"] == "set" {
		schema["uniqueItems"] = true
	}
	return schema
}

func portable(pattern string) bool {
	_, err := regexp.Compile(pattern)
	return err == nil && !goOnly.MatchString(pattern)
}

func numberOf(value any) (float64, bool) {
	if whole, ok := value.(int64); ok {
		return float64(whole), true
	}
	number, ok := value.(float64)
	return number, ok
}

func distinct(values []any) (once []any) {
	seen := map[string]bool{}
	for _, value := range values {
		text, _ := json.Marshal(value) // it was read from YAML
		if !seen[string(text)] {
			once, seen[string(text)] = append(once, value), true
		}
	}
	return once
}
