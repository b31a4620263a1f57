// Package plain turns install manifests, the YAML that kubectl applies, into
// releases, for every kind of source that has them.
package plain

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"example.com/hubd/internal/footprint"
	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/tree"
)

// A File is one manifest.
type File struct {
	// Path is where problems point: a path in the source, or an address without secrets.
	Path string
	// URL is where users can get the file too, if anywhere.
	URL  string
	Data []byte
}

// Load returns the content of files.
func Load(t *tree.Tree, files []tree.File) ([]File, error) {
	loaded := make([]File, len(files))
	for i, f := range files {
		data, err := t.Read(f)
		if err != nil {
			return nil, err
		}
		loaded[i] = File{Path: f.Path, Data: data}
	}
	return loaded, nil
}

// Read returns the release that files install together. Its name and version
// are what the controller's labels and image suggest, and may be empty; a
// caller that knows better sets them.
func Read(env *source.Env, files []File) (source.Result, error) {
	type parsed struct {
		File
		objects []manifest.Object
	}
	all := make([]parsed, len(files))
	for i, f := range files {
		objects, problems := manifest.Skim(f.Path, f.Data)
		if len(problems) > 0 {
			return source.Result{}, problems[0]
		}
		if len(objects) == 0 {
			return source.Result{}, model.Problemf(model.CodeInvalidManifest, f.Path, "the file holds no Kubernetes object").
				WithFix("point at the YAML itself, not at a page that shows it")
		}
		all[i] = parsed{f, objects}
	}
	slices.SortStableFunc(all, func(a, b parsed) int { return cmp.Compare(stage(a.objects), stage(b.objects)) })

	r := &model.Release{Method: model.MethodManifest, Manifest: &model.PlainManifest{}}
	var objects []manifest.Object
	var stored []model.File
	for _, f := range all {
		file := model.File{Path: path.Base(f.Path), Digest: env.Files.Put(f.Data)}
		stored = append(stored, file)
		r.Manifest.Files = append(r.Manifest.Files, model.ManifestFile{File: file, URL: f.URL})
		for _, o := range f.objects {
			o.File = file.Digest
			objects = append(objects, o)
		}
	}
	// One file keeps its own digest, which is what its publisher announces.
	if r.Digest = stored[0].Digest; len(stored) > 1 {
		slices.SortStableFunc(stored, func(a, b model.File) int { return strings.Compare(a.Path, b.Path) })
		r.Digest = model.DigestOfFiles(stored)
	}
	var warnings []model.Problem
	r.Footprint, warnings = footprint.Of(objects)
	r.Name, r.Version = identify(objects, r.Workloads)
	return source.Result{Release: r, Problems: warnings}, nil
}

// stage orders files so that kubectl finds what each one needs.
func stage(objects []manifest.Object) int {
	switch s := summarize(objects); {
	case s.namespace && !s.workload:
		return 0
	case len(s.crds) > 0 && !s.workload:
		return 1
	case s.namespace:
		return 2
	case s.custom && !s.workload:
		return 5
	case s.workload:
		return 4
	}
	return 3
}

// identify guesses the operator's name and version from its controller.
func identify(objects []manifest.Object, workloads []model.Workload) (name, version string) {
	controllers := slices.DeleteFunc(slices.Clone(objects), func(o manifest.Object) bool { return !isController(o) })
	if len(controllers) == 0 {
		return "", ""
	}
	o := controllers[max(0, slices.IndexFunc(controllers, func(o manifest.Object) bool {
		return strings.Contains(o.Name, "operator") || strings.Contains(o.Name, "controller")
	}))]
	name = cmp.Or(label(o, "part-of"), label(o, "name"), strings.TrimSuffix(o.Name, "-controller-manager"))
	if stem(name) == "" { // "controller" could be anyone's
		name = cmp.Or(stem(o.Namespace), name)
	}
	if version := label(o, "version"); model.ValidVersion(version) {
		return name, version
	}
	for _, w := range workloads {
		for _, c := range w.Containers {
			image, _, _ := strings.Cut(path.Base(c.Image), "@")
			if repository, tag, _ := strings.Cut(image, ":"); w.Name == o.Name && !c.Init && !strings.HasSuffix(repository, "-proxy") && IsVersion(tag) {
				return name, tag
			}
		}
	}
	return name, ""
}

func label(o manifest.Object, key string) string {
	return yamldoc.Text(o.Node, "metadata", "labels", "app.kubernetes.io/"+key)
}

// IsVersion reports whether a folder's name or an image's tag is a version. A
// bare number is more often something else, such as an API version.
func IsVersion(s string) bool {
	digits := strings.TrimPrefix(s, "v")
	return strings.Contains(s, ".") && digits[0] >= '0' && digits[0] <= '9' && model.ValidVersion(s)
}

// NoVersion is the problem of a manifest whose version nothing tells.
func NoVersion(path string) model.Problem {
	return model.Problemf(model.CodeInvalidVersion, path, "nothing tells the manifest's version").
		WithFix("label its Deployment with app.kubernetes.io/version, put it in a folder named for the version, or publish it by a tag")
}
