package git

import (
	"bytes"
	"context"
	"io/fs"
	"strings"
	"time"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/tree"
)

// A few kilobytes of trees that name one another can list without end.
const (
	maxListing  = 128 << 20
	listingTime = time.Minute
)

// listFiles returns the regular files at a ref, without those of Go code and of
// vendored packages, which are most of an operator's repository.
func (c *clone) listFiles(ctx context.Context, ref string) ([]tree.File, error) {
	ctx, cancel := context.WithTimeout(ctx, listingTime)
	defer cancel()
	lister := fileLister{room: maxListing}
	if err := c.run(ctx, nil, &lister, "ls-tree", "-r", "-z", ref); lister.room < 0 {
		return nil, model.Problemf(model.CodeTooLarge, "", "the list of the repository's files is over the limit of %d MiB", maxListing>>20)
	} else if err != nil {
		return nil, err
	}
	return lister.files, nil
}

// A fileLister reads the output of ls-tree.
type fileLister struct {
	files   []tree.File
	pending []byte
	room    int
}

func (l *fileLister) Write(p []byte) (int, error) {
	if l.room -= len(p); l.room < 0 {
		return 0, bytes.ErrTooLarge
	}
	rest := append(l.pending, p...) //nolint:gocritic // what is left of rest becomes pending again
	for {
		entry, after, whole := bytes.Cut(rest, []byte{0})
		if !whole {
			l.pending = append(l.pending[:0], rest...)
			return len(p), nil
		}
		rest = after
		if !bytes.HasPrefix(entry, []byte("100")) || bytes.HasSuffix(entry, []byte(".go")) || bytes.Contains(entry, []byte("\tvendor/")) {
			continue
		}
		_, blob, _ := bytes.Cut(entry, []byte(" blob "))
		// Git takes any name into a tree, ".." included.
		if id, name, _ := strings.Cut(string(blob), "\t"); fs.ValidPath(name) {
			l.files = append(l.files, tree.File{Path: name, ID: id})
		}
	}
}
