package yamldoc

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"

	"go.yaml.in/yaml/v3"
)

// parseJSON returns the documents of data if that is a stream of JSON objects
// or arrays of at most MaxDepth levels, and else nil. It is several times faster
// than the YAML parser, which also lacks streams and two of JSON's escapes.
func parseJSON(data []byte) (documents []*Node) {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if start := bytes.TrimSpace(data); len(start) == 0 || start[0] != '{' && start[0] != '[' {
		return nil
	}
	p := jsonParser{Decoder: jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true)), data: data, line: 1}
	for p.PeekKind() == '{' || p.PeekKind() == '[' {
		root, err := p.node()
		if err != nil {
			return nil
		}
		documents = append(documents, root)
	}
	if _, end := p.ReadToken(); !errors.Is(end, io.EOF) {
		return nil
	}
	return documents
}

type jsonParser struct {
	*jsontext.Decoder
	data []byte
	// line is that of the byte at counted.
	line    int
	counted int64
}

var errTooDeep = errors.New("too deep")

func (p *jsonParser) node() (*Node, error) {
	if p.StackDepth() >= MaxDepth {
		return nil, errTooDeep
	}
	token, err := p.ReadToken()
	if err != nil {
		return nil, err
	}
	p.line += bytes.Count(p.data[p.counted:p.InputOffset()], []byte("\n")) // no token spans lines
	p.counted = p.InputOffset()
	node := &Node{Kind: yaml.ScalarNode, Line: p.line}
	switch token.Kind() {
	case '{':
		node.Kind, node.Tag, node.Style = yaml.MappingNode, "!!map", yaml.FlowStyle
		return node, p.content(node, '}')
	case '[':
		node.Kind, node.Tag, node.Style = yaml.SequenceNode, "!!seq", yaml.FlowStyle
		return node, p.content(node, ']')
	case '"':
		node.Value, node.Tag, node.Style = token.String(), "!!str", yaml.DoubleQuotedStyle
	default:
		node.Value = token.String() // a number stays as it was written
		node.Tag = node.ShortTag()
	}
	return node, nil
}

func (p *jsonParser) content(parent *Node, end jsontext.Kind) error {
	for p.PeekKind() != end {
		child, err := p.node()
		if err != nil {
			return err
		}
		parent.Content = append(parent.Content, child)
	}
	_, err := p.ReadToken()
	return err
}
