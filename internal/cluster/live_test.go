//go:build e2e

package cluster_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/hubd/internal/cluster"
	"example.com/hubd/internal/testenv"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(content), 0o644))
}

func crd(group, version, kind, scope, schema string) string {
	return fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[1]s.%[2]s}
spec:
  group: %[2]s
  scope: %[5]s
  names: {kind: %[4]s, plural: %[1]s}
  versions: [{name: %[3]s, served: true, storage: true, schema: {openAPIV3Schema: {type: object, %[6]s}}}]
`, strings.ToLower(kind)+"s", group, version, kind, scope, schema)
}

func deployment(name, image string) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata: {name: %s}
spec:
  selector: {matchLabels: {app: widget}}
  template:
    metadata: {labels: {app: widget}}
    spec: {containers: [{name: manager, image: %q}, {name: proxy, image: "example.com/rbac-proxy:1"}]}
`, name, image)
}

// serveCharts packages two versions of a chart, the second with a field
// retyped, and returns a hub that lists them and the folder of their archives.
func serveCharts(t *testing.T, kube *testenv.Cluster) (hub *url.URL, repository string) {
	t.Helper()
	dir := t.TempDir()
	repository = filepath.Join(dir, "repository")
	for version, size := range map[string]string{"1.0.0": "integer", "2.0.0": "string"} {
		chart := filepath.Join(dir, version)
		write(t, filepath.Join(chart, "Chart.yaml"), "{apiVersion: v2, name: widget, description: Runs widgets., appVersion: '1.10', version: "+version+"}")
		write(t, filepath.Join(chart, "crds", "crd.yaml"), crd("example.com", "v1", "Widget", "Namespaced", "properties: {size: {type: "+size+"}}"))
		write(t, filepath.Join(chart, "templates", "deployment.yaml"), deployment("{{ .Release.Name }}", "example.com/widget:"+version))
		kube.Run(t, "", "helm", "package", chart, "--destination", repository)
	}
	kube.Run(t, "", "helm", "repo", "index", repository)
	charts := httptest.NewServer(http.FileServer(http.Dir(repository)))
	t.Cleanup(charts.Close)

	sources := filepath.Join(dir, "sources.yaml")
	write(t, sources, fmt.Sprintf("sources: [{name: charts, kind: helm, url: %q}]", charts.URL))
	hub = &url.URL{Scheme: "http", Host: testenv.FreeAddress(t)}
	testenv.Background(t, testenv.Binary(t), "serve", "--offline", "--listen", hub.Host, "--data-dir", filepath.Join(dir, "data"), "--sources", sources).
		Await(t, func() bool {
			return exec.Command(testenv.Binary(t), "diff", "--hub", hub.String(), "--fail-on", "never", "charts/helm/widget", "1.0.0", "2.0.0").Run() == nil
		})
	return hub, repository
}

