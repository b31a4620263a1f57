package manifest_test

import (
	"reflect"
	"strings"
	"testing"

	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/format/yamldoc"
)

const twoSchemas = `kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
spec:
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: |
          openAPIV3Schema:
            first
# a comment
        type: object
  - name: v2
    schema:
      openAPIV3Schema:
        type: string
`

func TestAReaderGivesWhatParseGives(t *testing.T) {
	var r manifest.Reader
	for name, edit := range map[string]*strings.Replacer{
		"as it is":            strings.NewReplacer(),
		"CRLF":                strings.NewReplacer("\n", "\r\n"),
		"an anchor across":    strings.NewReplacer("type: object", "type: &t object", "type: string", "type: *t"),
		"a key within a text": strings.NewReplacer("metadata:\n", "metadata:\n  note: |\n    openAPIV3Schema:\n      type: other\n"),
		"an empty schema":     strings.NewReplacer("        type: string\n", ""),
		"a broken schema":     strings.NewReplacer("type: string", "type: [string"),
		"flow style":          strings.NewReplacer("\n        type: string", " {type: string}"),
		"another kind":        strings.NewReplacer("CustomResourceDefinition", "ConfigMap"),
	} {
		data := []byte(edit.Replace(twoSchemas))
		got, gotProblems := r.Parse("file", data)
		want, wantProblems := manifest.Parse("file", data)
		if len(got) != len(want) || !reflect.DeepEqual(gotProblems, wantProblems) || len(got) > 0 && !reflect.DeepEqual(got[0].Unstructured(), want[0].Unstructured()) {
			t.Errorf("%s: got %v and %v, want %v and %v", name, got, gotProblems, want, wantProblems)
		}
		var crd manifest.Object
		if len(want) > 0 && want[0].Kind == manifest.KindCRD {
			crd = want[0]
		}
		schema, err := r.Schema(data, "widgets.example.com", "v2")
		if (err == nil) != (crd.Node != nil) || !reflect.DeepEqual(yamldoc.Value(schema), yamldoc.Value(manifest.SchemaOf(crd.Node, "v2"))) {
			t.Errorf("%s: the schema of v2 is %v, %v", name, yamldoc.Value(schema), err)
		}
	}
}

func TestAReaderParsesASchemaOnce(t *testing.T) {
	var r manifest.Reader
	first, _ := r.Schema([]byte(twoSchemas), "widgets.example.com", "v1")
	second, _ := r.Schema([]byte(strings.Replace(twoSchemas, "string", "integer", 1)), "widgets.example.com", "v1")
	if yamldoc.Get(first, "type") == nil || yamldoc.Get(first, "type") != yamldoc.Get(second, "type") {
		t.Error("the nodes of an unchanged schema are not shared")
	}
}
