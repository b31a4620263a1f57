package tree

import (
	"path"
	"strings"
)

// In returns a fresh list of the files that lie in dir itself.
func (t *Tree) In(dir string) []File {
	skip := len(path.Clean(dir)) + 1
	if path.Clean(dir) == "." {
		skip = 0
	}
	var files []File
	for _, f := range t.Under(dir) {
		if !strings.Contains(f.Path[skip:], "/") {
			files = append(files, f)
		}
	}
	return files
}

// Stem returns the file's name in lower case, without its extension.
func (f File) Stem() string {
	name := path.Base(f.Path)
	return strings.ToLower(strings.TrimSuffix(name, path.Ext(name)))
}

// IsDocument reports whether name is that of a YAML or JSON file that is not hidden.
func IsDocument(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".yaml", ".yml", ".json":
		return !strings.HasPrefix(path.Base(name), ".")
	}
	return false
}

// FolderURL returns where dir can be browsed, ending in a slash, or "".
func (t *Tree) FolderURL(dir string) string {
	if t.WebURL == "" {
		return ""
	}
	return t.WebURL + strings.TrimPrefix(path.Clean(dir)+"/", "./")
}

// At returns the file at name, or those below the folder at name.
func (t *Tree) At(name string) []File {
	if f, ok := t.Find(name); ok {
		return []File{f}
	}
	return t.Under(name)
}
