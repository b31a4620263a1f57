//go:build corpus

package author_test

import (
	"path/filepath"
	"testing"

	"example.com/hubd/internal/author/bundler"
	"example.com/hubd/internal/author/lint"
	"example.com/hubd/internal/author/scaffold"
	"example.com/hubd/internal/testenv"
)

// BenchmarkCommands runs each command on one of the corpus's largest installs, of 1.2 MB.
func BenchmarkCommands(b *testing.B) {
	input := filepath.Join(testenv.Corpus(b, "manifests"), "cloudnative-pg", "1.30.0")
	var options bundler.Options
	options.From, options.To = []string{input}, b.TempDir()
	b.Run("bundle", func(b *testing.B) {
		for b.Loop() {
			if errors := told(bundler.Generate(b.Context(), options).Problems, false); errors != "" {
				b.Fatal(errors)
			}
		}
	})
	b.Run("lint", func(b *testing.B) {
		for b.Loop() {
			if _, err := lint.Path(b.Context(), options.To, false); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("init", func(b *testing.B) {
		for b.Loop() {
			if _, err := scaffold.Write(b.Context(), input, scaffold.Options{}); err != nil {
				b.Fatal(err)
			}
		}
	})
}
