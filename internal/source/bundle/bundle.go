// Package bundle reads OLM bundles, and versions in the legacy package layout,
// from a tree of files.
package bundle

import (
	"path"
	"slices"
	"strings"

	"example.com/hubd/internal/footprint"
	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/format/olm"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/tree"
)

// A Reader reads the bundles of one sync. Most files recur from version to
// version, so it remembers what each one said. It is safe for concurrent use.
type Reader struct {
	env       *source.Env
	parser    olm.Parser
	manifests source.Memo[string, *manifestFile]
	metadata  source.Memo[string, metadataFile]
	semver    source.Memo[string, bool]
}

// NewReader returns a reader that stores files in env.
func NewReader(env *source.Env) *Reader {
	const remembered = 4000 // files recur within a package, whose versions are read together
	r := &Reader{env: env}
	r.manifests.Keep, r.metadata.Keep = remembered, remembered
	return r
}

// Read returns the bundle whose manifests/ and metadata/ lie in dir.
func (r *Reader) Read(t *tree.Tree, dir string) (source.Result, error) { return r.read(locate(t, dir)) }

func (r *Reader) read(f folder) (source.Result, error) {
	meta, err := r.readMetadata(f)
	if err != nil {
		return source.Result{}, err
	}
	if !r.env.Source.Admits(meta.Package) {
		return source.Result{}, nil
	}
	var objects footprint.Builder
	csv, files, err := r.readManifests(f, &objects)
	if err != nil {
		return source.Result{}, err
	}
	result := FromCSV(r.env, csv, &objects)
	release := result.Release
	if release.Version == "" {
		return source.Result{}, model.Problemf(model.CodeInvalidVersion, csv.Path, "the %s has no spec.version", olm.KindCSV)
	}
	release.Name, release.Channels, release.DefaultChannel = meta.Package, meta.Channels, meta.DefaultChannel
	for _, need := range meta.needs {
		if !slices.Contains(release.Dependencies, need) {
			release.Dependencies = append(release.Dependencies, need)
		}
	}
	release.OLM.Files = slices.Concat(files, meta.files)
	slices.SortFunc(release.OLM.Files, func(a, b model.File) int { return strings.Compare(a.Path, b.Path) })
	release.Digest = model.DigestOfFiles(release.OLM.Files)
	warnings, err := r.applySettings(f, &release.Placement)
	if err != nil {
		return source.Result{}, err
	}
	result.Problems = slices.Concat(result.Problems, meta.warnings, warnings)
	return result, nil
}

// A manifestFile is what is remembered of a file in manifests/.
type manifestFile struct {
	digest  model.Digest
	objects footprint.Builder
	hasCSV  bool
}

// readManifests adds all objects but the CSV to b.
func (r *Reader) readManifests(f folder, b *footprint.Builder) (csv manifest.Object, stored []model.File, err error) {
	var csvs []manifest.Object
	for _, file := range f.manifests {
		var found []manifest.Object
		parse := func() (m *manifestFile, err error) {
			m, found, err = r.parseManifest(f.tree, file)
			return m, err
		}
		m, err := r.manifests.Get(file.ID, parse)
		if err == nil && m.hasCSV && found == nil {
			m, err = parse() // a CSV is too large to remember, and seldom recurs
		}
		if err != nil {
			return csv, nil, at(file, err)
		}
		csvs = append(csvs, found...)
		b.Merge(&m.objects, file.Path)
		name := strings.TrimPrefix(strings.TrimPrefix(file.Path, f.dir+"/"), "manifests/")
		stored = append(stored, model.File{Path: "manifests/" + name, Digest: m.digest})
	}
	switch {
	case len(csvs) == 0:
		return csv, nil, model.Problemf(model.CodeInvalidBundle, f.dir, "the bundle holds no %s", olm.KindCSV).WithFix("put one in manifests/")
	case len(csvs) > 1:
		return csv, nil, model.Problemf(model.CodeInvalidBundle, csvs[1].Path, "the bundle has another %s in %s", olm.KindCSV, path.Base(csvs[0].Path)).
			WithFix("give each version its own folder")
	}
	return csvs[0], stored, nil
}

func (r *Reader) parseManifest(t *tree.Tree, file tree.File) (m *manifestFile, csvs []manifest.Object, err error) {
	data, err := t.Read(file)
	if err != nil {
		return nil, nil, err
	}
	objects, problems := r.parser.Skim(file.Path, data)
	if len(problems) > 0 {
		return nil, nil, problems[0]
	}
	m = &manifestFile{digest: r.env.Files.Put(data)}
	for i, o := range objects {
		objects[i].File = m.digest
		if o.Kind == olm.KindCSV {
			csvs, m.hasCSV = append(csvs, o), true
		}
	}
	m.objects.AddObjects(slices.DeleteFunc(objects, func(o manifest.Object) bool { return o.Kind == olm.KindCSV }))
	return m, csvs, nil
}

// at points err at file: a remembered error names the first copy that was read.
func at(file tree.File, err error) model.Problem {
	p := model.AsProblem(err, model.CodeInvalidBundle, "")
	p.Path = file.Path
	return p
}
