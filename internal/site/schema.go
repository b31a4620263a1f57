package site

import (
	"encoding/json"
	"hash/maphash"
	"slices"
	"strings"

	"example.com/hubd/internal/format/yamldoc"
)

const (
	// partSize is about how much HTML one page of a schema holds. Schemas
	// compress to a fifth or less.
	partSize = 600 << 10
	// A group of fields that is larger than this is shown once, and linked to
	// after that. Large CRDs are mostly the same pod template, over and over.
	repeatSize = 1500
	// These stop references that multiply.
	maxExpansion   = 8 << 20 // bytes
	maxReferences  = 20
	maxDefinitions = 2000
	fieldOverhead  = 60
	nodeOverhead   = 10
)

// A field is one property of a JSON or OpenAPI schema.
type field struct {
	name, kind, description string
	required                bool
	rules                   []fieldRule
	children                []*field
	parent                  *field

	size     int    // of its HTML, with that of its children
	contents uint64 // a hash of its children
	// same is an earlier field with equal children, which are then dropped here.
	same *field
	// part is the page that shows its children, if that is not the one it is on.
	part int
	// anchored is true of a field that a link leads to.
	anchored bool
}

type fieldRule struct{ label, value string }

// A schema is a tree of fields, divided into pages.
type schema struct {
	parts []*field // the root of each
	// problem says why it could not be read, if it could not.
	problem string
}

type schemaReader struct {
	document  *yamldoc.Node
	followed  []string                 // the references that led here
	targets   map[string]*yamldoc.Node // by reference
	expansion int                      // the size of all that references have led to
	seed      maphash.Seed
}

// readSchema reads node, whose references point into document.
func readSchema(node, document *yamldoc.Node) *schema {
	r := schemaReader{document: document, targets: map[string]*yamldoc.Node{}, seed: maphash.MakeSeed()}
	root := &field{}
	r.read(root, node, true)
	r.measure(root)
	root.linkRepeats(map[uint64]*field{})
	s := &schema{parts: []*field{root}}
	s.divide(root)
	return s
}

var ruleLabels = map[string]string{
	"default": "Default", "enum": "One of", "const": "Always", "pattern": "Pattern", "format": "Format",
	"minimum": "Minimum", "maximum": "Maximum", "exclusiveMinimum": "Exclusive minimum", "exclusiveMaximum": "Exclusive maximum",
	"minLength": "Minimum length", "maxLength": "Maximum length", "minItems": "Minimum items", "maxItems": "Maximum items",
	"minProperties": "Minimum fields", "maxProperties": "Maximum fields", "multipleOf": "Multiple of",
	"uniqueItems": "Unique items", "nullable": "Nullable", "x-kubernetes-preserve-unknown-fields": "Keeps unknown fields",
}

// read adds what node says to f. The items of a list or a map are not a level
// of their own: their fields become f's. typed is false for a part of allOf.
func (r *schemaReader) read(f *field, node *yamldoc.Node, typed bool) {
	var kind, prefix string
	var inner, properties, required *yamldoc.Node
	var merged []*yamldoc.Node
	for key, value := range yamldoc.Fields(node) {
		switch key.Value {
		case "type":
			kind = strings.Join(texts(value), " or ")
		case "x-kubernetes-int-or-string":
			kind = "integer or string"
		case "description":
			if f.description == "" {
				f.description = strings.TrimSpace(value.Value)
			}
		case "properties":
			properties = value
		case "required":
			required = value
		case "items":
			prefix, inner = "[]", value
		case "additionalProperties":
			if yamldoc.IsMapping(value) {
				prefix, inner = "map[string]", value
			}
		case "allOf":
			merged = yamldoc.Items(value)
		case "$ref":
			r.follow(f, value.Value, typed)
		case "x-kubernetes-validations":
			for _, rule := range yamldoc.Items(value) {
				f.rules = append(f.rules, fieldRule{"Rule", yamldoc.Text(rule, "rule")})
			}
		default:
			if label := ruleLabels[key.Value]; label != "" {
				f.rules = append(f.rules, fieldRule{label, showValue(value, key.Value == "enum")})
			}
		}
	}
	r.readProperties(f, properties, texts(required))
	for _, part := range merged {
		r.read(f, part, typed && kind == "" && f.kind == "")
	}
	switch {
	case inner != nil && properties == nil:
		f.kind += prefix
		r.read(f, inner, typed)
	case typed:
		f.kind += kind
	}
}

