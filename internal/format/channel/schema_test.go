package channel

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"example.com/hubd/internal/format/yamldoc"
)

func compile(t *testing.T) *jsonschema.Schema {
	t.Helper()
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(Schema))
	compiler := jsonschema.NewCompiler()
	if err == nil {
		err = compiler.AddResource("hubd.json", document)
	}
	if err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile("hubd.json")
}

func TestSchemaJudgesAsTheParserDoes(t *testing.T) {
	schema := compile(t)
	validate := func(text string) error {
		node, _ := yamldoc.ParseOne([]byte(text))
		return schema.Validate(yamldoc.Value(node))
	}
	for _, text := range []string{oneRelease, everything, header + manifest} {
		if err := validate(text); err != nil {
			t.Errorf("%s\n%v", text, err)
		}
	}
	for _, m := range mistakes {
		if accepted := validate(m.text) == nil; accepted != m.beyondSchema {
			t.Errorf("%s\naccepted is %t", m.text, accepted)
		}
	}
}

func TestSchemaHasTheParsersFields(t *testing.T) {
	var compare func(place string, of reflect.Type, schema *jsonschema.Schema)
	compare = func(place string, of reflect.Type, schema *jsonschema.Schema) {
		switch {
		case schema.Ref != nil:
			compare(place, of, schema.Ref)
		case of == reflect.TypeFor[json.RawMessage]():
		case of.Kind() == reflect.Pointer:
			compare(place, of.Elem(), schema)
		case of.Kind() == reflect.Slice:
			compare(place+"[]", of.Elem(), schema.Items.(*jsonschema.Schema))
		case of.Kind() == reflect.Struct:
			var names []string
			for field := range of.Fields() {
				name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
				if name != "-" {
					names = append(names, name)
				}
				if property := schema.Properties[name]; property != nil {
					compare(place+"."+name, field.Type, property)
				}
			}
			slices.Sort(names)
			if diff := cmp.Diff(names, slices.Sorted(maps.Keys(schema.Properties))); diff != "" || schema.AdditionalProperties != false {
				t.Errorf("%s: additionalProperties is %v; (-parser +schema):\n%s", place, schema.AdditionalProperties, diff)
			}
		}
	}
	compare(FileName, reflect.TypeFor[File](), compile(t))
}
