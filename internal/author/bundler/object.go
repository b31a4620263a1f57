package bundler

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/model"
)

// fields is a mapping, as JSON holds it.
type fields = map[string]any

// An object is one from the input. Changes are made to its body.
type object struct {
	manifest.Object
	body fields
}

func newObject(o manifest.Object) *object { return &object{Object: o, body: o.Unstructured()} }

// id tells objects apart once they share a namespace, as those of a bundle do.
func (o *object) id() string { return o.Kind + "/" + o.Name }

func (o *object) problemf(format string, args ...any) model.Problem {
	p := model.Problemf(model.CodeInvalidManifest, o.Path, format, args...)
	p.Line, p.Message = o.Line, o.id()+" "+p.Message
	return p
}

func (o *object) warningf(format string, args ...any) model.Problem {
	return o.problemf(format, args...).AsWarning()
}

// toolAnnotations start the keys that only the input's own way of installing acts on.
var toolAnnotations = []string{"helm.sh/", "meta.helm.sh/", "kubectl.kubernetes.io/last-applied-configuration", "cert-manager.io/inject-"}

func (o *object) annotations() fields {
	kept := maps.Clone(fieldsAt(o.body, "metadata", "annotations"))
	maps.DeleteFunc(kept, func(key string, _ any) bool {
		return slices.ContainsFunc(toolAnnotations, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
	})
	return kept
}

// shipped returns o as a bundle holds it: in no namespace, and with nothing that a cluster wrote.
func (o *object) shipped() fields {
	body, metadata := maps.Clone(o.body), fields{"name": o.Name}
	for key, value := range map[string]fields{"labels": fieldsAt(o.body, "metadata", "labels"), "annotations": o.annotations()} {
		if len(value) > 0 {
			metadata[key] = value
		}
	}
	body["metadata"] = metadata
	delete(body, "status")
	return body
}

func valueAt(from fields, keys ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(from, keys...) // a misfit counts as absent
	return value
}

func fieldsAt(from fields, keys ...string) fields {
	found, _ := valueAt(from, keys...).(fields)
	return found
}

func textAt(from fields, keys ...string) string {
	text, _ := valueAt(from, keys...).(string)
	return text
}

// listAt returns the mappings in a list.
func listAt(from fields, keys ...string) (list []fields) {
	items, _ := valueAt(from, keys...).([]any)
	for _, item := range items {
		if mapping, ok := item.(fields); ok {
			list = append(list, mapping)
		}
	}
	return list
}

// removeFrom takes the mappings that match out of the list under key, and the list once it is empty.
func removeFrom(parent fields, key string, match func(fields) bool) {
	items, _ := parent[key].([]any)
	if items = slices.DeleteFunc(items, func(item any) bool { mapping, _ := item.(fields); return match(mapping) }); len(items) > 0 {
		parent[key] = items
	} else {
		delete(parent, key)
	}
}
