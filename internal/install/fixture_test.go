package install

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/hubd/internal/footprint"
	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return data
}

func parse(t testing.TB, data []byte) []manifest.Object {
	t.Helper()
	objects, problems := manifest.Parse("", data)
	if len(problems) > 0 {
		t.Fatalf("%v\n%s", problems, data)
	}
	return objects
}

func newRequest(method model.Method, release model.Release) Request {
	ref := model.Ref{Source: "main", Method: method, Name: "widget"}
	release.Name, release.Version = ref.Name, "1.2.0"
	entries := []model.ChannelEntry{{Version: release.Version}}
	return Request{
		Ref:     ref,
		Release: &model.ReleaseDetail{Ref: ref, Release: release},
		Package: &model.Package{
			DefaultChannel: "stable",
			Channels:       []model.Channel{{Name: "3.10", Entries: entries}, {Name: "old"}, {Name: "stable", Entries: entries}},
		},
		HubURL: "https://hub.example.com/",
	}
}

func chartRequest(repository string) Request {
	return newRequest(model.MethodHelm, model.Release{Helm: &model.HelmChart{
		Repository: repository, Chart: "widget", Version: "1.2.0+build.1", Archive: model.DigestOf(nil), HasCRDsDir: true,
	}})
}

func manifestRequest(t testing.TB, text string) Request {
	t.Helper()
	f, _ := footprint.Of(parse(t, []byte(text)))
	file := model.ManifestFile{Path: "deploy/install.yaml", Digest: model.DigestOf([]byte(text))}
	return newRequest(model.MethodManifest, model.Release{Footprint: f, Manifest: &model.PlainManifest{Files: []model.ManifestFile{file}}})
}

const conversion = "conversionCRDs: [widgets.example.com]"

// bundleRequest returns the bundle in testdata, after edits: pairs of old and new text.
func bundleRequest(t testing.TB, edits ...string) (Request, *source.MemoryFiles) {
	t.Helper()
	files, olm := &source.MemoryFiles{}, &model.OLMBundle{InstallModes: []string{ownNamespace, allNamespaces}}
	var objects []manifest.Object
	for _, name := range []string{"crd.yaml", "csv.yaml", "extras.yaml"} {
		data := []byte(strings.NewReplacer(edits...).Replace(string(read(t, filepath.Join("testdata/bundle", name)))))
		file := model.File{Path: "manifests/" + name, Digest: files.Put(data)}
		olm.Files = append(olm.Files, file)
		for _, o := range parse(t, data) {
			o.File = file.Digest
			objects = append(objects, o)
		}
	}
	f, _ := footprint.Of(objects)
	if !slices.Contains(edits, conversion) {
		f.Webhooks = append(f.Webhooks, model.Webhook{Name: "widgets.example.com", Type: "conversion"})
	}
	r := newRequest(model.MethodOLM, model.Release{Footprint: f, Bundle: "widget.v1.2.0", OLM: olm})
	r.Source.CatalogImage = "registry.example.com/catalog:latest"
	return r, files
}

func optionFor(t testing.TB, r Request, tool Tool) Option {
	t.Helper()
	options := Options(r)
	i := slices.IndexFunc(options, func(o Option) bool { return o.Tool == tool })
	if i < 0 {
		t.Fatalf("no option for %s", tool)
	}
	return options[i]
}

func scriptOf(steps ...[]Step) string {
	var script strings.Builder
	for _, step := range slices.Concat(steps...) {
		script.WriteString(step.Command + "\n")
	}
	return script.String()
}
