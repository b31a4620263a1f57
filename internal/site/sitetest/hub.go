package sitetest

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/hubd/internal/format/settings"
	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/testenv"
)

// Attack is in each text of the operator "hostile".
const Attack = `'"><script>pwned()</script><img src=x onerror=pwned()>$(pwned);`

// A Hub serves a copy of the examples, and two operators that are hard to
// show: "hostile", and "giant", whose CRD needs several pages.
type Hub struct {
	*hubtest.Hub
	// Dir is the copy, which the test may change and sync again.
	Dir      string
	Settings settings.File
}

// NewHub returns a hub that has synced.
func NewHub(t testing.TB, options hubtest.Options) *Hub {
	t.Helper()
	h := &Hub{Hub: hubtest.Start(t, options), Dir: t.TempDir()}
	check(t, os.CopyFS(h.Dir, os.DirFS(filepath.Join(testenv.Root(t), "examples"))))
	hubtest.WriteFiles(t, h.Dir, hardCases())
	file, err := settings.Load(filepath.Join(h.Dir, "sources.yaml"))
	check(t, err)
	file.Sources = append(file.Sources, model.Source{Name: "hard", URL: filepath.Join(h.Dir, "hard"), Curated: true})
	h.Settings = *file
	h.Apply(h.Settings)
	h.Sync()
	return h
}

func hardCases() map[string]string {
	quoted, _ := json.Marshal(Attack) // text cannot fail
	icon := `<svg xmlns="http://www.w3.org/2000/svg" onload="pwned()"><script>pwned()</script><image href="https://example.com/pwned"/><circle r="9"/></svg>`
	fill := strings.NewReplacer("ATTACK", string(quoted), "ICON", base64.StdEncoding.EncodeToString([]byte(icon))).Replace
	files := map[string]string{
		"hard/chart/Chart.yaml": fill(`{apiVersion: v2, name: hostile, version: 1.0.0+a.b, description: ATTACK, appVersion: ATTACK, home: "javascript:pwned()",
  icon: "data:image/svg+xml;base64,ICON", keywords: [ATTACK], maintainers: [{name: ATTACK, email: ATTACK, url: "javascript:pwned()"}]}`),
		"hard/chart/README.md": "# " + Attack + "\n\n[a](javascript:pwned()) ![b](https://example.com/b.png) [c](#main) <a href='/publish'>d</a>\n" +
			`<style>*{display:none}</style><iframe src="https://example.com"></iframe><form action="https://example.com"></div></main>`,
		"hard/chart/values.yaml":        fill("# ATTACK\nATTACK: ATTACK\n"),
		"hard/chart/values.schema.json": fill(`{"properties": {"a": {"description": ATTACK, "$ref": "#/properties/a"}}}`),
		"hard/giant/Chart.yaml":         "{apiVersion: v2, name: giant, version: 1.0.0}",
		"hard/giant/crds/giant.yaml":    giantCRD(),
	}
	for _, version := range []string{"1.0.0", "1.1.0"} {
		at := "hard/bundles/" + version
		files[at+"/metadata/annotations.yaml"] = fill(`annotations:
  operators.operatorframework.io.bundle.package.v1: hostile
  operators.operatorframework.io.bundle.channels.v1: "stable,../<b>$(pwned)?#"
  operators.operatorframework.io.bundle.channel.default.v1: stable`)
		files[at+"/manifests/hostile.clusterserviceversion.yaml"] = fmt.Sprintf(fill(hostileCSV), version)
		files[at+"/manifests/crd.yaml"] = fmt.Sprintf(fill(crd), "Trap", "traps",
			fill(`{type: object, description: ATTACK, properties: {ATTACK: {type: string, description: "https://example.com/\"onclick=\"pwned()", default: ATTACK, pattern: "`+version+`<b>"}}}`))
	}
	return files
}

const hostileCSV = `apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: hostile.v%[1]s
  annotations: {description: ATTACK, categories: ATTACK, olm.skipRange: "<%[1]s", alm-examples: '[{"apiVersion": "example.com/v1", "kind": "Trap", "x": "</pre><b>"}]'}
spec:
  version: %[1]s
  displayName: ATTACK
  description: ATTACK
  provider: {name: ATTACK}
  links: [{name: ATTACK, url: "javascript:pwned()"}, {name: ATTACK, url: "https://example.com/\"onclick=\"pwned()"}]
  icon: [{mediatype: image/png, base64data: ICON}]
  installModes: [{type: AllNamespaces, supported: true}]
  customresourcedefinitions: {owned: [{name: traps.example.com, kind: Trap, version: v1, description: ATTACK}]}
  install:
    strategy: deployment
    spec:
      clusterPermissions: [{serviceAccountName: ATTACK, rules: [{apiGroups: [ATTACK], resources: [ATTACK], verbs: [ATTACK, "*"]}]}]
      deployments: [{name: hostile, spec: {template: {spec: {containers: [{name: ATTACK, image: "example.com/a;pwned"}, {name: b, image: "example.com/b:1"}]}}}}]
`

const crd = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]s.example.com}
spec:
  group: example.com
  names: {kind: %[1]s, plural: %[2]s}
  scope: Namespaced
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: %[3]s}}
`

// giantCRD has three large groups of fields, of which the last repeats the second.
func giantCRD() string {
	group := func(name string) string {
		var fields []string
		for i := range 400 {
			fields = append(fields, fmt.Sprintf("%s%d: {type: string, description: %s}", name, i, strings.Repeat("Some words. ", 80)))
		}
		return "{type: object, properties: {" + strings.Join(fields, ", ") + "}}"
	}
	return fmt.Sprintf(crd, "Giant", "giants",
		"{type: object, properties: {spec: {type: object, properties: {head: "+group("hair")+", left: "+group("toe")+", right: "+group("toe")+"}}}}")
}
