package yamldoc

import (
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

func resolve(node *Node) *Node {
	if node != nil && node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// IsNull reports whether node is absent or null.
func IsNull(node *Node) bool {
	node = resolve(node)
	return node == nil || node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null"
}

// IsMapping reports whether node holds fields.
func IsMapping(node *Node) bool {
	node = resolve(node)
	return node != nil && node.Kind == yaml.MappingNode
}

// Fields yields the keys and values of a mapping, and nothing for any other
// node. Merged fields come first, so that the last of a repeated key wins.
func Fields(node *Node) iter.Seq2[*Node, *Node] {
	return func(yield func(key, value *Node) bool) { fields(node, yield) }
}

func fields(node *Node, yield func(key, value *Node) bool) bool {
	if !IsMapping(node) {
		return true
	}
	pairs := resolve(node).Content
	for i := 0; i+1 < len(pairs); i += 2 {
		if !isMerge(pairs[i]) {
			continue
		}
		for _, merged := range slices.Backward(append([]*Node{pairs[i+1]}, Items(pairs[i+1])...)) {
			if !fields(merged, yield) {
				return false
			}
		}
	}
	for i := 0; i+1 < len(pairs); i += 2 {
		if !isMerge(pairs[i]) && !yield(resolve(pairs[i]), resolve(pairs[i+1])) {
			return false
		}
	}
	return true
}

func isMerge(key *Node) bool { return key.Value == "<<" && key.ShortTag() == "!!merge" }

// Items returns the entries of a list, and nothing for any other node.
func Items(node *Node) []*Node {
	if node = resolve(node); node == nil || node.Kind != yaml.SequenceNode {
		return nil
	}
	return node.Content
}

// Get follows keys down from node, and returns nil if one is missing. As in
// Decode, the exact spelling of a key wins, but letter case does not matter.
func Get(node *Node, keys ...string) *Node {
	for _, name := range keys {
		var exact, folded *Node
		for key, value := range Fields(node) {
			if key.Value == name {
				exact = value
			} else if strings.EqualFold(key.Value, name) {
				folded = value
			}
		}
		if node = exact; node == nil {
			node = folded
		}
	}
	return resolve(node)
}

// Text returns the scalar below keys as it was written, or "".
func Text(node *Node, keys ...string) string {
	if node = Get(node, keys...); IsNull(node) || node.Kind != yaml.ScalarNode {
		return ""
	}
	return node.Value
}

// booleans is YAML 1.1's set, which Kubernetes' tools read.
var booleans = map[string]bool{
	"true": true, "yes": true, "y": true, "on": true,
	"false": false, "no": false, "n": false, "off": false,
}

// Value returns node as the maps, lists and scalars that kubectl or Helm would
// send as JSON. Whole numbers are int64.
func Value(node *Node) any {
	switch node = resolve(node); {
	case IsNull(node):
		return nil
	case node.Kind == yaml.MappingNode:
		object := make(map[string]any, len(node.Content)/2)
		for key, value := range Fields(node) {
			object[key.Value] = Value(value)
		}
		return object
	case node.Kind == yaml.SequenceNode:
		list := make([]any, len(node.Content))
		for i, item := range node.Content {
			list[i] = Value(item)
		}
		return list
	}
	return scalar(node)
}

func scalar(node *Node) any {
	switch node.ShortTag() {
	case "!!int":
		if whole := int64(0); node.Decode(&whole) == nil {
			return whole
		}
		fallthrough
	case "!!float":
		// JSON has no infinities, which the subtraction turns into NaN.
		if number := 0.0; node.Decode(&number) == nil && number-number == 0 {
			return number
		}
	}
	if node.Style == 0 && len(node.Value) <= len("false") {
		if truth, ok := booleans[strings.ToLower(node.Value)]; ok {
			return truth
		}
	}
	return node.Value
}
