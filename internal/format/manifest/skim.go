package manifest

import (
	"bytes"

	"example.com/hubd/internal/format/yamldoc"
)

const schemaKey = "openAPIV3Schema:"

// skim parses one document without its schemas. Where cutting them out breaks
// it, as when one holds an anchor, or it is no CRD, it is parsed whole.
func skim(budget *yamldoc.Budget, document []byte) ([]*yamldoc.Node, error) {
	if short := withoutSchemas(document); short != nil {
		nodes, err := budget.Parse(short)
		if err == nil && len(nodes) == 1 && yamldoc.Text(nodes[0], "kind") == KindCRD {
			return nodes, nil
		}
	}
	return budget.Parse(document)
}

// withoutSchemas drops the lines indented below each schema key. It returns nil
// if there is none in block style.
func withoutSchemas(document []byte) []byte {
	var short []byte
	for {
		at := bytes.Index(document, []byte(schemaKey))
		if at < 0 {
			break
		}
		start := bytes.LastIndexByte(document[:at], '\n') + 1
		line, rest, _ := bytes.Cut(document[start:], []byte("\n"))
		short = append(short, document[:len(document)-len(rest)]...)
		document = rest
		if string(bytes.TrimSpace(line)) == schemaKey {
			document = skipIndented(rest, at-start)
		}
	}
	if short == nil {
		return nil
	}
	return append(short, document...)
}

// skipIndented returns text from its first line that has content within the
// first indent+1 columns.
func skipIndented(text []byte, indent int) []byte {
	for len(text) > 0 {
		end := bytes.IndexByte(text, '\n') + 1
		if end == 0 {
			end = len(text)
		}
		for _, c := range text[:min(indent+1, end)] {
			if c == '#' || c == '\r' || c == '\n' {
				break
			}
			if c != ' ' {
				return text
			}
		}
		text = text[end:]
	}
	return text
}
