package tree

import (
	"context"
	"strings"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
)

// Tags are those of a repository.
type Tags struct {
	Names []string
	// Open returns the trees at some of the tags, in the same order.
	Open func(ctx context.Context, names []string) ([]*Tree, error)
	// Fetch, if set, gets files of any of the repository's trees in one request.
	// Reading would ask for each alone.
	Fetch func(ctx context.Context, files []File) error
}

// Expect says which files are about to be read. tags may be nil.
func (tags *Tags) Expect(ctx context.Context, files []File) error {
	if tags == nil || tags.Fetch == nil {
		return nil
	}
	return tags.Fetch(ctx, files)
}

// AtTag returns an item of a tag's tree with the tag before its key and before
// the paths of its problems, as git writes it: "v1.2.0:bundle".
func AtTag(tag string, item source.Item) source.Item {
	read := item.Read
	item.Key = tag + ":" + item.Key
	item.Read = func(ctx context.Context) (source.Result, error) {
		result, err := read(ctx)
		for i, p := range result.Problems {
			result.Problems[i] = ProblemAtTag(tag, p)
		}
		if err != nil {
			err = ProblemAtTag(tag, model.AsProblem(err, model.CodeInternal, ""))
		}
		return result, err
	}
	return item
}

// ProblemAtTag returns p with the tag before its path, unless that is an address.
func ProblemAtTag(tag string, p model.Problem) model.Problem {
	if p.Path != "" && !strings.Contains(p.Path, ":") {
		p.Path = tag + ":" + p.Path
	}
	return p
}
