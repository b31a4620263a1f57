package yamldoc

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// maxKey is below the length at which the library no longer takes text for a key.
const maxKey = 1000

// parseBlock returns the nodes of data if that is one document in the style that
// generators write, and else nil: mappings and lists by indentation, and scalars.
// Nearly all of a hub's YAML is such, and this reads it several times faster
// than the library, which is left all the rest and every error. The nodes have
// no comments or columns.
func parseBlock(data []byte) *Node {
	if !plainText(data) {
		return nil
	}
	p := blockParser{data: data, line: 1, tabs: bytes.Count(data, []byte("\t"))}
	if p.skipToContent(); p.column == 0 && string(bytes.TrimRight(p.restOfLine(), " ")) == "---" {
		p.nextLine()
		p.skipToContent()
	}
	root := p.value(-1, 1)
	if root == nil || root.Kind == yaml.ScalarNode || p.column >= 0 || p.tabs > 0 {
		return nil
	}
	return root
}

// plainText is false of text with control characters, or line ends other than \n.
func plainText(data []byte) bool {
	for i := 0; i < len(data); i++ {
		if c := data[i]; c-' ' <= '~'-' ' || c == '\n' || c == '\t' {
			continue
		}
		r, size := utf8.DecodeRune(data[i:])
		if size == 1 || r < 0xa0 || r == 0x2028 || r == 0x2029 || r == 0xfeff || r == 0xfffe || r == 0xffff {
			return false
		}
		i += size - 1
	}
	return true
}

// A blockParser's methods return nil where they give up. After a value, the
// parser is at the content of a later line.
type blockParser struct {
	data   []byte
	at     int
	line   int
	column int // of the content at which a node starts; -1 at the end
	tabs   int // those not yet found in a block scalar, the only place for one

	spare   []Node
	entries []*Node // of the open mappings and lists
	text    []byte  // the scalar being put together
}

func (p *blockParser) newNode(kind yaml.Kind, tag string) *Node {
	if len(p.spare) == 0 {
		p.spare = make([]Node, min(1+(len(p.data)-p.at)/16, 100))
	}
	node := &p.spare[0]
	p.spare, node.Kind, node.Tag, node.Line = p.spare[1:], kind, tag, p.line
	return node
}

// peek returns the byte at an offset, where the end of the data counts as that of a line.
func (p *blockParser) peek(offset int) byte {
	if p.at+offset < len(p.data) {
		return p.data[p.at+offset]
	}
	return '\n'
}

func isBlank(c byte) bool { return c == ' ' || c == '\n' }

func (p *blockParser) atDash() bool { return p.peek(0) == '-' && isBlank(p.peek(1)) }

func (p *blockParser) restOfLine() []byte {
	if end := bytes.IndexByte(p.data[p.at:], '\n'); end >= 0 {
		return p.data[p.at : p.at+end]
	}
	return p.data[p.at:]
}

func (p *blockParser) nextLine() {
	p.at, p.line = min(p.at+len(p.restOfLine())+1, len(p.data)), p.line+1
}

func (p *blockParser) skipSpaces() int {
	data, start := p.data, p.at
	end := start
	for end+8 <= len(data) && string(data[end:end+8]) == "        " { // schemas are half indentation
		end += 8
	}
	for end < len(data) && data[end] == ' ' {
		end++
	}
	p.at = end
	return end - start
}

// skipEmptyLines goes from the start of a line to the next text, and counts the lines passed.
func (p *blockParser) skipEmptyLines() (lines int) {
	for p.column = p.skipSpaces(); p.peek(0) == '\n'; p.column = p.skipSpaces() {
		if p.at == len(p.data) {
			p.column = -1
			break
		}
		p.at, p.line, lines = p.at+1, p.line+1, lines+1
	}
	return lines
}

func (p *blockParser) skipComments() {
	for p.peek(0) == '#' {
		p.nextLine()
		p.skipEmptyLines()
	}
}

func (p *blockParser) skipToContent() {
	p.skipEmptyLines()
	p.skipComments()
}

// endLine moves to the next content, if this line has no more.
func (p *blockParser) endLine() bool {
	if spaces := p.skipSpaces(); p.peek(0) != '\n' && (spaces == 0 || p.peek(0) != '#') {
		return false
	}
	p.nextLine()
	p.skipToContent()
	return true
}

// value reads what starts a line, or follows a dash, within a parent at indent.
func (p *blockParser) value(indent, depth int) *Node {
	if depth >= MaxDepth {
		return nil
	}
	if p.atDash() {
		return p.list(depth)
	}
	if key := p.key(); key != nil {
		return p.mapping(key, depth)
	}
	return p.scalar(indent)
}

func (p *blockParser) list(depth int) *Node {
	node, indent, first := p.newNode(yaml.SequenceNode, "!!seq"), p.column, len(p.entries)
	for p.column == indent && p.atDash() {
		var item *Node
		dash, line := p.at, p.line
		if p.at++; !p.endLine() {
			p.column += p.at - dash
			item = p.value(indent, depth+1)
		} else if p.column > indent {
			item = p.value(indent, depth+1)
		} else {
			item = p.null(line)
		}
		if item == nil || p.column > indent {
			return nil
		}
		p.entries = append(p.entries, item)
	}
	return p.close(node, first)
}

func (p *blockParser) mapping(key *Node, depth int) *Node {
	node, indent, first := p.newNode(yaml.MappingNode, "!!map"), p.column, len(p.entries)
	for ; key != nil; key = p.key() {
		var value *Node
		switch {
		case !p.endLine():
			value = p.scalar(indent)
		case p.column > indent, p.column == indent && p.atDash():
			value = p.value(indent, depth+1)
		default:
			value = p.null(key.Line)
		}
		if value == nil || p.column > indent {
			return nil
		}
		if p.entries = append(p.entries, key, value); p.column < indent {
			return p.close(node, first)
		}
	}
	return nil
}

func (p *blockParser) close(node *Node, first int) *Node {
	node.Content, p.entries = slices.Clone(p.entries[first:]), p.entries[:first]
	return node
}

func (p *blockParser) null(line int) *Node {
	node := p.newNode(yaml.ScalarNode, "!!null")
	node.Line = line
	return node
}

// key reads a key and its colon. Where there is none, the parser stays put.
func (p *blockParser) key() *Node {
	start, line, column := p.at, p.line, p.column
	var key *Node
	if c := p.peek(0); c == '"' || c == '\'' {
		key = p.quoted()
	} else if p.startsPlain() {
		if text := p.plainPiece(); p.peek(0) == ':' {
			key = p.plainNode(text, line)
		}
	}
	if key == nil || p.line != line || p.at-start > maxKey || p.peek(0) != ':' || !isBlank(p.peek(1)) {
		p.at, p.line, p.column = start, line, column
		return nil
	}
	p.at++
	return key
}
