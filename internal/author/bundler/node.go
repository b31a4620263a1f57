package bundler

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

// People's files are edited as trees of nodes, which keep their comments, their
// order and the fields that hubd does not know.

// parseEditable returns the one mapping in data, free of aliases and repeated keys.
func parseEditable(data []byte) (*yaml.Node, error) {
	data = withLF(data) // or each comment gains a blank line
	root, err := yamldoc.ParseOne(data)
	if err != nil {
		return nil, err
	}
	if !yamldoc.IsMapping(root) {
		return nil, yamldoc.At(root, model.Problemf(model.CodeInvalidYAML, "", "expected fields, such as kind and metadata"))
	}
	// A comment that stands apart belongs to the document, which yamldoc leaves out.
	var document yaml.Node
	if yaml.Unmarshal(data, &document) == nil {
		root.HeadComment = strings.Trim(document.HeadComment+"\n"+root.HeadComment, "\n")
		root.FootComment = strings.Trim(root.FootComment+"\n"+document.FootComment, "\n")
	}
	return editable(root, root.Style == yaml.FlowStyle), nil
}

// editable copies node. Where it was JSON, the copy is in YAML's usual style.
func editable(node *yaml.Node, wasJSON bool) *yaml.Node {
	node = yamldoc.Get(node)
	edited := *node
	edited.Anchor, edited.Content = "", nil
	if node.Style == yaml.FoldedStyle { // the encoder adds line breaks to some folded text
		edited.Style = yaml.LiteralStyle
	} else if wasJSON && node.Kind != yaml.ScalarNode {
		edited.Style = 0
	}
	for _, item := range yamldoc.Items(node) {
		edited.Content = append(edited.Content, editable(item, wasJSON))
	}
	places := map[string]int{}
	for key, value := range yamldoc.Fields(node) {
		if i, repeated := places[key.Value]; repeated {
			edited.Content[i] = editable(value, wasJSON)
			continue
		}
		places[key.Value] = len(edited.Content) + 1
		edited.Content = append(edited.Content, editable(key, wasJSON), editable(value, wasJSON))
	}
	return &edited
}

func encode(value any) []byte {
	if root, ok := value.(*yaml.Node); ok {
		bare := *root
		bare.HeadComment, bare.FootComment = "", ""
		value = &yaml.Node{Kind: yaml.DocumentNode, HeadComment: root.HeadComment, FootComment: root.FootComment, Content: []*yaml.Node{&bare}}
	}
	text, err := yamldoc.Write(value)
	if err != nil {
		panic(fmt.Sprintf("bundler: what was read as YAML is written to memory: %v", err))
	}
	return text
}

func nodeOf(value any) *yaml.Node {
	if node, ok := value.(*yaml.Node); ok {
		return node
	}
	var node yaml.Node
	if err := node.Encode(value); err != nil {
		panic(fmt.Sprintf("bundler: a %T is YAML: %v", value, err))
	}
	return &node
}

func newMapping() *yaml.Node { return &yaml.Node{Kind: yaml.MappingNode} }

func listOf(items []*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Content: items}
}

func same(a, b *yaml.Node) bool { return reflect.DeepEqual(yamldoc.Value(a), yamldoc.Value(b)) }

// isEmpty is also true of a placeholder, such as a list of one icon with no data.
func isEmpty(node *yaml.Node) bool {
	if yamldoc.IsNull(node) || node.Kind == yaml.ScalarNode {
		return yamldoc.IsNull(node) || strings.TrimSpace(node.Value) == "" || node.Value == "[]"
	}
	for _, value := range yamldoc.Fields(node) {
		if !isEmpty(value) {
			return false
		}
	}
	return !slices.ContainsFunc(yamldoc.Items(node), func(item *yaml.Node) bool { return !isEmpty(item) })
}

// set puts value below keys. A value that is already there keeps its spelling.
func set(root *yaml.Node, value any, keys ...string) {
	parent, last := root, keys[len(keys)-1]
	for _, key := range keys[:len(keys)-1] {
		if !yamldoc.IsMapping(yamldoc.Get(parent, key)) {
			set(parent, newMapping(), key)
		}
		parent = yamldoc.Get(parent, key)
	}
	if len(parent.Content) == 0 {
		parent.Style = 0 // it was written {}
	}
	switch old, node := yamldoc.Get(parent, last), nodeOf(value); {
	case old == nil:
		parent.Content = append(parent.Content, nodeOf(last), node)
	case !same(old, node):
		head, line, foot := old.HeadComment, old.LineComment, old.FootComment
		if *old = *node; old.Kind == yaml.ScalarNode {
			old.HeadComment, old.LineComment, old.FootComment = head, line, foot
		}
	}
}

// fill is set, only where nothing is written and value is something.
func fill(root *yaml.Node, value any, keys ...string) {
	if node := nodeOf(value); isEmpty(yamldoc.Get(root, keys...)) && !isEmpty(node) {
		set(root, node, keys...)
	}
}

// replace is set, or remove if value is empty.
func replace(root *yaml.Node, value any, keys ...string) {
	if node := nodeOf(value); isEmpty(node) {
		remove(root, keys...)
	} else {
		set(root, node, keys...)
	}
}

func remove(root *yaml.Node, keys ...string) {
	if old := yamldoc.Get(root, keys...); old != nil {
		parent := yamldoc.Get(root, keys[:len(keys)-1]...)
		i := slices.Index(parent.Content, old)
		parent.Content = slices.Delete(parent.Content, i-1, i+1)
	}
}
