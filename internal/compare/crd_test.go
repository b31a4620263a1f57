package compare

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/hubd/internal/model"
)

func crdWith(versions string) string {
	return `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets, shortNames: [wg]}
  versions: [` + versions + "]\n"
}

// crdOf is a CRD whose field spec has the given schema.
func crdOf(spec string) string {
	return crdWith(`{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {` + spec + `}}}}}`)
}

// expect holds a report to a verdict, and its worst changes to some words. No
// words mean no changes.
func expect(t *testing.T, report Report, err error, verdict Verdict, says string) {
	t.Helper()
	said := slices.ContainsFunc(report.Changes, func(c Change) bool { return c.Severity == verdict && strings.Contains(c.String(), says) })
	if err != nil || report.Verdict != verdict || says != "" && !said || says == "" && len(report.Changes) > 0 {
		t.Errorf("want %s, saying %q; got %s %v, error %v", verdict, says, report.Verdict, report.Changes, err)
	}
}

func TestSchemaChanges(t *testing.T) {
	const (
		size = "type: object, properties: {size: {type: integer}}"
		open = "type: object, x-kubernetes-preserve-unknown-fields: true"
	)
	for _, tc := range []struct {
		before, after string
		verdict       Verdict
		says          string
	}{
		{size, "type: object", Breaking, "v1: spec.size was removed"},
		{"type: object", size, Safe, "spec.size was added"},
		{"type: object", size + ", required: [size]", Breaking, "spec.size is now required"},
		{"type: object", "type: object, properties: {new: {" + size + ", required: [size]}}", Safe, "spec.new was added"},
		{size, "type: object, required: [size], properties: {size: {type: integer, default: 1}}", Breaking, "defaults to 1"},
		{size + ", required: [size]", size, Safe, "no longer required"},
		{"type: array, items: {" + size + "}", "type: array, items: {type: object}", Breaking, "spec[*].size was removed"},
		{"type: object, additionalProperties: {type: string}", "type: object, additionalProperties: {type: integer}", Breaking, "spec.* changed type"},
		{"type: object, additionalProperties: {type: string}", size, Breaking, "keeps only those"},
		{size, "type: object, additionalProperties: {type: integer}", Safe, "any name"},
		{open, size, Breaking, "keeps only those"},
		{open, open + ", properties: {size: {type: integer}}", Review, "was free-form"},
		{size, open, Review, "now free-form"},
		{"type: string", "type: integer", Breaking, "from string to integer"},
		{"type: string", "x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]", Breaking, "from string to int-or-string"},
		{"type: string", "x-kubernetes-preserve-unknown-fields: true", Review, "takes any value"},
		{"type: array, items: {" + size + "}", "type: array", Review, "spec[*] was of type object"},
		{"properties: {size: {type: integer}}", size, Safe, ""},
		{"type: string", "type: string, description: Words.", Safe, "descriptions"},
		{"type: string", "type: string, enum: [a]", Breaking, `limited to the enum "a"`},
		{"type: string, enum: [a, b]", "type: string, enum: [a, c]", Breaking, `no longer allows "b"`},
		{"type: string, enum: [a, b]", "type: string, enum: [c, b, a]", Safe, `also allows "c"`},
		{"type: string, enum: [a, b]", "type: string, enum: [b, a]", Safe, ""},
		{"type: boolean", "type: boolean, enum: [true, false]", Safe, ""},
		{"type: integer, minimum: 1", "type: integer, minimum: 2", Breaking, "minimum changed from 1 to 2"},
		{"type: integer", "type: integer, minimum: 0", Breaking, "minimum 0 was added"},
		{"type: integer, maximum: 1", "type: integer, maximum: 2", Safe, "maximum"},
		{"type: number, maximum: 1", "type: number, maximum: 1.0", Safe, ""},
		{"type: number, maximum: 1", "type: number, maximum: 1, exclusiveMaximum: true", Breaking, "now excluded"},
		{"type: string", "type: string, minLength: 0, nullable: false", Safe, ""},
		{"type: string, maxLength: 5", "type: string", Safe, "maxLength 5 was removed"},
		{"type: integer, multipleOf: 4", "type: integer, multipleOf: 2", Safe, "multipleOf"},
		{"type: integer, multipleOf: 2", "type: integer, multipleOf: 4", Breaking, "multipleOf"},
		{"type: number, multipleOf: 0.1", "type: number, multipleOf: 0.01", Safe, "multipleOf"},
		{"type: number", "type: number, multipleOf: 0.5", Breaking, "multipleOf"},
		{"type: string, default: a", "type: string, default: b", Review, `default changed from "a" to "b"`},
		{"type: string, pattern: a", "type: string, pattern: b", Review, "pattern"},
		{"type: string, pattern: a", "type: string", Safe, "pattern"},
		{"type: string", "type: string, format: date", Review, "format"},
		{"type: integer, format: int32", "type: integer, format: int64", Safe, "format"},
		{"type: string, nullable: true", "type: string", Review, "nullable"},
		{"type: string", "type: string, x-kubernetes-validations: [{rule: self == oldSelf}]", Review, "self == oldSelf"},
		{"x-kubernetes-validations: [{rule: a, message: x}]", "x-kubernetes-validations: [{rule: a, message: z}]", Safe, ""},
		{"type: array", "type: array, x-kubernetes-list-type: atomic", Safe, ""},
		{"type: array", "type: array, x-kubernetes-list-type: set", Review, "repeated entries"},
		{size, size + ", oneOf: [{required: [size]}]", Review, "oneOf"},
		{"oneOf: [{required: [a]}, {required: [b]}]", "oneOf: [{required: [b]}, {required: [a]}]", Safe, ""},
		{size, size + ", oneOf: size", Unknown, "oneOf cannot be"},
		{size, size + ", x-future: 1", Review, "x-future"},
		{size, "type: object, properties: [size]", Unknown, "new schema cannot be read: spec: properties cannot be"},
		{"type: integer, minimum: low", "type: integer", Unknown, "old schema cannot be read"},
	} {
		t.Run(tc.before+" to "+tc.after, func(t *testing.T) {
			report, err := CRDs([]byte(crdOf(tc.before)), []byte(crdOf(tc.after)))
			expect(t, report, err, tc.verdict, tc.says)
		})
	}
}

