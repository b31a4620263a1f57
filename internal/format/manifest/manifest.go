// Package manifest reads Kubernetes objects from YAML and JSON files.
package manifest

import (
	"bytes"
	"iter"
	"strings"

	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

// KindCRD is the kind of a custom resource definition.
const KindCRD = "CustomResourceDefinition"

// An Object is one Kubernetes object in a file.
type Object struct {
	APIVersion, Kind string
	Name, Namespace  string
	Node             *yamldoc.Node
	// Path and Line say where the object starts. Lines in Node count from the
	// start of its document; Decode corrects for that.
	Path string
	Line int
	// File is for the caller to set, once the file is stored.
	File model.Digest

	offset int
}

// Group returns the API group, which is empty for the core one.
func (o Object) Group() string {
	group, _, found := strings.Cut(o.APIVersion, "/")
	if !found {
		return ""
	}
	return group
}

// Decode fills target from the part of o below keys, as [yamldoc.Decode] does.
func (o Object) Decode(target any, keys ...string) []model.Problem {
	problems := yamldoc.Decode(o.Path, yamldoc.Get(o.Node, keys...), target)
	for i := range problems {
		problems[i].Line += o.offset
	}
	return problems
}

// Unstructured returns o as kubectl would send it.
func (o Object) Unstructured() map[string]any {
	object, _ := yamldoc.Value(o.Node).(map[string]any) // an Object is always a mapping
	return object
}

// Parse returns the objects in a file, with lists flattened. Documents without
// a kind are passed over; one that is broken is a problem, and hides no other.
func Parse(path string, data []byte) ([]Object, []model.Problem) {
	return parse(path, data, (*yamldoc.Budget).Parse)
}

// Skim is Parse without the schemas of CRDs, and many times faster for them.
func Skim(path string, data []byte) ([]Object, []model.Problem) {
	return parse(path, data, skim)
}

// FindCRD returns the named CRD from a file, schemas and all.
func FindCRD(data []byte, name string) (Object, error) { return new(Reader).CRD(data, name, "") }

type reader func(document []byte) ([]*yamldoc.Node, error)

func parse(path string, data []byte, read func(*yamldoc.Budget, []byte) ([]*yamldoc.Node, error)) (objects []Object, problems []model.Problem) {
	budget, err := yamldoc.NewBudget(data)
	if err != nil {
		return nil, []model.Problem{model.AsProblem(err, model.CodeTooLarge, path)}
	}
	within := func(document []byte) ([]*yamldoc.Node, error) { return read(budget, document) }
	for offset, document := range documents(data) {
		found, faults := parseDocument(path, document, offset, within)
		if objects, problems = append(objects, found...), append(problems, faults...); budget.Spent() {
			break
		}
	}
	return objects, problems
}

func parseDocument(path string, document []byte, offset int, read reader) (objects []Object, problems []model.Problem) {
	nodes, err := read(document)
	if err != nil {
		p := model.AsProblem(err, model.CodeInvalidYAML, path)
		p.Line = max(p.Line, 1) + offset
		problems = append(problems, p)
	}
	for _, node := range nodes {
		objects = appendObjects(objects, node, path, offset)
	}
	return objects, problems
}

func appendObjects(objects []Object, node *yamldoc.Node, path string, offset int) []Object {
	kind := yamldoc.Text(node, "kind")
	if items := yamldoc.Get(node, "items"); items != nil && strings.HasSuffix(kind, "List") {
		for _, item := range yamldoc.Items(items) {
			objects = appendObjects(objects, item, path, offset)
		}
		return objects
	}
	if kind == "" {
		return objects
	}
	return append(objects, Object{
		APIVersion: yamldoc.Text(node, "apiVersion"),
		Kind:       kind,
		Name:       yamldoc.Text(node, "metadata", "name"),
		Namespace:  yamldoc.Text(node, "metadata", "namespace"),
		Node:       node,
		Path:       path,
		Line:       node.Line + offset,
		offset:     offset,
	})
}

// documents cuts data before each "---" line, which YAML allows nowhere but
// between documents. It yields each part with the number of lines before it.
func documents(data []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		const marker = "\n---"
		lines, from := 0, 0
		for {
			i := bytes.Index(data[from:], []byte(marker))
			if i < 0 {
				yield(lines, data)
				return
			}
			cut := from + i + 1
			from += i + len(marker)
			if from < len(data) && !strings.ContainsRune(" \t\r\n", rune(data[from])) {
				continue
			}
			if !yield(lines, data[:cut]) {
				return
			}
			lines += bytes.Count(data[:cut], []byte("\n"))
			data, from = data[cut:], 0
		}
	}
}
