// Package yamldoc reads YAML and JSON as publishers write them. Unlike the
// usual decoders, it accepts repeated keys, gives string fields the text as
// written (an unquoted 1.10 stays "1.10"), lets a bad field cost only itself,
// and knows each field's line. Targets are described by their json tags.
//
// It stays on yaml v3, since v4 refuses text that kubectl and Helm accept.
package yamldoc

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"example.com/hubd/internal/model"
)

// A Node is one value in a document.
type Node = yaml.Node

// Parse returns the documents in data, without the empty ones. With an error,
// which is a [model.Problem] that lacks a path, it returns those before it.
func Parse(data []byte) ([]*Node, error) {
	budget, err := NewBudget(data)
	if err != nil {
		return nil, err
	}
	return budget.Parse(data)
}

// Parse is [Parse] for a part of the budget's file.
func (b *Budget) Parse(data []byte) ([]*Node, error) {
	defer takeTurn(data)()
	if documents := parseJSON(data); documents != nil {
		return documents, nil
	}
	var documents []*Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var document Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return documents, syntaxProblem(err, data)
		}
		if len(document.Content) == 0 || IsNull(document.Content[0]) {
			continue
		}
		if err := b.spend(document.Content[0], 1); err != nil {
			return documents, err
		}
		documents = append(documents, document.Content[0])
	}
}

// ParseOne returns the only document in data.
func ParseOne(data []byte) (*Node, error) {
	documents, err := Parse(data)
	switch {
	case err != nil:
		return nil, err
	case len(documents) == 0:
		return nil, model.Problemf(model.CodeInvalidYAML, "", "the file is empty")
	case len(documents) > 1:
		return nil, At(documents[1], model.Problemf(model.CodeInvalidYAML, "", "the file may hold one document, and a second starts here"))
	}
	return documents[0], nil
}

// At returns p with the line of node, if there is one.
func At(node *Node, p model.Problem) model.Problem {
	if node != nil {
		p.Line = node.Line
	}
	return p
}

var syntaxLine = regexp.MustCompile(`^line (\d+): `)

func syntaxProblem(err error, data []byte) model.Problem {
	p := model.Problem{Code: model.CodeInvalidYAML}
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if match := syntaxLine.FindStringSubmatch(message); match != nil {
		p.Line, _ = strconv.Atoi(match[1]) // the pattern admits only digits
		message = message[len(match[0]):]
	}
	p.Message = "not valid YAML: " + message
	// The parser names no line for the first, and may notice a fault one line late.
	number := 0
	for line := range strings.Lines(string(data)) {
		if number++; number > max(p.Line, 1) {
			break
		} else if number >= p.Line-1 {
			p.Fix = cmp.Or(typingMistake(line), p.Fix)
		}
	}
	return p
}

// typingMistake says how to mend a line whose fault is hard to see.
func typingMistake(line string) string {
	switch {
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		return "indent with spaces, not tabs"
	case strings.Contains(line, ":\u00a0"):
		return "replace the no-break space after the colon with a plain one"
	case strings.HasPrefix(line, "```"):
		return "remove the Markdown fence"
	}
	return ""
}
