package helm

import (
	"bytes"
	"encoding/json"
	"errors"
	"iter"

	"example.com/hubd/internal/format/yamldoc"
)

// readBlocks reads an index in YAML's block style, by its indentation.
func (r *indexReader) readBlocks(data []byte) {
	for offset, field := range blocks(data, 0) {
		name, charts, nested := nestedField(field)
		if !nested {
			r.readTop(r.parse(field, offset), offset)
		} else if r.noteField(name) {
			r.readChartBlocks(charts, offset+1)
		}
	}
}

func (r *indexReader) readChartBlocks(charts []byte, before int) {
	for offset, field := range blocks(charts, before) {
		r.hasEntries = true
		chart, versions, nested := nestedField(field)
		if !nested {
			r.readCharts(r.parse(field, offset), offset)
		} else if r.admits(chart) {
			for offset, entry := range blocks(versions, offset+1) {
				r.readVersions(chart, r.parse(entry, offset), offset)
			}
		}
	}
}

// nestedField splits a block whose first line is a bare key, with more below it.
func nestedField(block []byte) (name string, below []byte, nested bool) {
	first, below, _ := bytes.Cut(block, []byte("\n"))
	documents, err := parseBounded(first)
	if err != nil || len(documents) != 1 || len(bytes.TrimSpace(below)) == 0 {
		return "", nil, false
	}
	for key, value := range yamldoc.Fields(documents[0]) {
		name, nested = key.Value, yamldoc.IsNull(value) && value.Anchor == ""
	}
	return name, below, nested
}

// blocks cuts text into its outermost fields, or list items. It yields each with
// the number of lines before it.
func blocks(text []byte, before int) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		start, startLine, indent, isList := -1, 0, 0, false
		at, lineNumber := 0, before
		for line := range bytes.Lines(text) {
			content := bytes.TrimLeft(line, " ")
			depth := len(line) - len(content)
			if (start < 0 || depth <= indent) && holdsContent(line) {
				isItem := content[0] == '-' && (len(content) == 1 || content[1] <= ' ')
				switch {
				case start < 0:
					start, startLine, indent, isList = at, lineNumber, depth, isItem
				case isList || !isItem: // a field's list may be indented no further than the field
					if !yield(startLine, text[start:at]) {
						return
					}
					start, startLine = at, lineNumber
				}
			}
			at += len(line)
			lineNumber++
		}
		if start >= 0 {
			yield(startLine, text[start:])
		}
	}
}

func holdsContent(line []byte) bool {
	content := bytes.TrimSpace(line)
	isMarker := line[0] == '%' || bytes.HasPrefix(line, []byte("---")) || bytes.HasPrefix(line, []byte("..."))
	return len(content) > 0 && content[0] != '#' && !isMarker
}

// readJSON reads an index in JSON, whose closing brace shows that it is whole.
func (r *indexReader) readJSON(d *json.Decoder) {
	err := jsonFields(d, func(name string) error {
		if !r.noteField(name) {
			return d.Decode(new(json.RawMessage))
		}
		err := jsonFields(d, func(chart string) error {
			r.hasEntries = true
			return r.readJSONVersions(d, chart)
		})
		r.hasEntries = r.hasEntries || err == nil
		return err
	})
	r.OpenEnded = false
	if err != nil {
		r.unparsed = true
		r.lose(badIndex("the index is cut short, or is not valid JSON, at byte %d: %v", d.InputOffset(), err), 0)
	}
}

func (r *indexReader) readJSONVersions(d *json.Decoder, chart string) error {
	var versions json.RawMessage
	if err := d.Decode(&versions); err != nil || !r.admits(chart) {
		return err
	}
	var entries []json.RawMessage
	if err := json.Unmarshal(versions, &entries); err != nil {
		r.lose(badIndex("%s: expected a list of versions", chart), 0)
	}
	for _, entry := range entries {
		r.readEntry(chart, r.parse(entry, 0), 0)
	}
	return nil
}

// jsonFields has read consume the value of each field of the next object.
func jsonFields(d *json.Decoder, read func(name string) error) error {
	if open, err := d.Token(); err != nil {
		return err
	} else if open != json.Delim('{') {
		return errors.New("expected an object")
	}
	for d.More() {
		key, err := d.Token()
		if err != nil {
			return err
		}
		name, _ := key.(string) // the decoder allows no other key
		if err := read(name); err != nil {
			return err
		}
	}
	_, err := d.Token()
	return err
}
