package yamldoc

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"example.com/hubd/internal/model"
)

// Decode fills target, a pointer, from node. A field that does not fit is left
// out, and returned as a problem in the file at path. Unknown fields are passed
// over; a field of type *Node receives the node itself.
func Decode(path string, node *Node, target any) []model.Problem {
	d := decoder{path: path}
	d.value(node, reflect.ValueOf(target).Elem())
	return d.problems
}

// DecodeStrict is Decode for the hub's own formats: unknown and repeated fields
// are problems too.
func DecodeStrict(path string, node *Node, target any) []model.Problem {
	d := decoder{path: path, strict: true}
	d.value(node, reflect.ValueOf(target).Elem())
	return d.problems
}

type decoder struct {
	path     string
	strict   bool
	trail    []step
	problems []model.Problem
}

// A step is a field's name, or else an index in a list.
type step struct {
	name  string
	index int
}

func (d *decoder) fail(node *Node, code model.Code, format string, args ...any) bool {
	var field strings.Builder
	for _, s := range d.trail {
		if s.name == "" {
			fmt.Fprintf(&field, "[%d]", s.index)
		} else {
			field.WriteString("." + s.name)
		}
	}
	subject := strings.TrimPrefix(field.String(), ".")
	if subject == "" {
		subject = "the document"
	}
	d.problems = append(d.problems, At(node, model.Problemf(code, d.path, "%s: %s", subject, fmt.Sprintf(format, args...))))
	return false
}

func (d *decoder) mismatch(node *Node, want string) bool {
	got := map[yaml.Kind]string{yaml.MappingNode: "fields", yaml.SequenceNode: "a list"}[node.Kind]
	switch {
	case got != "":
	case want == "fields":
		got = "text" // which may be a secret, written where its settings belong
	default:
		got = strconv.Quote(model.OneLine(node.Value, 40))
	}
	return d.fail(node, model.CodeInvalidField, "expected %s, found %s", want, got)
}

func (d *decoder) below(s step, node *Node, into reflect.Value) bool {
	d.trail = append(d.trail, s)
	ok := d.value(node, into)
	d.trail = d.trail[:len(d.trail)-1]
	return ok
}

// value reports whether node fitted, if only in part.
func (d *decoder) value(node *Node, into reflect.Value) bool {
	if node = resolve(node); IsNull(node) {
		return true
	}
	switch target := into.Addr().Interface().(type) {
	case **Node:
		*target = node
		return true
	case json.Unmarshaler:
		return d.throughJSON(node, target)
	case encoding.TextUnmarshaler:
		if node.Kind != yaml.ScalarNode {
			return d.mismatch(node, "text")
		}
		if err := target.UnmarshalText([]byte(node.Value)); err != nil {
			return d.fail(node, model.CodeInvalidField, "%v", err)
		}
		return true
	case *[]byte:
		return d.throughJSON(node, target)
	}
	switch into.Kind() {
	case reflect.Pointer:
		fresh := reflect.New(into.Type().Elem())
		if !d.value(node, fresh.Elem()) {
			return false
		}
		into.Set(fresh)
		return true
	case reflect.Interface:
		into.Set(reflect.ValueOf(Value(node)))
		return true
	case reflect.Struct:
		return d.object(node, into)
	case reflect.Map:
		return d.mapping(node, into)
	case reflect.Slice:
		return d.list(node, into)
	default:
		return d.scalar(node, into)
	}
}

func (d *decoder) throughJSON(node *Node, target any) bool {
	data, err := json.Marshal(Value(node))
	if err == nil {
		err = json.Unmarshal(data, target)
	}
	return err == nil || d.fail(node, model.CodeInvalidField, "%v", err)
}

func (d *decoder) scalar(node *Node, into reflect.Value) bool {
	switch into.Kind() {
	case reflect.String:
		if node.Kind != yaml.ScalarNode {
			return d.mismatch(node, "text")
		}
		into.SetString(node.Value)
	case reflect.Bool:
		truth, ok := booleans[strings.ToLower(node.Value)]
		if !ok {
			return d.mismatch(node, "true or false")
		}
		into.SetBool(truth)
	default:
		// Numbers may be quoted, and in any of YAML's notations.
		number := Node{Kind: node.Kind, Value: node.Value}
		if node.Kind != yaml.ScalarNode || number.Decode(into.Addr().Interface()) != nil {
			return d.mismatch(node, "a number")
		}
	}
	return true
}

func (d *decoder) list(node *Node, into reflect.Value) bool {
	if node.Kind != yaml.SequenceNode {
		return d.mismatch(node, "a list")
	}
	list := reflect.MakeSlice(into.Type(), len(node.Content), len(node.Content))
	kept := 0
	for i, item := range node.Content {
		// A null among strings is the empty one, as in RBAC's core API group.
		wanted := !IsNull(item) || into.Type().Elem().Kind() == reflect.String
		if wanted && d.below(step{index: i}, item, list.Index(kept)) {
			kept++
		}
	}
	into.Set(list.Slice(0, kept))
	return true
}

func (d *decoder) mapping(node *Node, into reflect.Value) bool {
	if node.Kind != yaml.MappingNode {
		return d.mismatch(node, "fields")
	}
	into.Set(reflect.MakeMapWithSize(into.Type(), len(node.Content)/2))
	for key, value := range Fields(node) {
		entry := reflect.New(into.Type().Elem()).Elem()
		if d.below(step{name: key.Value}, value, entry) {
			into.SetMapIndex(reflect.ValueOf(key.Value).Convert(into.Type().Key()), entry)
		}
	}
	return true
}

func (d *decoder) object(node *Node, into reflect.Value) bool {
	if node.Kind != yaml.MappingNode {
		return d.mismatch(node, "fields")
	}
	known := fieldsOf(into.Type())
	if d.strict {
		d.checkKeys(node, known)
	}
	for key, value := range Fields(node) {
		if index := known.find(key.Value); index != nil {
			d.below(step{name: key.Value}, value, into.FieldByIndex(index))
		}
	}
	return true
}

func (d *decoder) checkKeys(node *Node, known *fieldSet) {
	seen := map[string]int{}
	for i := 0; i < len(node.Content); i += 2 {
		key := node.Content[i]
		name := strings.ToLower(key.Value)
		d.trail = append(d.trail, step{name: key.Value})
		switch {
		case isMerge(key):
		case known.find(key.Value) == nil:
			d.fail(key, model.CodeUnknownField, "unknown field")
			d.problems[len(d.problems)-1].Fix = Suggest(key.Value, known.names)
		case seen[name] > 0:
			d.fail(key, model.CodeInvalidField, "already set on line %d", seen[name])
		}
		seen[name] = key.Line
		d.trail = d.trail[:len(d.trail)-1]
	}
}
