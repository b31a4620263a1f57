package catalog

import (
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

// IgnoreFile is the name of the files that keep others out of a catalog.
const IgnoreFile = ".indexignore"

// Ignored returns the test of whether a path is left out, given the content of
// each [IgnoreFile] by its path. The rules are those of .gitignore.
func Ignored(ignoreFiles map[string][]byte) func(name string) bool {
	var names []string
	for name := range ignoreFiles {
		names = append(names, name)
	}
	// The last match wins, so deeper files come later.
	slices.SortFunc(names, func(a, b string) int { return len(a) - len(b) })
	var patterns []gitignore.Pattern
	for _, name := range names {
		folders := strings.Split(name, "/")
		for line := range strings.Lines(strings.TrimPrefix(string(ignoreFiles[name]), byteOrderMark)) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
				patterns = append(patterns, gitignore.ParsePattern(line, folders[:len(folders)-1]))
			}
		}
	}
	matcher := gitignore.NewMatcher(patterns)
	return func(name string) bool {
		return path.Base(name) == IgnoreFile || matcher.Match(strings.Split(name, "/"), false)
	}
}
