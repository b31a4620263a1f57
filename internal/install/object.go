package install

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"example.com/hubd/internal/format/yamldoc"
)

// An object is a YAML mapping, most often a Kubernetes object.
type object = map[string]any

// newObject leaves out the namespace if it is empty.
func newObject(apiVersion, kind, namespace, name string, spec object) object {
	metadata := object{"name": name}
	if namespace != "" {
		metadata["namespace"] = namespace
	}
	o := object{"apiVersion": apiVersion, "kind": kind, "metadata": metadata}
	if spec != nil {
		o["spec"] = spec
	}
	return o
}

// toYAML writes objects as a stream of documents.
func toYAML(objects ...object) string {
	text, err := yamldoc.Write(listNode(objects).Content...)
	if err != nil {
		panic(fmt.Sprintf("install: valid nodes, written to memory: %v", err))
	}
	return escapeInvisible(string(text))
}

// escapeInvisible escapes what the encoder leaves, such as marks that reverse
// the direction of text. textNode has put all of it between double quotes.
func escapeInvisible(document string) string {
	var out strings.Builder
	for {
		i := strings.IndexFunc(document, isInvisible)
		if i < 0 {
			return out.String() + document
		}
		r, size := utf8.DecodeRuneInString(document[i:])
		fmt.Fprintf(&out, `%s\U%08X`, document[:i], r)
		document = document[i+size:]
	}
}

func isInvisible(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }

// nodeOf takes what JSON can hold, and lists of strings or objects.
func nodeOf(value any) *yaml.Node {
	switch value := value.(type) {
	case object:
		node := &yaml.Node{Kind: yaml.MappingNode}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			node.Content = append(node.Content, textNode(key), nodeOf(value[key]))
		}
		return node
	case []any:
		return listNode(value)
	case []string:
		return listNode(value)
	case []object:
		return listNode(value)
	case string:
		return textNode(value)
	case nil:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(value)} // a number or a boolean
}

func listNode[T any](items []T) *yaml.Node {
	node := &yaml.Node{Kind: yaml.SequenceNode}
	for _, item := range items {
		node.Content = append(node.Content, nodeOf(item))
	}
	return node
}

// textNode quotes, beyond what the encoder would, text that YAML 1.1 (which
// kubectl and Helm read) may take for something else, and text with characters
// that a terminal would act on.
func textNode(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.ToValidUTF8(text, "\uFFFD")}
	startsWithLetter := strings.IndexFunc(text, unicode.IsLetter) == 0
	isWord := slices.ContainsFunc(yaml11Words, func(word string) bool { return strings.EqualFold(word, text) })
	if !startsWithLetter || isWord || strings.ContainsFunc(text, isInvisible) {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

var yaml11Words = []string{"y", "n", "yes", "no", "on", "off"}
