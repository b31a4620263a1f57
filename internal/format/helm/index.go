package helm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"time"

	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

// maxEntries bounds the entries of an index, broken ones included. Tiny ones take
// far more memory than their text.
const maxEntries = 250_000

// An Index is what a repository's index.yaml points at. Its problems have a
// line, and no path.
type Index struct {
	Entries []Entry
	// Partial is true when some entry could not be told.
	Partial bool
	// Generated is true when the index says when it was written. Helm says so last.
	Generated bool
	// Dated is true when entries say when they were made, as those of tools do.
	Dated bool
	// OpenEnded is true when nothing follows the entries, so that a cut between
	// two of them would leave no mark.
	OpenEnded bool
	Problems  []model.Problem
}

// An Entry is one version of a chart. The rest of what an index says is a copy
// of the archive's Chart.yaml, and is not kept.
type Entry struct {
	Chart, Version string
	URL            string // empty in a broken entry
	Digest         string // as written
	Created        time.Time
	Line           int
}

// ParseIndex reads the entries of the charts that admits lets through. It
// parses one entry at a time, so that a broken one costs only itself and a large
// index takes little memory. It keeps no part of data. The error is a [model.Problem].
func ParseIndex(data []byte, admits func(chart string) bool) (*Index, error) {
	data = bytes.TrimPrefix(data, []byte(byteOrderMark))
	r := &indexReader{admits: admits}
	switch start := bytes.TrimSpace(data); {
	case len(start) == 0:
		return nil, badIndex("the index is empty").AsTransient()
	case start[0] == '<':
		return nil, badIndex("the server sent a web page, not an index").WithFix("give the address that helm repo add takes").AsTransient()
	case start[0] == '{':
		r.readJSON(json.NewDecoder(bytes.NewReader(data)))
	default:
		r.readBlocks(data)
	}
	if r.unparsed && !r.overfull() {
		// Anchors, and YAML's flow style, do not survive being read in pieces.
		if documents, err := parseBounded(data); err == nil && len(documents) > 0 {
			r = &indexReader{admits: admits}
			r.readTop(documents[0], 0)
		}
	}
	switch {
	case r.overfull():
		return nil, model.Problemf(model.CodeTooLarge, "", "the index has more entries than the limit of %d", maxEntries).WithFix("narrow it with include or exclude")
	case r.hasEntries:
		return &r.Index, nil
	case len(r.Problems) > 0:
		return nil, r.Problems[0].AsTransient()
	}
	return nil, badIndex("it has no entries field, so it is no Helm index or is cut short").AsTransient()
}

func badIndex(format string, args ...any) model.Problem {
	return model.Problemf(model.CodeInvalidIndex, "", format, args...)
}

// In an indexReader's methods, offset is the number of lines before a node's text.
type indexReader struct {
	Index
	admits     func(string) bool
	hasEntries bool
	unparsed   bool // some piece was not YAML
}

func (r *indexReader) overfull() bool { return len(r.Entries)+len(r.Problems) > maxEntries }

// lose records what may have been an entry.
func (r *indexReader) lose(p model.Problem, line int) {
	if p.Line, r.Partial = line, true; !r.overfull() {
		r.Problems = append(r.Problems, p)
	}
}

func (r *indexReader) parse(piece []byte, offset int) *yamldoc.Node {
	if r.overfull() {
		return nil
	}
	documents, err := parseBounded(piece)
	if err != nil {
		p := model.AsProblem(err, model.CodeInvalidIndex, "")
		r.unparsed = true
		r.lose(badIndex("%s", p.Message), max(p.Line, 1)+offset)
	}
	if len(documents) == 0 {
		return nil
	}
	return documents[0]
}

// noteField takes in the name of a top-level field, and reports whether it holds the entries.
func (r *indexReader) noteField(name string) bool {
	r.Generated = r.Generated || name == "generated"
	r.OpenEnded = name == "entries"
	return r.OpenEnded
}

func (r *indexReader) readTop(node *yamldoc.Node, offset int) {
	for key, value := range yamldoc.Fields(node) {
		if r.noteField(key.Value) && yamldoc.IsMapping(value) {
			r.readCharts(value, offset)
		}
	}
}

func (r *indexReader) readCharts(node *yamldoc.Node, offset int) {
	r.hasEntries = true
	if node != nil && !yamldoc.IsMapping(node) {
		r.lose(badIndex("expected a chart's name and its versions"), node.Line+offset)
	}
	for name, versions := range yamldoc.Fields(node) {
		if r.admits(name.Value) {
			r.readVersions(name.Value, versions, offset)
		}
	}
}

func (r *indexReader) readVersions(chart string, node *yamldoc.Node, offset int) {
	if node != nil && node.ShortTag() != "!!seq" {
		r.lose(badIndex("%s: expected a list of versions", chart), node.Line+offset)
	}
	for _, entry := range yamldoc.Items(node) {
		r.readEntry(chart, entry, entry.Line+offset)
	}
}

func (r *indexReader) readEntry(chart string, node *yamldoc.Node, line int) {
	e := Entry{Chart: chart, Version: yamldoc.Text(node, "version"), Digest: yamldoc.Text(node, "digest"), Line: line}
	e.Created, _ = time.Parse(time.RFC3339, yamldoc.Text(node, "created")) // without it, the date is when the hub first saw it
	r.Dated = r.Dated || !e.Created.IsZero()
	switch {
	case e.Version == "":
		r.lose(badIndex("%s: an entry has no version", chart).WithFix("remove it, or run helm repo index again"), line)
	case !model.ValidVersion(e.Version):
		p := badVersion("", chart, e.Version)
		p.Line = line
		r.Problems = append(r.Problems, p)
	case yamldoc.Text(node, "type") != "library":
		for _, address := range yamldoc.Items(yamldoc.Get(node, "urls")) {
			e.URL = cmp.Or(e.URL, yamldoc.Text(address)) // Helm tries only the first
		}
		r.Entries = append(r.Entries, e)
	}
}
