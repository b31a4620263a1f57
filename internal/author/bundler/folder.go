package bundler

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"example.com/hubd/internal/author/workspace"
	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/format/olm"
	"example.com/hubd/internal/model"
)

const (
	manifestsDir    = "manifests"
	annotationsFile = "metadata/annotations.yaml"
	dockerfile      = "bundle.Dockerfile"
	// mark starts each file that is hubd's to rewrite and to remove.
	mark = "# Made by hubd bundle, which overwrites it. Edit its input instead.\n"
)

// A folder is a bundle on disk, or the place for one.
type folder struct {
	dir string
	olm.Annotations
	// files holds what is in the bundle's own folders, by path from dir.
	files map[string][]byte

	csvFile          string
	csv, annotations *yaml.Node // nil where there is none
}

func readFolder(dir string) (*folder, error) {
	f := &folder{dir: dir, files: map[string][]byte{}}
	for _, part := range []string{manifestsDir, "metadata", "tests", dockerfile} {
		err := fs.WalkDir(os.DirFS(dir), part, func(name string, entry fs.DirEntry, err error) error {
			if errors.Is(err, fs.ErrNotExist) || err == nil && (entry.IsDir() || entry.Name()[0] == '.') {
				return nil
			}
			if err == nil {
				err = f.add(name)
			}
			if err != nil {
				return model.AsProblem(err, model.CodeUnreachable, filepath.Join(dir, name))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return f, nil
}

func (f *folder) add(name string) (err error) {
	data, err := workspace.ReadFile(filepath.Join(f.dir, name))
	if err != nil {
		return err
	}
	f.files[name] = data
	if name == annotationsFile {
		if f.Annotations, err = olm.ParseAnnotations(data); err == nil {
			f.annotations, err = parseEditable(data)
		}
		return err
	}
	if !isManifest(name) || isMarked(data) || !olm.MayHoldCSV(data) {
		return nil
	}
	objects, problems := manifest.Skim("", data)
	switch {
	case len(problems) > 0:
		return problems[0]
	case len(objects) == 0 || objects[0].Kind != olm.KindCSV:
		return nil
	case f.csv != nil:
		return model.Problemf(model.CodeInvalidBundle, "", "the bundle has another %s in %s", olm.KindCSV, f.csvFile)
	}
	f.csvFile = name
	f.csv, err = parseEditable(data)
	return err
}

func (f *folder) csvPath() string { return filepath.Join(f.dir, f.csvFile) }

func isManifest(name string) bool { return strings.HasPrefix(name, manifestsDir+"/") }

func isMarked(data []byte) bool {
	return bytes.HasPrefix(bytes.TrimPrefix(data, []byte("\uFEFF")), []byte(strings.TrimSpace(mark)))
}