func (r *schemaReader) readProperties(f *field, properties *yamldoc.Node, required []string) {
	slices.Sort(required)
	for name, value := range yamldoc.Fields(properties) {
		child := &field{name: name.Value, parent: f}
		_, child.required = slices.BinarySearch(required, name.Value)
		r.read(child, value, true)
		f.children = append(f.children, child)
	}
}

// follow shows by name a reference that leads elsewhere, or back to itself.
func (r *schemaReader) follow(f *field, reference string, typed bool) {
	node, known := r.targets[reference]
	if pointer, local := strings.CutPrefix(reference, "#/"); local && !known && len(r.targets) < maxDefinitions {
		node = yamldoc.Get(r.document, strings.Split(pointer, "/")...)
		r.targets[reference] = node
	}
	if node == nil || r.expansion > maxExpansion || len(r.followed) == maxReferences || slices.Contains(r.followed, reference) {
		f.rules = append(f.rules, fieldRule{"Defined by", reference})
		return
	}
	r.followed, r.expansion = append(r.followed, reference), r.expansion+sizeOf(node)
	r.read(f, node, typed)
	r.followed = r.followed[:len(r.followed)-1]
}

func sizeOf(node *yamldoc.Node) int {
	if node.Alias != nil {
		return sizeOf(node.Alias)
	}
	size := nodeOverhead + len(node.Value)
	for _, child := range node.Content {
		size += sizeOf(child)
	}
	return size
}

// texts returns a list's entries, or a lone value.
func texts(node *yamldoc.Node) []string {
	var list []string
	for _, item := range append([]*yamldoc.Node{node}, yamldoc.Items(node)...) {
		if text := yamldoc.Text(item); text != "" {
			list = append(list, text)
		}
	}
	return list
}

func showValue(node *yamldoc.Node, list bool) string {
	if list {
		var values []string
		for _, item := range yamldoc.Items(node) {
			values = append(values, showValue(item, false))
		}
		return strings.Join(values, ", ")
	}
	if node.Value != "" {
		return node.Value
	}
	text, _ := json.Marshal(yamldoc.Value(node)) // Value returns only what JSON can hold
	return string(text)
}

// measure sets sizes and hashes, and returns the hash of f itself.
func (r *schemaReader) measure(f *field) uint64 {
	type own struct {
		name, kind, description string
		required                bool
		rules, contents         uint64
	}
	var rules uint64
	f.size = fieldOverhead + len(f.name) + len(f.kind) + len(f.description)
	for _, rule := range f.rules {
		rules, f.size = rules*31+maphash.Comparable(r.seed, rule), f.size+len(rule.label)+len(rule.value)
	}
	for _, child := range f.children {
		f.contents = f.contents*31 + r.measure(child)
		f.size += child.size
	}
	return maphash.Comparable(r.seed, own{f.name, f.kind, f.description, f.required, rules, f.contents})
}

func (f *field) childrenSize() (size int) {
	for _, child := range f.children {
		size += child.size
	}
	return size
}

func (f *field) linkRepeats(seen map[uint64]*field) {
	before := f.childrenSize()
	if before < repeatSize {
		return
	}
	if f.same = seen[f.contents]; f.same != nil {
		f.children, f.same.anchored = nil, true
	} else {
		seen[f.contents] = f
	}
	for _, child := range f.children {
		child.linkRepeats(seen)
	}
	f.size -= before - f.childrenSize()
}

// divide gives the largest fields below f pages of their own, until f fits on one.
func (s *schema) divide(f *field) {
	if f.size <= partSize {
		return
	}
	own := f.size - f.childrenSize()
	for _, child := range f.children {
		s.divide(child)
	}
	f.size = own + f.childrenSize()
	for _, child := range slices.SortedStableFunc(slices.Values(f.children), func(a, b *field) int { return b.size - a.size }) {
		if moved := child.childrenSize(); f.size > partSize && moved >= repeatSize {
			child.part, child.size, f.size = len(s.parts), child.size-moved, f.size-moved
			s.parts = append(s.parts, child)
		}
	}
}
