package manifest

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

const crd = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: |
          openAPIV3Schema:

          served: false
# a comment at the margin
        type: object
    served: true
  - name: v2
    served: true
  group: example.com
`

func names(objects []Object) (list []string) {
	for _, o := range objects {
		list = append(list, fmt.Sprintf("%s/%s@%d", o.Kind, o.Name, o.Line))
	}
	return list
}

func TestABrokenDocumentHidesNoOther(t *testing.T) {
	const text = "kind: A\n---\nkind: B\n  bad: [\n--- # next\nkind: List\nitems:\n- {kind: C, metadata: {name: c}}\n---\nnote: no kind\n---\nkind: D\n---x: y\n"
	objects, problems := Parse("all.yaml", []byte(text))
	if diff := cmp.Diff([]string{"A/@1", "C/c@8", "D/@12"}, names(objects)); diff != "" {
		t.Error(diff)
	}
	if len(problems) != 1 || problems[0].Place() != "all.yaml:4" {
		t.Errorf("problems: %v", problems)
	}
}

func TestSkimDropsOnlySchemas(t *testing.T) {
	for name, text := range map[string]string{"LF": crd, "CRLF": strings.ReplaceAll(crd, "\n", "\r\n")} {
		objects, problems := Skim("", []byte(text))
		if len(objects) != 1 || problems != nil {
			t.Fatalf("%s: %v, %v", name, objects, problems)
		}
		want := map[string]any{"group": "example.com", "versions": []any{
			map[string]any{"name": "v1", "served": true, "schema": map[string]any{"openAPIV3Schema": nil}},
			map[string]any{"name": "v2", "served": true},
		}}
		if diff := cmp.Diff(want, objects[0].Unstructured()["spec"]); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestSkimKeepsWhatItCannotCut(t *testing.T) {
	anchored := strings.NewReplacer("type: object", "type: &group example.com", "group: example.com", "group: *group").Replace(crd)
	if objects, _ := Skim("", []byte(anchored)); len(objects) != 1 || yamldoc.Text(objects[0].Node, "spec", "group") != "example.com" {
		t.Errorf("an anchor within a schema was lost: %v", objects)
	}
	objects, _ := Skim("", []byte("kind: ConfigMap\ndata:\n  openAPIV3Schema:\n    kept\n"))
	if got := yamldoc.Text(objects[0].Node, "data", "openAPIV3Schema"); got != "kept" {
		t.Errorf("a ConfigMap lost its data: %q", got)
	}
}

func TestFindCRD(t *testing.T) {
	file := []byte("kind: ConfigMap\nmetadata: {name: widgets.example.com}\n---\n" + crd)
	found, err := FindCRD(file, "widgets.example.com")
	if err != nil || found.Kind != KindCRD || found.Line != 4 {
		t.Errorf("got %+v, %v", found, err)
	}
	if _, err := FindCRD(file, "gadgets.example.com"); !errors.Is(err, model.ErrNotFound) {
		t.Errorf("a missing CRD gave %v", err)
	}
}

func FuzzSkim(f *testing.F) {
	f.Add([]byte(crd + "---\n" + crd))
	f.Fuzz(func(t *testing.T, data []byte) {
		whole, problems := Parse("", data)
		if skimmed, _ := Skim("", data); problems == nil && len(skimmed) != len(whole) {
			t.Errorf("Skim found %v, Parse %v", names(skimmed), names(whole))
		}
	})
}
