package acceptance

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/hubd/internal/format/settings"
	"example.com/hubd/internal/hubtest/binary"
	"example.com/hubd/internal/hubtest/generate"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store/pgtest"
)

// A spelling writes YAML documents as one file that means the same.
type spelling func(documents ...string) string

func plainly(documents ...string) string { return strings.Join(documents, "---\n") }

func spellings(t *testing.T) map[string]spelling {
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	comments := func(documents ...string) string {
		commented := regexp.MustCompile(`(?m)^(.+)$`).ReplaceAllString(plainly(documents...), "$1  # kind: Other\n\n# ---")
		return "# Copyright: the authors\n" + commented
	}
	empty := func(documents ...string) string {
		return "---\n---\n" + strings.Join(documents, "---\n# nothing\n---\n") + "---\n\n---\n"
	}
	stream := func(documents ...string) (text string) {
		for _, document := range documents {
			text += asJSON(t, document)
		}
		return text
	}
	return map[string]spelling{
		"crlf":         func(d ...string) string { return crlf(plainly(d...)) },
		"bom":          func(d ...string) string { return "\uFEFF" + plainly(d...) },
		"comments":     comments,
		"empty":        empty,
		"unended":      func(d ...string) string { return strings.TrimSpace(plainly(d...)) },
		"json":         stream,
		"json-windows": func(d ...string) string { return "\uFEFF" + crlf(stream(d...)) },
		"everything":   func(d ...string) string { return "\uFEFF" + crlf(comments(empty(d...))) },
	}
}

func asList(documents ...string) string {
	list := "apiVersion: v1\nkind: List\nitems:\n"
	for _, document := range documents {
		list += "- " + strings.ReplaceAll(strings.TrimSpace(document), "\n", "\n  ") + "\n"
	}
	return list
}

const (
	spelledChannel = `apiVersion: hubd/v1
kind: Operator
name: widget
description: Runs widgets.
keywords: [widget, gadget]
maintainers:
  - name: Widget team
    email: widgets@example.com
defaultChannel: stable
releases:
  - version: 1.10.0
    channels: [stable]
    install:
      manifest: {url: install.yaml}
`
	spelledRole = `apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: widget
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
`
	spelledController = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: widget
spec:
  template:
    spec:
      containers:
        - name: manager
          image: registry.example.com/widget:v1.10.0
`
)

// spelledFiles returns one operator in each way that it can be published from a folder.
func spelledFiles(spell, spellObjects spelling) map[string]string {
	const dir = "operators/widget/1.0.0/"
	bundle := generate.Bundle("widget", 0)
	crd := bundle[dir+"manifests/crd.yaml"]
	install := spellObjects(crd, spelledRole, spelledController)
	return map[string]string{
		"channel/hubd.yaml": spell(spelledChannel), "channel/install.yaml": install,
		"plain/widget/1.10.0/install.yaml": install,
		"bundle/manifests/csv.yaml":        spellObjects(bundle[dir+"manifests/csv.yaml"]),
		"bundle/manifests/more.yaml":       spellObjects(crd, spelledRole),
		"bundle/metadata/annotations.yaml": spell(bundle[dir+"metadata/annotations.yaml"]),
	}
}

func TestEverySpellingOfASourceGivesOneRelease(t *testing.T) {
	trees := map[string]map[string]string{"clean": spelledFiles(plainly, plainly), "list": spelledFiles(plainly, asList)}
	for name, spell := range spellings(t) {
		trees[name] = spelledFiles(spell, spell)
	}
	trees["json-list"] = spelledFiles(plainly, func(d ...string) string { return asJSON(t, asList(d...)) })
	releases := map[string]string{
		"channel": "manifest/widget/releases/1.10.0", "web": "manifest/widget/releases/1.10.0",
		"plain": "manifest/widget/releases/1.10.0", "bundle": "olm/widget/releases/1.0.0",
	}
	var sources []model.Source
	for name, files := range trees {
		dir := folderOf(t, files)
		for _, form := range []string{"channel", "plain", "bundle"} {
			sources = append(sources, model.Source{Name: name + "." + form, URL: filepath.Join(dir, form)})
		}
		sources = append(sources, model.Source{Name: name + ".web", URL: serveHTTP(t, http.FileServer(http.Dir(dir)).ServeHTTP) + "/channel/"})
	}
	hub := binary.Serve(t, binary.Options{DatabaseURL: pgtest.URL(t), SourcesFile: binary.SourcesFile(t, sources...)})

	// What names the bytes, the place or the time must differ.
	particular := regexp.MustCompile(`sha256:\w+|127\.0\.0\.1:\d+|\d{4}-\d\d-\d\dT[^"]+|[\w-]+\.(channel|web|plain|bundle)/`)
	read := func(t *testing.T, name, form string) (meaning any) {
		wantCodes(t, hub, name+"."+form)
		path := "/packages/" + name + "." + form + "/" + releases[form]
		if r := binary.JSON[model.ReleaseDetail](hub, path); len(r.CRDs) != 1 || len(r.Images) != 1 {
			t.Errorf("the footprint is %+v", r.Footprint)
		}
		must(t, json.Unmarshal(particular.ReplaceAll(hub.Get(model.APIPrefix+path).Body, nil), &meaning))
		// The schema is parsed only when it is asked for.
		contains(t, string(hub.Get(model.APIPrefix+path+"/schemas/example.com/widget_v1.json").Body), "replicas")
		return meaning
	}
	for form := range releases {
		want := read(t, "clean", form)
		for name := range trees {
			t.Run(form+"/"+name, func(t *testing.T) {
				if diff := cmp.Diff(want, read(t, name, form)); diff != "" {
					t.Error(diff)
				}
			})
		}
	}
}

const spelledSources = `sources:
  - name: bundles
    url: ./operators
    include: ["widget-*"]
    interval: 2h
  - name: private
    url: https://git.example.com/operators.git
    ref: "1.10"
    auth:
      token: file:token
    public: true
feature:
  - bundles/olm/widget-1
`

func TestEverySpellingOfTheSourcesFileGivesOneHub(t *testing.T) {
	files := generate.Bundles("widget", 2, 1)
	files["clean.yaml"] = spelledSources
	for name, spell := range spellings(t) {
		files[name+".yaml"] = spell(spelledSources)
	}
	dir := folderOf(t, files, generate.Bundle("other", 0))
	want, err := settings.Load(filepath.Join(dir, "clean.yaml"))
	must(t, err)
	for name := range spellings(t) {
		if got, err := settings.Load(filepath.Join(dir, name+".yaml")); err != nil || !cmp.Equal(want, got) {
			t.Errorf("%s: %v\n%s", name, err, cmp.Diff(want, got))
		}
	}
	hub := binary.Serve(t, binary.Options{DatabaseURL: pgtest.URL(t), SourcesFile: filepath.Join(dir, "everything.yaml")})
	if status := hub.AwaitSync("bundles"); status.Packages != 2 || !binary.JSON[model.Operator](hub, "/operators/widget-1").Featured {
		t.Errorf("%+v", status)
	}
}
