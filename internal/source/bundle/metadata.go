package bundle

import (
	"path"

	"example.com/hubd/internal/format/olm"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/tree"
)

// A metadataFile is what is remembered of a file in metadata/.
type metadataFile struct {
	digest      model.Digest
	annotations olm.Annotations
	needs       []model.Dependency
	invalid     error
}

// metadata is what all of metadata/ says.
type metadata struct {
	olm.Annotations
	needs    []model.Dependency
	files    []model.File
	warnings []model.Problem
}

const annotationsName = "annotations"

// PackageOf returns the package that the bundle in dir names, or "" if that cannot be read.
func (r *Reader) PackageOf(t *tree.Tree, dir string) string {
	meta, _ := r.readMetadata(locate(t, dir)) // reading the bundle reports it
	return meta.Package
}

func (r *Reader) readMetadata(f folder) (metadata, error) {
	meta := metadata{Package: f.legacyPackage}
	for _, file := range f.metadata {
		isAnnotations := file.Stem() == annotationsName
		m, err := r.metadata.Get(file.Stem()+"/"+file.ID, func() (m metadataFile, err error) {
			data, err := f.tree.Read(file)
			if err != nil {
				return m, err
			}
			m.digest = r.env.Files.Put(data)
			if isAnnotations {
				m.annotations, err = olm.ParseAnnotations(data)
			} else {
				m.needs, m.invalid = olm.ParseDependencies(data)
			}
			return m, err
		})
		switch {
		case err != nil:
			return meta, at(file, err)
		case m.invalid != nil:
			meta.warnings = append(meta.warnings, at(file, m.invalid).AsWarning())
		case isAnnotations:
			meta.Annotations = m.annotations
		}
		meta.needs = append(meta.needs, m.needs...)
		meta.files = append(meta.files, model.File{Path: "metadata/" + path.Base(file.Path), Digest: m.digest})
	}
	if meta.Package == "" {
		return meta, model.Problemf(model.CodeInvalidBundle, f.dir, "the bundle has no metadata/annotations.yaml").
			WithFix("add one that sets %s", olm.PackageAnnotation)
	}
	return meta, nil
}

// applySettings lets ci.yaml and release-config.yaml place the bundle. One that
// is broken costs only its say; one that may yet be read fails the bundle.
func (r *Reader) applySettings(f folder, place *model.Placement) (warnings []model.Problem, err error) {
	for _, file := range f.settings {
		if file.Stem() == ciName {
			place.SemverMode, err = r.semver.Get(file.ID, func() (bool, error) {
				data, err := f.tree.Read(file)
				if err != nil {
					return false, err
				}
				return olm.IsSemverMode(data)
			})
		} else {
			var data []byte
			if data, err = f.tree.Read(file); err == nil {
				err = olm.ApplyReleaseConfig(data, &place.Edges)
			}
		}
		if err == nil {
			continue
		}
		p := at(file, err)
		if p.Transient {
			return nil, p
		}
		warnings = append(warnings, p.AsWarning())
	}
	return warnings, nil
}