func TestStatusOfARealCluster(t *testing.T) {
	kube := testenv.APIServer(t)
	hub, repository := serveCharts(t, kube)
	var overheard sync.Map
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		request, _ := httputil.DumpRequest(r.In, true)
		overheard.Store(string(request), true)
		r.SetURL(hub)
	}})
	defer proxy.Close()
	expect := func(stdin string, args []string, want ...string) {
		t.Helper()
		cmd := exec.Command(testenv.Binary(t), append([]string{"status", "--hub", proxy.URL, "-o", "json"}, args...)...)
		cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), os.Stderr
		out, err := cmd.Output()
		check(t, err)
		var status cluster.Status
		check(t, json.Unmarshal(out, &status))
		var got []string
		for _, o := range status.Operators {
			words := []string{fmt.Sprintf("%s: %s %s by %s", o.Namespace, o.Name, o.Version, o.Evidence)}
			for _, m := range o.Matches {
				words = append(words, strings.TrimSpace(fmt.Sprintf("newest %s %s", m.Newest, m.Verdict)))
			}
			got = append(append(got, strings.Join(words, ", ")), o.Notes...)
		}
		if diff := cmp.Diff(want, append(got, status.Gaps...)); diff != "" {
			t.Errorf("hubd status %v:\n%s", args, diff)
		}
	}

	archive := func(version string) string { return filepath.Join(repository, "widget-"+version+".tgz") }
	if out, err := exec.Command(testenv.Binary(t), "diff", "--hub", proxy.URL, "widget@1.0.0", archive("2.0.0")).CombinedOutput(); err == nil || !strings.Contains(string(out), "size changed type") {
		t.Errorf("hubd diff: %v\n%s", err, out)
	}
	kube.Run(t, "", "helm", "install", "private-name", archive("1.0.0"), "-n", "private-three", "--create-namespace", "--set", "password=private-word")
	kube.Run(t, "", "helm4", "install", "private-name", archive("1.0.0"), "-n", "private-four", "--create-namespace", "--skip-crds")
	kube.Run(t, "", "helm4", "upgrade", "private-name", archive("2.0.0"), "-n", "private-four")
	kube.Run(t, deployment("by-hand", "example.com/widget:1.0.0")+"---\n"+deployment("other", "example.com/other:1"), "kubectl", "apply", "-f", "-")
	const (
		byHand = "default: widget 1.0.0 by image, newest 2.0.0 breaking"
		four   = "private-four: widget 2.0.0 by helm, newest 2.0.0"
		three  = "private-three: widget 1.0.0 by helm, newest 2.0.0 breaking"
	)
	admin := []string{"--kubeconfig", kube.Kubeconfig}
	expect("", admin, byHand, four, three)
	expect("", append(admin, "-n", "private-three"), three)
	for _, format := range []string{"yaml", "json"} {
		expect(kube.Run(t, "", "kubectl", "get", "deployments,secrets", "-A", "-o", format), []string{"-f", "-"}, byHand, four, three)
	}

	kube.Run(t, "", "kubectl", "create", "clusterrole", "workloads", "--verb=list", "--resource=deployments,statefulsets,daemonsets")
	kube.Run(t, "", "kubectl", "create", "clusterrolebinding", "workloads", "--clusterrole=workloads", "--user=user")
	kube.Run(t, "", "kubectl", "create", "role", "maps", "--verb=list", "--resource=configmaps")
	kube.Run(t, "", "kubectl", "create", "rolebinding", "maps", "--role=maps", "--user=user")
	expect("", []string{"--kubeconfig", kube.UserKubeconfig},
		byHand, strings.Replace(four, "helm", "image", 1), strings.Replace(three, "helm", "image", 1),
		"you may not list secrets, so Helm releases are missed",
		"you may not list configmaps across the cluster, so Helm releases kept in ConfigMaps outside default are missed")

	const anything = "x-kubernetes-preserve-unknown-fields: true"
	kube.Run(t, strings.Join([]string{
		crd("argoproj.io", "v1alpha1", "Application", "Namespaced", anything),
		crd("operators.coreos.com", "v1alpha1", "ClusterServiceVersion", "Namespaced", anything),
		crd("olm.operatorframework.io", "v1", "ClusterExtension", "Cluster", anything),
	}, "---\n"), "kubectl", "apply", "-f", "-")
	kube.Run(t, "", "kubectl", "wait", "crd", "--all", "--for=condition=Established")
	kube.Run(t, `kind: List
apiVersion: v1
items:
  - {apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a}, status: {sync: {status: Synced, revision: 2.0.0}},
     spec: {destination: {namespace: default}, source: {chart: widget, repoURL: "https://mirror.example.com"}}}
  - {apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, metadata: {name: gadget.v3}, spec: {version: 3.0.0}}
  - {apiVersion: olm.operatorframework.io/v1, kind: ClusterExtension, metadata: {name: e}, status: {install: {bundle: {name: gizmo.v4, version: 4.0.0}}},
     spec: {namespace: default, source: {catalog: {packageName: gizmo}}}}
`, "kubectl", "apply", "-f", "-")
	expect("", admin, "default: gadget.v3 3.0.0 by olm-v0", "default: gizmo 4.0.0 by olm-v1", "default: widget 2.0.0 by argocd, newest 2.0.0",
		"only the chart's name and version match the hub's; it may be a copy, or another chart", four, three)

	for request := range overheard.Range {
		if text := fmt.Sprint(request); strings.Contains(text, "private") || !strings.HasPrefix(text, "GET ") {
			t.Errorf("the hub was sent %s", text)
		}
	}
}
