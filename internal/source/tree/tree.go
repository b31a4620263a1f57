// Package tree gives folders, git commits and image layers one shape: a sorted
// list of files whose content is read only when asked for.
package tree

import (
	"path"
	"slices"
	"strings"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
)

// A File is a regular file, or a link that leads to one in the same tree.
type File struct {
	Path string // slash-separated, from the root of the tree
	// ID changes with the content. Files with one ID have one content, in any
	// tree of the same source.
	ID string
}

// A Tree is a snapshot of files.
type Tree struct {
	Files []File // sorted by path
	// Read returns a file's content, within the size limit for one file. It is
	// safe for concurrent use, and its errors are [model.Problem] values.
	Read func(File) ([]byte, error)
	// WebURL, if set, is where the tree's root can be browsed, ending in a slash.
	WebURL string
	// Gaps tells of the folders that could not be listed. A listing of a tree
	// with gaps is partial.
	Gaps []model.Problem
	// Escapes warns of the symbolic links that lead out of the tree.
	Escapes []model.Problem
}

// New returns the tree of files, in any order.
func New(files []File, read func(File) ([]byte, error)) *Tree {
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return &Tree{Files: files, Read: read}
}

// FromMemory returns the tree of the given contents, by path.
func FromMemory(contents map[string][]byte) *Tree {
	files := make([]File, 0, len(contents))
	for name, data := range contents {
		files = append(files, File{Path: name, ID: string(model.DigestOf(data))})
	}
	return New(files, func(f File) ([]byte, error) { return contents[f.Path], nil })
}

func (t *Tree) search(name string) (int, bool) {
	return slices.BinarySearchFunc(t.Files, name, func(f File, name string) int { return strings.Compare(f.Path, name) })
}

// Find returns the file at name.
func (t *Tree) Find(name string) (File, bool) {
	i, found := t.search(path.Clean(name))
	if !found {
		return File{}, false
	}
	return t.Files[i], true
}

// Under returns the files at any depth below dir. "" and "." are the root.
func (t *Tree) Under(dir string) []File {
	if dir = path.Clean(dir); dir == "." {
		return t.Files
	}
	from, _ := t.search(dir + "/")
	to, _ := t.search(dir + "0") // the character after the slash
	return t.Files[from:to:to]
}

// Stamp changes when any of files is changed, added, removed or renamed.
func Stamp(files []File) string {
	parts := make([]string, 0, 2*len(files))
	for _, f := range files {
		parts = append(parts, f.Path, f.ID)
	}
	return source.Stamp(parts...)
}
