package crdschema

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"example.com/hubd/internal/format/manifest"
)

const (
	v1      = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: w}, spec: {versions: [{name: v1, schema: {openAPIV3Schema: $}}]}}"
	v1beta1 = "{apiVersion: apiextensions.k8s.io/v1beta1, kind: CustomResourceDefinition, metadata: {name: w}, spec: {version: v1, validation: {openAPIV3Schema: $}}}"
)

// compile uses the validator that kubeconform does. With no loader, a reference fails it.
func compile(t *testing.T, converted Schema) *jsonschema.Schema {
	t.Helper()
	text, err := json.Marshal(converted)
	if err != nil {
		t.Fatal(err)
	}
	document, _ := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource("widget.json", document); err != nil {
		t.Fatal(err)
	}
	schema, err := compiler.Compile("widget.json")
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return schema
}

func judge(t *testing.T, template, root, resource string) error {
	t.Helper()
	crd, err := manifest.FindCRD([]byte(strings.Replace(template, "$", root, 1)), "w")
	if err != nil {
		t.Fatal(err)
	}
	var value any
	if err := yaml.Unmarshal([]byte(resource), &value); err != nil {
		t.Fatal(err)
	}
	return compile(t, Of(crd, "example.com/v1", "Widget")).Validate(value)
}

func TestFields(t *testing.T) {
	for _, test := range []struct{ schema, right, wrong string }{
		{"{type: object, properties: {a: {type: integer}}}", "{a: 1} | {a: null} | {} | null", "{a: x} | {b: 1} | 1"},
		{"{type: object}", "{}", "{a: 1}"},
		{"{type: object, x-kubernetes-preserve-unknown-fields: true, properties: {a: {type: object}}}", "{b: {c: 1}}", "{a: {c: 1}}"},
		{"{x-kubernetes-preserve-unknown-fields: true}", "1 | {a: [b]}", ""},
		{"{type: object, additionalProperties: {type: string}}", "{a: b} | {a: null}", "{a: 1}"},
		{"{type: object, required: [a, b], properties: {a: {type: string}, b: {type: string, default: x}}}", "{a: x}", "{b: x} | {a: null}"},
		{"{type: object, required: [a], properties: {a: {type: string, nullable: true, enum: [x]}}}", "{a: x} | {a: null}", "{} | {a: z}"},
		{"{x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}], pattern: '^\\d+Gi$'}", "1 | 2Gi | null", "2Xi | true"},
		{"{type: array, items: {type: string}, x-kubernetes-list-type: set}", "[a, b]", "[a, a] | [null] | [1]"},
		{"{type: number, minimum: 0, exclusiveMinimum: true, maximum: 2, exclusiveMaximum: false}", "0.5 | 2", "0 | 3"},
		{"{type: object, properties: {a: {type: string}, b: {type: string}}, oneOf: [{required: [a]}, {properties: {b: {}}, required: [b]}]}", "{a: x} | {b: x} | {a: null, b: x} | null", "{} | {a: null} | {a: x, b: x}"},
		{"{type: array, x-kubernetes-preserve-unknown-fields: true, items: {type: object, properties: {a: {type: string}}}}", "[{b: 1}]", "[{a: 1}]"},
		{"{type: string, format: byte}", "AQI= | [1, 2]", "1"},
		{"{type: object, x-kubernetes-embedded-resource: true}", "{apiVersion: v1, kind: Pod, metadata: {labels: {a: b}}}", "{spec: {}}"},
		{"{type: string, format: duration}", "1h30m", "1"},
		{"{type: string, format: date-time}", "'2024-01-02T03:04:05Z'", "today"},
		{"{type: string, pattern: '(?i)^a$'}", "A", ""},
		{"{type: object, properties: {$ref: {type: string}, required: {type: boolean}}, $ref: 'https://example.com/s'}", "{$ref: x, required: true}", "{$ref: 1}"},
	} {
		root := "{type: object, properties: {spec: " + test.schema + "}}"
		for values, valid := range map[string]bool{test.right: true, test.wrong: false} {
			for value := range strings.SplitSeq(values, " | ") {
				if err := judge(t, v1, root, "{spec: "+value+"}"); value != "" && (err == nil) != valid {
					t.Errorf("%s judges %s: %v", test.schema, value, err)
				}
			}
		}
	}
}

func TestResources(t *testing.T) {
	const root = "{type: object, properties: {metadata: {type: object, properties: {name: {type: string, maxLength: 3}}}, spec: {type: object, properties: {a: {type: integer}}}}}"
	for _, test := range []struct {
		crd, root, resource string
		valid               bool
	}{
		{v1, root, "{apiVersion: example.com/v1, kind: Widget, metadata: {name: abc, labels: {a: b}}}", true},
		{v1, root, "{metadata: {name: abcd}}", false},
		{v1, root, "{kind: widget}", false},
		{v1, root, "{sepc: {}}", false},
		{v1beta1, root, "{spec: {unknown: 1}}", true},
		{v1beta1, root, "{spec: {a: x}}", false},
		{strings.Replace(v1beta1, "spec: {", "spec: {preserveUnknownFields: false, ", 1), root, "{spec: {unknown: 1}}", false},
		{v1beta1, "null", "{anything: 1}", true},
	} {
		if err := judge(t, test.crd, test.root, test.resource); (err == nil) != test.valid {
			t.Errorf("%s judges %s: %v", test.crd, test.resource, err)
		}
	}
}

func FuzzAnySchemaCompiles(f *testing.F) {
	f.Add("{type: objekt, required: [a, a, 1], enum: [], multipleOf: 0, minLength: -1, pattern: '(', items: [1], not: 2, allOf: [3], properties: {a: 4}}")
	f.Add("{properties: {a: {enum: [1, 1.0, null], nullable: true, exclusiveMinimum: true, maxItems: 1.5, additionalProperties: x}}}")
	f.Fuzz(func(t *testing.T, root string) {
		if crd, err := manifest.FindCRD([]byte(strings.Replace(v1, "$", root, 1)), "w"); err == nil {
			compile(t, Of(crd, "example.com/v1", "Widget"))
		}
	})
}
