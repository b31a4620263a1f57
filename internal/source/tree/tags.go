package tree

import "context"

// Tags are those of a repository.
type Tags struct {
	Names []string
	// Open returns the trees at some of the tags, in the same order.
	Open func(ctx context.Context, names []string) ([]*Tree, error)
}
