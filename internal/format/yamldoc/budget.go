package yamldoc

import (
	"bytes"
	"context"

	"golang.org/x/sync/semaphore"

	"example.com/hubd/internal/model"
)

const (
	// MaxDepth is how deeply a document may nest.
	MaxDepth = 200
	// MaxValues bounds a file's [Weight]. The heaviest real ones weigh under 100,000.
	MaxValues = 500_000
	// Aliases may grow a file by this factor, plus this many bytes.
	aliasFactor    = 10
	aliasAllowance = 1 << 20
	// heavy is the weight from which documents take turns to be parsed.
	heavy = MaxValues / 10
)

// Weight counts the marks that can start a value. Parsing takes memory by the
// value, not by the byte: up to two nodes of some 200 bytes for each mark.
func Weight(data []byte) (marks int) {
	for _, mark := range []byte(",:?[{") {
		marks += bytes.Count(data, []byte{mark})
	}
	for {
		_, rest, found := bytes.Cut(data, []byte("-"))
		if !found {
			return marks
		}
		if data = rest; len(rest) == 0 || rest[0] <= ' ' || rest[0] > '~' {
			marks++
		}
	}
}

// A Budget is what the documents of one file may grow to, aliases included.
type Budget struct{ nodes, size int }

// NewBudget refuses a file that is too heavy, with a [model.Problem] that lacks a path.
func NewBudget(file []byte) (*Budget, error) {
	if len(file) > MaxValues && Weight(file) > MaxValues {
		return nil, model.Problemf(model.CodeTooLarge, "", "it holds more values than the limit of %d", MaxValues).WithFix("split it into several files")
	}
	return &Budget{nodes: 2 * MaxValues, size: aliasFactor*len(file) + aliasAllowance}, nil
}

// Spent reports whether no further document can be parsed.
func (b *Budget) Spent() bool { return b.nodes < 0 || b.size < 0 }

// spend walks node as a decoder would, and fails as soon as it is too deep or
// too large. A cycle is too deep.
func (b *Budget) spend(node *Node, depth int) error {
	if depth > MaxDepth {
		return At(node, model.Problemf(model.CodeTooLarge, "", "the document nests deeper than the limit of %d levels", MaxDepth))
	}
	b.nodes--
	if b.size -= 1 + len(resolve(node).Value); b.Spent() {
		return At(node, model.Problemf(model.CodeTooLarge, "", "aliases make the document over %d times its size, or over %d values", aliasFactor, MaxValues))
	}
	for _, child := range resolve(node).Content {
		if err := b.spend(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

var parsing = semaphore.NewWeighted(MaxValues)

// takeTurn keeps a process from parsing many heavy documents at once.
func takeTurn(document []byte) (done func()) {
	if len(document) < heavy {
		return func() {}
	}
	weight := int64(Weight(document))
	if weight < heavy {
		return func() {}
	}
	_ = parsing.Acquire(context.Background(), weight) // fails only with its context
	return func() { parsing.Release(weight) }
}
