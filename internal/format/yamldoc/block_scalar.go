package yamldoc

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// scalar reads a scalar, or an empty mapping or list, within a parent at indent.
func (p *blockParser) scalar(indent int) (node *Node) {
	switch c := p.peek(0); {
	case c == '|', c == '>':
		return p.blockScalar(indent)
	case p.startsPlain():
		return p.plain(indent)
	case c == '"', c == '\'':
		node = p.quoted()
	case c == '{' && p.peek(1) == '}':
		node = p.empty(yaml.MappingNode, "!!map")
	case c == '[' && p.peek(1) == ']':
		node = p.empty(yaml.SequenceNode, "!!seq")
	}
	if node == nil || !p.endLine() {
		return nil
	}
	return node
}

func (p *blockParser) empty(kind yaml.Kind, tag string) *Node {
	node := p.newNode(kind, tag)
	node.Style, p.at = yaml.FlowStyle, p.at+2
	return node
}

func (p *blockParser) startsPlain() bool {
	switch c := p.peek(0); {
	case 'a' <= c && c <= 'z':
		return true
	case c == '-', c == '.':
		return !p.atDash() && (p.column > 0 || p.peek(1) != c) // "---" and "..." end a document
	default:
		return strings.IndexByte("?:,[]{}#&*!|>'\"%@`\n", c) < 0
	}
}

// plainPiece reads up to the line's end, a comment or a key's colon.
func (p *blockParser) plainPiece() []byte {
	text := p.restOfLine()
	for i := 0; i < len(text); i++ {
		if c := text[i]; c == ':' && (i+1 == len(text) || text[i+1] == ' ') {
			text = text[:i]
		} else if c == '#' && i > 0 && text[i-1] == ' ' {
			text = text[:i-1]
		}
	}
	p.at += len(text)
	return bytes.TrimRight(text, " ")
}

func (p *blockParser) plainNode(text []byte, line int) *Node {
	node := p.newNode(yaml.ScalarNode, "")
	node.Value, node.Line = string(text), line
	switch {
	case node.Value == "<<":
		node.Tag = "!!merge"
	case len(text) > len("false") && text[0] >= 'A':
		node.Tag = "!!str"
	default:
		node.Tag = node.ShortTag()
	}
	return node
}

// fold joins two lines of a scalar, which have so many empty ones between them.
func (p *blockParser) fold(empty int) {
	if empty == 0 {
		p.text = append(p.text, ' ')
	}
	p.breaks(empty)
}

func (p *blockParser) breaks(n int) {
	for range n {
		p.text = append(p.text, '\n')
	}
}

func (p *blockParser) plain(indent int) *Node {
	line := p.line
	for p.text = p.text[:0]; ; {
		p.text = append(p.text, p.plainPiece()...)
		if p.peek(0) != '\n' {
			if !p.endLine() {
				return nil
			}
			break
		}
		p.nextLine()
		empty := p.skipEmptyLines()
		if p.column <= indent || p.peek(0) == '#' {
			p.skipComments()
			break
		}
		p.fold(empty)
	}
	return p.plainNode(p.text, line)
}

func (p *blockParser) quoted() *Node {
	node, quote := p.newNode(yaml.ScalarNode, "!!str"), p.peek(0)
	if node.Style = yaml.DoubleQuotedStyle; quote == '\'' {
		node.Style = yaml.SingleQuotedStyle
	}
	p.at, p.text = p.at+1, p.text[:0]
	kept := 0 // the text before it is no trailing space
	for {
		c := p.peek(0)
		isEscape := c == '\\' && quote == '"'
		switch {
		case c == '\n', isEscape && p.peek(1) == '\n':
			p.nextLine()
			if empty := p.skipEmptyLines(); p.column <= 0 {
				return nil
			} else if isEscape {
				p.breaks(empty)
			} else {
				p.text = p.text[:kept]
				p.fold(empty)
			}
		case isEscape:
			if !p.escape() {
				return nil
			}
		case c == quote && (c == '"' || p.peek(1) != c):
			p.at, node.Value = p.at+1, string(p.text)
			return node
		case c == quote:
			p.at, p.text = p.at+2, append(p.text, c)
		default:
			if p.at, p.text = p.at+1, append(p.text, c); c == ' ' {
				continue
			}
		}
		kept = len(p.text)
	}
}

// escape reads the usual escapes, which Go has too, and that of a space.
func (p *blockParser) escape() bool {
	if p.peek(1) == ' ' {
		p.at, p.text = p.at+2, append(p.text, ' ')
		return true
	}
	text := string(p.data[p.at:min(p.at+len(`\U0010FFFF`), len(p.data))])
	r, _, rest, err := strconv.UnquoteChar(text, '"')
	if err != nil || strings.IndexByte(`"\nrtxuU`, p.peek(1)) < 0 {
		return false
	}
	p.at, p.text = p.at+len(text)-len(rest), utf8.AppendRune(p.text, r)
	return true
}

// blockScalar reads text after | or >.
func (p *blockParser) blockScalar(parentIndent int) *Node {
	node, header := p.newNode(yaml.ScalarNode, "!!str"), string(p.restOfLine())
	if node.Style = yaml.LiteralStyle; header[0] == '>' {
		node.Style = yaml.FoldedStyle
	}
	indent, chomping := 0, header[1:]
	if chomping != "" && '1' <= chomping[0] && chomping[0] <= '9' {
		indent, chomping = parentIndent+int(chomping[0]-'0'), chomping[1:]
	}
	if parentIndent < 0 || chomping != "" && chomping != "-" && chomping != "+" {
		return nil
	}
	p.nextLine()
	if indent == 0 {
		indent = max(p.leadingIndent(), parentIndent+1)
	}

	breaks, foldable := 0, false // since the last line of text
	for p.text = p.text[:0]; p.at < len(p.data); {
		start := p.at
		spaces := min(p.skipSpaces(), indent)
		p.at = start + spaces
		text := p.restOfLine()
		if len(text) > 0 && spaces < indent {
			p.at = start
			break
		}
		if len(text) > 0 {
			flush := node.Style == yaml.FoldedStyle && text[0] != ' ' && text[0] != '\t'
			if foldable && flush {
				p.fold(breaks - 1)
			} else {
				p.breaks(breaks)
			}
			if p.tabs > 0 && text[0] != '\t' { // the library may take a leading one for indentation
				p.tabs -= bytes.Count(text, []byte("\t"))
			}
			p.text, breaks, foldable = append(p.text, text...), 0, flush
		}
		if p.at += len(text); p.at < len(p.data) {
			p.at, p.line, breaks = p.at+1, p.line+1, breaks+1
		}
	}
	if chomping == "+" {
		p.breaks(breaks)
	} else if chomping == "" && len(p.text) > 0 {
		p.breaks(min(breaks, 1))
	}
	node.Value = string(p.text)
	p.skipToContent()
	return node
}

// leadingIndent returns the deepest indentation from here up to the first text.
func (p *blockParser) leadingIndent() (deepest int) {
	column := 0
	for _, c := range p.data[p.at:] {
		switch c {
		case ' ':
			column++
			deepest = max(deepest, column)
		case '\n':
			column = 0
		default:
			return deepest
		}
	}
	return deepest
}
