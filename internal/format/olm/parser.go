package olm

import (
	"bytes"
	"crypto/rand"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

const (
	// minBlock is the size below which a block is parsed sooner than looked up.
	minBlock = 200
	// A parser forgets all it has once that takes about maxRemembered bytes.
	maxRemembered = 16 << 20
	bytesPerLine  = 300
)

// recurring holds the keys whose values are most of a CSV, and seldom change
// from one version to the next.
var recurring = map[string]bool{
	"alm-examples": true, "description": true, "base64data": true, "rules": true, "webhookdefinitions": true,
	"specDescriptors": true, "statusDescriptors": true, "resources": true, "required": true,
	"env": true, "affinity": true, "volumes": true, "installModes": true, "links": true,
}

// placeholder starts what stands in for a block. No document can guess it.
var placeholder = "block" + rand.Text()

// A Parser parses the manifests of many bundles. Most of a CSV's text is that of
// the version before, so it parses each large block once, and shares the nodes.
// Those have no line. The zero value is ready, and safe for concurrent use.
type Parser struct {
	mu     sync.Mutex
	blocks map[string]func() *yamldoc.Node
	size   int
}

// Skim gives what [manifest.Skim] gives. Its objects must not be changed.
func (p *Parser) Skim(path string, data []byte) ([]manifest.Object, []model.Problem) {
	return p.Before(manifest.Skim)(path, data)
}

// Before returns a parser that takes files with only a CSV itself, and leaves the others to next.
func (p *Parser) Before(next manifest.ParseFunc) manifest.ParseFunc {
	return func(path string, data []byte) ([]manifest.Object, []model.Problem) {
		if bytes.Contains(data, []byte("kind: "+KindCSV)) {
			outline, blocks := cutBlocks(data)
			objects, problems := manifest.Parse(path, outline)
			var linesCut int
			// A key may only have seemed one, as within a text. Then no node holds its placeholder.
			if len(problems) == 0 && len(objects) == 1 && objects[0].Kind == KindCSV && p.graft(objects[0].Node, blocks, &linesCut) == len(blocks) {
				return objects, nil
			}
		}
		return next(path, data)
	}
}

// A block is a field's text, from the start of its key's line.
type block struct {
	text   []byte
	column int // the key's
}

// cutBlocks returns data with a placeholder for each block.
func cutBlocks(data []byte) (outline []byte, blocks map[string]block) {
	blocks = map[string]block{}
	for len(data) > 0 {
		line := firstLine(data)
		field := bytes.TrimLeft(line, " -")
		key, _, _ := bytes.Cut(field, []byte(":"))
		b := block{text: line, column: len(line) - len(field)}
		if recurring[string(key)] {
			b.text = data[:len(line)+blockLength(data[len(line):], b.column)]
		}
		if data = data[len(b.text):]; len(b.text) < minBlock || !recurring[string(key)] {
			outline = append(outline, b.text...)
			continue
		}
		name := placeholder + strconv.Itoa(len(blocks))
		blocks[name] = b
		outline = append(outline, line[:b.column+len(key)]...)
		outline = append(outline, ": "+name+"\n"...)
	}
	return outline, blocks
}

func firstLine(text []byte) []byte {
	if end := bytes.IndexByte(text, '\n'); end >= 0 {
		return text[:end+1]
	}
	return text
}

// blockLength returns how much of text continues the value of a key at column.
func blockLength(text []byte, column int) (length int) {
	for length < len(text) {
		line := firstLine(text[length:])
		content := bytes.TrimLeft(line, " ")
		indent := len(line) - len(content)
		continues := indent > column || len(content) == 0 || strings.IndexByte("#\r\n", content[0]) >= 0 ||
			indent == column && content[0] == '-'
		if !continues {
			break
		}
		length += len(line)
	}
	return length
}

// graft puts the blocks below node in their places, and counts them. It gives
// the other nodes the lines that they had before the cuts.
func (p *Parser) graft(node *yamldoc.Node, blocks map[string]block, linesCut *int) (grafted int) {
	for i, child := range node.Content {
		b, ok := blocks[child.Value]
		child.Line += *linesCut
		switch {
		case !ok:
			grafted += p.graft(child, blocks, linesCut)
		case node.Style&yaml.FlowStyle == 0:
			if value := p.parse(b); value != nil {
				node.Content[i] = value
				*linesCut += bytes.Count(b.text, []byte("\n")) - 1
				grafted++
			}
		}
	}
	return grafted
}

// parse returns the value of a block, or nil if it cannot stand alone.
func (p *Parser) parse(b block) *yamldoc.Node {
	p.mu.Lock()
	value, ok := p.blocks[string(b.text)]
	if !ok {
		if p.blocks == nil || p.size > maxRemembered {
			p.blocks, p.size = map[string]func() *yamldoc.Node{}, 0
		}
		text, column := string(b.text), b.column
		value = sync.OnceValue(func() *yamldoc.Node {
			field, err := yamldoc.ParseOne([]byte(strings.Repeat(" ", column) + text[column:]))
			if err != nil || !yamldoc.IsMapping(field) || len(field.Content) != 2 || !detach(field) {
				return nil
			}
			return field.Content[1]
		})
		p.blocks[text] = value
		p.size += 2*len(text) + bytesPerLine*strings.Count(text, "\n")
	}
	p.mu.Unlock()
	return value()
}

// detach clears the lines below node. It fails at an anchor, which the rest of
// the document could refer to.
func detach(node *yamldoc.Node) bool {
	node.Line = 0
	return node.Anchor == "" && !slices.ContainsFunc(node.Content, func(child *yamldoc.Node) bool { return !detach(child) })
}
