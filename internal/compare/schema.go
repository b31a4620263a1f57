package compare

import (
	"cmp"
	"fmt"
	"slices"
)

const (
	preserveUnknown  = "x-kubernetes-preserve-unknown-fields"
	intOrString      = "x-kubernetes-int-or-string"
	embeddedResource = "x-kubernetes-embedded-resource"
	celRules         = "x-kubernetes-validations"
	listType         = "x-kubernetes-list-type"
	listKeys         = "x-kubernetes-list-map-keys"
	mapType          = "x-kubernetes-map-type"
)

// A schemaDiff walks the old and the new schema of one version side by side.
type schemaDiff struct {
	crd     crdDiff
	version string
	// keepsUnknown is true if the new CRD prunes nothing.
	keepsUnknown bool
	reworded     int
}

func below(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

func named(path string) string { return cmp.Or(path, "the object") }

// note takes what follows the field's name in a sentence.
func (d *schemaDiff) note(severity Severity, path, format string, args ...any) {
	d.crd.note(severity, d.version+"/"+path, "%s: %s%s", d.version, named(path), fmt.Sprintf(format, args...))
}

func (d *schemaDiff) compare(before, after any) {
	if equal(before, after) {
		return
	}
	if !d.crd.readable(d.version, "old", before) || !d.crd.readable(d.version, "new", after) {
		return
	}
	a, b := as[object](before), as[object](after)
	switch {
	case len(a) == 0 && len(b) == 0:
	case len(a) == 0:
		d.note(Review, "", " had no schema, and is now validated against one")
	case len(b) == 0:
		d.note(Review, "", " no longer has a schema, so its fields cannot be compared")
	default:
		d.field("", a, b)
	}
	if d.reworded > 0 {
		d.crd.note(Safe, d.version+"/", "%s: descriptions changed: %d", d.version, d.reworded)
	}
}

func (d *schemaDiff) field(path string, a, b object) {
	if path != "" && !d.keepsType(path, a, b) {
		return
	}
	d.keywords(path, a, b)
	d.required(path, a, b)
	d.properties(path, a, b)
	if a["items"] != nil || b["items"] != nil {
		d.field(path+"[*]", as[object](a["items"]), as[object](b["items"]))
	}
}

// typeOf reads a type from the schema's shape where v1beta1 leaves it out.
func typeOf(schema object) string {
	switch declared := as[string](schema["type"]); {
	case schema[intOrString] == true, declared == "" && isIntOrString(schema["anyOf"]):
		return "int-or-string"
	case declared != "":
		return declared
	case schema["properties"] != nil:
		return "object"
	case schema["items"] != nil:
		return "array"
	}
	return "any"
}

func isIntOrString(anyOf any) bool {
	integer, text := object{"type": "integer"}, object{"type": "string"}
	return equal(anyOf, []any{integer, text}) || equal(anyOf, []any{text, integer})
}

// keepsType notes a change of type, which makes the rest of a field moot.
func (d *schemaDiff) keepsType(path string, a, b object) bool {
	was, is := typeOf(a), typeOf(b)
	if was == is {
		return true
	}
	if is == "any" {
		d.note(Review, path, " was of type %s, and now takes any value; old values still fit, but clients may meet new ones", was)
	} else {
		d.note(Breaking, path, " changed type from %s to %s", was, is)
	}
	return false
}

func (d *schemaDiff) required(path string, a, b object) {
	was, is := texts(a["required"]), texts(b["required"])
	for _, name := range without(is, was) {
		switch fallback := dig(b, "properties", name, "default"); {
		case path == "" && isImplicit(name, nil): // every stored object has it
		case fallback != nil: // the API server fills it in, but OLM v1 refuses the upgrade
			d.note(Breaking, below(path, name), " is now required, though it defaults to %s", show(fallback))
		default:
			d.note(Breaking, below(path, name), " is now required")
		}
	}
	for _, name := range without(was, is) {
		if dig(b, "properties", name) != nil {
			d.note(Safe, below(path, name), " is no longer required")
		}
	}
}

// extraFields returns the schema of the fields that an object takes without
// listing them, and whether it takes any.
func extraFields(schema object) (object, bool) {
	if extra, ok := schema["additionalProperties"].(object); ok {
		return extra, true
	}
	return nil, schema[preserveUnknown] == true || schema["additionalProperties"] == true
}

func (d *schemaDiff) properties(path string, a, b object) {
	before, after := as[object](a["properties"]), as[object](b["properties"])
	oldExtra, wasOpen := extraFields(a)
	newExtra, isOpen := extraFields(b)
	switch kind := typeOf(b); {
	case kind != "object" && kind != "any" && path != "":
		return
	case wasOpen && !isOpen && oldExtra == nil && d.keepsUnknown:
	case wasOpen && !isOpen:
		d.note(Breaking, path, " took fields of any name, and now keeps only those that it lists")
	case wasOpen && newExtra != nil:
		d.field(path+".*", oldExtra, newExtra)
	case !wasOpen && isOpen:
		d.note(Safe, path, " now takes fields of any name")
	}
	if len(before) > 0 && len(after) == 0 && (isOpen || d.keepsUnknown && path == "") && newExtra == nil {
		d.note(Review, path, " is now free-form: its fields are kept, but no longer described")
		return
	}

	required := texts(b["required"])
	for _, name := range keysOfBoth(before, after) {
		was, existed := before[name]
		is, exists := after[name]
		switch at := below(path, name); {
		case existed && exists:
			d.field(at, as[object](was), as[object](is))
		case (path == "" || b[embeddedResource] == true) && isImplicit(name, as[object](either(was, is))):
		case existed && newExtra != nil:
			d.field(at, as[object](was), newExtra)
		case existed:
			d.note(Breaking, at, " was removed")
		case oldExtra != nil:
			d.field(at, oldExtra, as[object](is))
		case slices.Contains(required, name):
		case wasOpen && len(before) == 0:
			d.note(Review, at, " was free-form, and is now validated")
		default:
			d.note(Safe, at, " was added")
		}
	}
}

// isImplicit reports whether a field is one that every resource has, listed or not.
func isImplicit(name string, schema object) bool {
	return name == "apiVersion" || name == "kind" || name == "metadata" && schema["properties"] == nil
}
