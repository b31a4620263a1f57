package bundler

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"example.com/hubd/internal/author/validate"
	"example.com/hubd/internal/author/workspace"
)

func (g *generator) validate(files map[string][]byte) {
	var manifests []validate.File
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if isManifest(name) {
			manifests = append(manifests, validate.File{Path: filepath.Join(g.Folder, name), Data: files[name]})
		}
	}
	found := new(validate.Validator).Bundle(g.Package, manifests)
	unwritten := g.options.Check || slices.ContainsFunc(found, isError)
	for _, p := range found {
		// A problem points at a file that people can open and mend.
		name, _ := filepath.Rel(g.Folder, p.Path) // it was joined above
		if o := g.origins[name]; o != nil {
			p.Path, p.Line, p.Message = o.Path, o.Line, o.id()+": "+p.Message
		} else if unwritten && !bytes.Equal(files[name], g.existing.files[name]) {
			p.Line = 0
		}
		g.report(p)
	}
}

// save makes the folder hold files. It touches only those that differ.
func (g *generator) save(files map[string][]byte) error {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		// Git may check text out with CRLF, which is no change.
		if old, had := g.existing.files[name]; had && bytes.Equal(withLF(old), withLF(files[name])) {
			continue
		}
		place := filepath.Join(g.Folder, name)
		if !g.options.Check {
			if err := workspace.WriteFile(place, files[name]); err != nil {
				return workspace.FileProblem(place, err)
			}
		}
		g.Written = append(g.Written, place)
	}
	for _, name := range slices.Sorted(maps.Keys(g.existing.files)) {
		if _, stays := files[name]; stays {
			continue
		}
		place := filepath.Join(g.Folder, name)
		if !g.options.Check {
			if err := os.Remove(place); err != nil {
				return workspace.FileProblem(place, err)
			}
		}
		g.Removed = append(g.Removed, place)
	}
	return nil
}

func withLF(data []byte) []byte { return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")) }
