package manifest

import (
	"bytes"
	"sync"

	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

// readerMemory is about how much text of schemas a [Reader] remembers, twice over.
const readerMemory = 12 << 20

// A ParseFunc is [Parse], or the same method of a [Reader].
type ParseFunc func(path string, data []byte) ([]Object, []model.Problem)

// A Reader parses less than [Parse] does, for the same result: it
// remembers recent schemas by their text, since one seldom changes between
// releases. Their nodes are shared, so must not be changed, and their lines
// count from the schema's start. The zero value is ready, and safe for concurrent use.
type Reader struct {
	mu            sync.Mutex
	recent, older map[string]func() *yamldoc.Node
	size          int // of recent's keys
}

// Parse is as [Parse].
func (r *Reader) Parse(path string, data []byte) ([]Object, []model.Problem) {
	return parse(path, data, func(budget *yamldoc.Budget, document []byte) ([]*yamldoc.Node, error) {
		return r.read(budget, document, "")
	})
}

// Schema returns the schema of one API version of a CRD in a file, or nil if it has none.
func (r *Reader) Schema(data []byte, name, apiVersion string) (*yamldoc.Node, error) {
	crd, err := r.CRD(data, name, apiVersion)
	return SchemaOf(crd.Node, apiVersion), err
}

// CRD returns the named CRD from a file. Given an API version, it may lack the schemas of the others.
func (r *Reader) CRD(data []byte, name, apiVersion string) (Object, error) {
	objects, problems := parse("", data, func(budget *yamldoc.Budget, document []byte) ([]*yamldoc.Node, error) {
		if !bytes.Contains(document, []byte(name)) && bytes.IndexByte(document, 0) < 0 { // UTF-16 has zeros
			return nil, nil
		}
		return r.read(budget, document, apiVersion)
	})
	for _, o := range objects {
		if o.Kind == KindCRD && o.Name == name {
			return o, nil
		}
	}
	if len(problems) > 0 {
		return Object{}, problems[0]
	}
	return Object{}, model.Errorf(model.ErrNotFound, "the file holds no CRD named %s", name)
}

// read parses a document without its schemas, and then puts in that of one API
// version, or of each for "". What cannot be taken apart so is parsed whole.
func (r *Reader) read(budget *yamldoc.Budget, document []byte, apiVersion string) ([]*yamldoc.Node, error) {
	nodes, err := budget.Parse(withoutSchemas(document))
	if err != nil || len(nodes) != 1 || yamldoc.Text(nodes[0], "kind") != KindCRD {
		return budget.Parse(document)
	}
	gaps, texts := schemaGaps(nodes[0]), schemaTexts(document)
	if len(gaps) != len(texts) {
		return budget.Parse(document)
	}
	wanted := SchemaOf(nodes[0], apiVersion)
	for i, gap := range gaps {
		if apiVersion != "" && gap != wanted {
			continue
		}
		schema := r.schema(budget, texts[i])
		if schema == nil {
			return budget.Parse(document)
		}
		*gap = *schema
	}
	return nodes, nil
}

// schemaGaps returns the nodes where withoutSchemas has cut, in order.
func schemaGaps(node *yamldoc.Node) (gaps []*yamldoc.Node) {
	for i, child := range node.Content {
		if yamldoc.IsMapping(node) && i%2 == 1 && node.Content[i-1].Value+":" == schemaKey && child.Value == "" && yamldoc.IsNull(child) {
			gaps = append(gaps, child)
		}
		gaps = append(gaps, schemaGaps(child)...)
	}
	return gaps
}

// schemaTexts returns what withoutSchemas cuts.
func schemaTexts(document []byte) (texts [][]byte) {
	for {
		before, rest, found := bytes.Cut(document, []byte(schemaKey))
		if !found {
			return texts
		}
		indent := before[bytes.LastIndexByte(before, '\n')+1:]
		after, rest, _ := bytes.Cut(rest, []byte("\n"))
		if document = rest; len(bytes.TrimSpace(indent))+len(bytes.TrimSpace(after)) == 0 {
			document = skipIndented(rest, len(indent))
			texts = append(texts, rest[:len(rest)-len(document)])
		}
	}
}

// schema returns nil for text that is not a mapping by itself.
func (r *Reader) schema(budget *yamldoc.Budget, text []byte) *yamldoc.Node {
	r.mu.Lock()
	parsed := r.recent[string(text)]
	if parsed == nil {
		key := string(text)
		if parsed = r.older[key]; parsed == nil {
			parsed = sync.OnceValue(func() *yamldoc.Node {
				if nodes, err := budget.Parse(text); err == nil && len(nodes) == 1 && yamldoc.IsMapping(nodes[0]) {
					return nodes[0]
				}
				return nil
			})
		}
		if r.recent == nil || r.size > readerMemory {
			r.recent, r.older, r.size = map[string]func() *yamldoc.Node{}, r.recent, 0
		}
		r.recent[key], r.size = parsed, r.size+len(key)
	}
	r.mu.Unlock()
	return parsed()
}
