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
	maxListing  = 128 << 20 // what the listings of one sync may keep, in bytes
	entrySize   = 32        // of a [tree.File], without its text
	listingTime = time.Minute
)

// A fileLister reads the output of ls-tree. Most files are the same from tag to
// tag, so it keeps one copy of their text.
type fileLister struct {
	files, links []tree.File
	known        map[string]tree.File // by entry; nil while there is only one listing
	pending      []byte
	used         int
}

// listFiles returns the regular files and the symbolic links at a ref. It leaves
// out Go code and vendored packages, which are most of an operator's repository.
func (c *clone) listFiles(ctx context.Context, ref string) (files, links []tree.File, err error) {
	ctx, cancel := context.WithTimeout(ctx, listingTime)
	defer cancel()
	l := &c.lister
	if l.known == nil && l.used > 0 {
		l.known = map[string]tree.File{}
	}
	l.files, l.links, l.pending = nil, nil, nil
	if err = c.run(ctx, nil, l, "ls-tree", "-r", "-z", ref); l.used > maxListing {
		err = model.Problemf(model.CodeTooLarge, "", "the list of the repository's files is over the limit of %d MiB", maxListing>>20).
			WithFix("set ref, or narrow the releases with a tags pattern")
	}
	return l.files, l.links, err
}

func (l *fileLister) Write(p []byte) (int, error) {
	rest := append(l.pending, p...) //nolint:gocritic // what is left of rest becomes pending again
	for l.used <= maxListing {
		entry, after, whole := bytes.Cut(rest, []byte{0})
		if !whole {
			l.pending = append(l.pending[:0], rest...)
			return len(p), nil
		}
		rest = after
		switch {
		case bytes.HasSuffix(entry, []byte(".go")) || bytes.Contains(entry, []byte("\tvendor/")):
		case bytes.HasPrefix(entry, []byte("100")):
			l.files = l.append(l.files, entry)
		case bytes.HasPrefix(entry, []byte("120")):
			l.links = l.append(l.links, entry)
		}
	}
	return 0, bytes.ErrTooLarge
}

func (l *fileLister) append(files []tree.File, entry []byte) []tree.File {
	_, blob, _ := bytes.Cut(entry, []byte(" blob "))
	l.used += entrySize
	if f, ok := l.known[string(blob)]; ok {
		return append(files, f)
	}
	l.used += len(blob)
	text := string(blob)
	id, name, _ := strings.Cut(text, "\t")
	if !fs.ValidPath(name) { // git takes any name into a tree, ".." included
		return files
	}
	f := tree.File{Path: name, ID: id}
	if l.known != nil {
		l.known[text] = f
	}
	return append(files, f)
}