func TestDefinitionChanges(t *testing.T) {
	const (
		v1      = "{name: v1, served: true, storage: true}"
		served  = v1 + ", {name: v0, served: true}"
		retired = v1 + ", {name: v0, served: false}"
		beta    = `{apiVersion: apiextensions.k8s.io/v1beta1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
spec: {names: {kind: Widget}, version: v1, validation: {openAPIV3Schema: {properties: {kind: {type: string}, spec: {type: %s}}}}}}`
	)
	stored := func(versions string) string { return crdWith(retired) + "status: {storedVersions: [" + versions + "]}" }
	edited := func(old, replacement string) string { return strings.Replace(crdWith(v1), old, replacement, 1) }
	for name, tc := range map[string]struct {
		before, after string
		verdict       Verdict
		says          string
	}{
		"version added":       {crdWith(v1), crdWith(served), Safe, "v0 was added"},
		"unreadable added":    {crdWith(v1), crdWith(v1 + ", {name: v2, schema: {openAPIV3Schema: [1]}}"), Unknown, "v2: the new schema"},
		"served removed":      {crdWith(served), crdWith(v1), Breaking, "served version v0"},
		"no longer served":    {crdWith(served), crdWith(retired), Breaking, "no longer served"},
		"unserved removed":    {crdWith(retired), crdWith(v1), Review, "storedVersions"},
		"stored removed":      {stored("v0, v1"), crdWith(v1), Breaking, "storedVersions"},
		"migrated removed":    {stored("v1"), crdWith(v1), Safe, "neither served nor stored"},
		"storage moved":       {crdWith(served), crdWith("{name: v1, served: true}, {name: v0, served: true, storage: true}"), Breaking, "storage version"},
		"scope":               {crdWith(v1), edited("Namespaced", "Cluster"), Breaking, "scope"},
		"kind":                {crdWith(v1), edited("kind: Widget", "kind: Gadget"), Breaking, "kind"},
		"short name":          {crdWith(v1), edited("[wg]", "[]"), Review, "wg"},
		"renamed":             {crdWith(v1), edited("name: widgets", "name: gadgets"), Breaking, "widgets.example.com: the CRD was removed"},
		"subresource":         {edited("served", "subresources: {status: {}}, served"), crdWith(v1), Breaking, "status subresource"},
		"first schema":        {crdWith(v1), crdOf("type: object"), Review, "had no schema"},
		"no versions":         {crdWith(v1), crdWith(""), Unknown, "lists no version"},
		"v1beta1":             {fmt.Sprintf(beta, "string"), fmt.Sprintf(beta, "integer"), Breaking, "changed type"},
		"v1beta1 emptied":     {fmt.Sprintf(beta, "string"), strings.Replace(beta, "properties: {kind: {type: string}, spec: {type: %s}}", "type: object", 1), Review, "free-form"},
		"v1beta1 to v1":       {fmt.Sprintf(beta, "string"), crdOf("type: string"), Review, "now dropped"},
		"saved on Windows":    {crdOf("type: string"), "\uFEFF# Widgets\r\n---\r\n" + strings.ReplaceAll(crdOf("type: string"), "\n", "\r\n"), Safe, ""},
		"among other objects": {crdWith(v1), "kind: Namespace\n---\n" + crdWith(v1), Safe, ""},
	} {
		t.Run(name, func(t *testing.T) {
			report, err := CRDs([]byte(tc.before), []byte(tc.after))
			expect(t, report, err, tc.verdict, tc.says)
		})
	}
}

func TestNoCRDIsInvalid(t *testing.T) {
	for _, text := range []string{"", "null", "kind: Pod", "kind: [", "[1]"} {
		if _, err := CRDs([]byte(crdOf("")), []byte(text)); !errors.Is(err, model.ErrInvalid) || !strings.Contains(err.Error(), "new") {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func FuzzCRDs(f *testing.F) {
	f.Add(crdOf("type: object, properties: {a: {enum: [1, {b: c}], minimum: 1}}"), crdOf("items: {multipleOf: 0}, required: [a]"))
	f.Fuzz(func(t *testing.T, before, after string) {
		if _, err := CRDs([]byte(before), []byte(after)); err != nil {
			return
		}
		report, err := CRDs([]byte(after), []byte(after))
		expect(t, report, err, Safe, "")
	})
}

func TestRequiringWhatEveryObjectHasChangesNothing(t *testing.T) {
	requiring := func(fields string) []byte {
		return []byte(crdWith(`{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, required: [` + fields + `]}}}`))
	}
	report, err := CRDs(requiring("spec"), requiring("apiVersion, kind, metadata, spec"))
	expect(t, report, err, Safe, "")
}
