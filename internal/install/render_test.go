package install

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
)

// render returns each object's kind, namespace and name in order, and the objects by those.
func render(t *testing.T, r Request, files *source.MemoryFiles) ([]string, map[string]*yamldoc.Node) {
	t.Helper()
	data, err := RenderBundle(t.Context(), &r.Release.Release, "toys", files.Open)
	check(t, err)
	var names []string
	nodes := map[string]*yamldoc.Node{}
	for _, o := range parse(t, data) {
		name := o.Kind + " " + o.Namespace + "/" + o.Name
		names, nodes[name] = append(names, name), o.Node
	}
	return names, nodes
}

func wantField(t *testing.T, node *yamldoc.Node, path, want string) {
	t.Helper()
	wanted, err := yamldoc.ParseOne([]byte(want))
	check(t, err)
	if diff := cmp.Diff(yamldoc.Value(wanted), yamldoc.Value(yamldoc.Get(node, strings.Fields(path)...))); diff != "" {
		t.Errorf("%s:\n%s", path, diff)
	}
}

func TestRenderForAllNamespaces(t *testing.T) {
	r, files := bundleRequest(t)
	names, objects := render(t, r, files)
	if diff := cmp.Diff([]string{
		"CustomResourceDefinition /widgets.example.com", "ServiceAccount toys/widget", "ClusterRole /widget:toys:widget",
		"Certificate toys/widget-service-cert", "ClusterRoleBinding /widget-viewer", "ClusterRoleBinding /widget:toys:widget",
		"ConfigMap toys/settings", "Issuer toys/widget-service-cert", "Service toys/widget-service", "Deployment toys/widget",
		"ValidatingWebhookConfiguration /toys.widgets.example.com",
	}, names); diff != "" {
		t.Fatal(diff)
	}
	wantField(t, objects["ClusterRole /widget:toys:widget"], "rules", `
- {apiGroups: [example.com], resources: [widgets], verbs: ["*"]}
- {apiGroups: [""], resources: [configmaps], verbs: [get]}
- {apiGroups: [""], resources: [namespaces], verbs: [get, list, watch]}`)
	wantField(t, objects["ClusterRoleBinding /widget-viewer"], "subjects", `
- {kind: ServiceAccount, name: widget, namespace: toys}
- {kind: ServiceAccount, name: scraper, namespace: monitoring}`)
	wantField(t, objects["ConfigMap toys/settings"], "metadata", `{name: settings, namespace: toys, labels: {hubd/package: widget}}`)
	wantField(t, objects["Service toys/widget-service"], "spec", `{ports: [{name: https-443, port: 443, targetPort: 9443}], selector: {app: widget}}`)
	wantField(t, objects[names[0]], "spec conversion webhook clientConfig service", `{name: widget-service, namespace: toys, path: /convert, port: 443}`)
	wantField(t, objects[names[0]], "metadata", `{name: widgets.example.com, annotations: {cert-manager.io/inject-ca-from: toys/widget-service-cert}}`)

	template := yamldoc.Get(objects["Deployment toys/widget"], "spec", "template")
	wantField(t, template, "metadata annotations", `{certified: "false", olm.operatorNamespace: toys, olm.targetNamespaces: ""}`)
	wantField(t, yamldoc.Items(yamldoc.Get(template, "spec", "containers"))[0], "env", `[{name: LEVEL, value: "1.10"}]`)
	for _, volume := range yamldoc.Items(yamldoc.Get(template, "spec", "volumes")) {
		wantField(t, volume, "secret secretName", "widget-service-cert")
	}
}

func TestRenderKeepsRightsWithinTheWatchedNamespace(t *testing.T) {
	r, files := bundleRequest(t)
	r.Release.OLM.InstallModes = []string{singleNamespace}
	_, objects := render(t, r, files)
	wantField(t, objects["ClusterRole /widget:toys:widget"], "rules", `[{apiGroups: [example.com], resources: [widgets], verbs: ["*"]}]`)
	for _, namespace := range []string{"toys", "toys-watched"} {
		wantField(t, objects["RoleBinding "+namespace+"/widget:toys:widget"], "subjects", `[{kind: ServiceAccount, name: widget, namespace: toys}]`)
	}
	wantField(t, objects["Deployment toys/widget"], "spec template metadata annotations olm.targetNamespaces", "toys-watched")
	webhook := yamldoc.Items(yamldoc.Get(objects["ValidatingWebhookConfiguration /toys.widgets.example.com"], "webhooks"))[0]
	wantField(t, webhook, "namespaceSelector matchExpressions", `[{key: kubernetes.io/metadata.name, operator: In, values: [toys-watched]}]`)
}

func TestACRDIsTheSameHoweverItWasSaved(t *testing.T) {
	const start, name = "apiVersion: apiextensions.k8s.io/v1\n", "  name: widgets.example.com\n"
	for _, edit := range [][]string{
		{start, "\n---\n" + start},
		{start, "--- # generated\n" + start},
		{start, "# generated\n---\n" + start},
		{start, "\uFEFF" + start},
		{"\n", "\r\n"},
		{"{type: object}\n", "{type: object}"},
		{name, name + "  resourceVersion: '7'\n"},
	} {
		r, files := bundleRequest(t, append(edit, conversion, "")...)
		names, objects := render(t, r, files)
		wantField(t, objects[names[0]], "", string(read(t, "testdata/bundle/crd.yaml")))
	}
}

func TestRenderSaysWhatPreventsIt(t *testing.T) {
	for reason, edit := range map[string][]string{
		"removed in 1.22":        {"apiextensions.k8s.io/v1", "apiextensions.k8s.io/v1beta1"},
		"which the bundle lacks": {"deploymentName: widget", "deploymentName: other"},
		"manifests/csv.yaml:":    {"notAField: true", "tolerations: true"},
		"no " + kindCSV:          {"kind: " + kindCSV, "kind: Other"},
	} {
		r, files := bundleRequest(t, edit...)
		if _, err := RenderBundle(t.Context(), &r.Release.Release, "toys", files.Open); !errors.Is(err, model.ErrConflict) || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want a conflict with %q", err, reason)
		}
	}
	r, files := bundleRequest(t)
	if _, err := RenderBundle(t.Context(), &r.Release.Release, "../toys", files.Open); !errors.Is(err, model.ErrInvalid) {
		t.Errorf("a bad namespace gives %v", err)
	}
	if _, err := RenderBundle(t.Context(), &r.Release.Release, "toys", new(source.MemoryFiles).Open); err == nil || errors.Is(err, model.ErrConflict) {
		t.Errorf("a missing file gives %v", err)
	}
}
