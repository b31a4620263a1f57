// Package settings reads the host's sources file.
package settings

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

// A File is the host's sources file.
type File struct {
	Sources []model.Source `json:"sources"`
	model.Rules
}

// Load reads the sources file at path. Any fault refuses the whole file, since
// a source that was left out would be unlisted; the error has a line for each.
func Load(path string) (*File, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the sources file: %w", err)
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	file, problems := Parse(path, data, filepath.Dir(absolute))
	if len(problems) == 0 {
		return file, nil
	}
	errs := make([]error, len(problems))
	for i, p := range problems {
		errs[i] = p
	}
	return nil, fmt.Errorf("the sources file is refused:\n%w", errors.Join(errs...))
}

// Parse reads the content of a sources file, whose relative paths start at dir.
func Parse(path string, data []byte, dir string) (*File, []model.Problem) {
	root, err := yamldoc.ParseOne(data)
	if err != nil {
		return nil, []model.Problem{model.AsProblem(err, model.CodeInvalidYAML, path)}
	}
	var file File
	if problems := yamldoc.DecodeStrict(path, root, &file); len(problems) > 0 {
		return nil, problems
	}
	if file.Sources == nil {
		return nil, []model.Problem{yamldoc.At(root, model.Problemf(model.CodeInvalidField, path, "sources: missing").WithFix("write sources: [] for none"))}
	}

	var problems []model.Problem
	nodes := slices.DeleteFunc(slices.Clone(yamldoc.Items(yamldoc.Get(root, "sources"))), yamldoc.IsNull)
	lines := map[string]int{}
	for i := range file.Sources {
		source := &file.Sources[i]
		source.Curated = true
		faults := Check(source)
		if line, taken := lines[strings.ToLower(source.Name)]; taken && source.Name != "" {
			faults = append(faults, Fault{"name", fmt.Sprintf("%s is already the name of the source on line %d", source.Name, line)})
		}
		lines[strings.ToLower(source.Name)] = nodes[i].Line
		for _, fault := range faults {
			at := yamldoc.Get(nodes[i], strings.Split(fault.Field, ".")...)
			if at == nil {
				at = nodes[i]
			}
			problems = append(problems, yamldoc.At(at, model.Problemf(model.CodeInvalidField, path, "sources[%d].%s", i, fault)))
		}
		anchor(source, dir)
	}
	for i, set := range file.Join {
		if len(set) < 2 {
			problems = append(problems, yamldoc.At(yamldoc.Get(root, "join"),
				model.Problemf(model.CodeInvalidField, path, "join[%d]: list at least two packages", i)))
		}
	}
	return &file, append(problems, checkNotify(file.Notify, yamldoc.Get(root, "notify"), path, dir)...)
}

// anchor makes a source's local paths absolute.
func anchor(source *model.Source, dir string) {
	absolute := func(path string) string {
		if filepath.IsAbs(path) {
			return filepath.Clean(path)
		}
		return filepath.Join(dir, path)
	}
	if !strings.Contains(source.URL, "://") {
		source.URL = absolute(source.URL)
	}
	if source.CAFile != "" {
		source.CAFile = absolute(source.CAFile)
	}
	references := []*string{&source.SigningKey}
	if auth := source.Auth; auth != nil {
		references = append(references, &auth.Username, &auth.Password, &auth.Token, &auth.DockerConfig)
	}
	for _, reference := range references {
		if path, ok := strings.CutPrefix(*reference, "file:"); ok {
			*reference = "file:" + absolute(path)
		}
	}
}
