//go:build e2e

package install

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/operator-framework/api/crds"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/testenv"
)

// A terminal is a user's shell, with real tools and a real API server.
type terminal struct {
	*testenv.Cluster
	dir, bin string
}

func newTerminal(t *testing.T, cluster *testenv.Cluster, helm string) terminal {
	t.Helper()
	term := terminal{Cluster: cluster, dir: t.TempDir(), bin: t.TempDir()}
	check(t, os.Symlink(testenv.Tool(t, helm), filepath.Join(term.bin, "helm")))
	check(t, os.Symlink(testenv.Tool(t, "kubectl"), filepath.Join(term.bin, "kubectl")))
	return term
}

func (term terminal) try(t *testing.T, script string) (string, error) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = term.dir, term.Command(t, "kubectl").Env
	cmd.Env = append(cmd.Env, "HUBD_TOKEN="+token, "TMPDIR="+term.dir, "PATH="+term.bin+":"+os.Getenv("PATH"))
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func (term terminal) paste(t *testing.T, steps []Step) {
	t.Helper()
	if len(steps) == 0 {
		t.Fatal("no steps")
	}
	for _, step := range steps {
		term.run(t, step.Command)
	}
}

func (term terminal) run(t *testing.T, script string) string {
	t.Helper()
	out, err := term.try(t, script)
	if err != nil {
		t.Fatalf("%s\n%v: %s", script, err, out)
	}
	return out
}

func (term terminal) want(t *testing.T, script, want string) {
	t.Helper()
	if got := term.run(t, script); got != want {
		t.Errorf("%s\nprinted %q, want %q", script, got, want)
	}
}

const token = "read-token"

// serve returns the address of a private hub that has one file.
func serve(t *testing.T, path string, data []byte) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != token || r.URL.EscapedPath() != path {
			http.NotFound(w, r)
		} else if _, err := w.Write(data); err != nil {
			t.Error(err)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestStepsWithRealTools(t *testing.T) {
	cluster := testenv.APIServer(t)
	for _, helm := range []string{"helm", "helm4"} {
		t.Run(helm, func(t *testing.T) { testHelm(t, newTerminal(t, cluster, helm), helm) })
	}
	for name, test := range map[string]func(*testing.T, terminal){
		"manifests": testManifests, "bundle without OLM": testBundleWithoutOLM, "OLM v0": testOLMv0, "Flux": testFluxFolder,
	} {
		t.Run(name, func(t *testing.T) { test(t, newTerminal(t, cluster, "helm")) })
	}
}

func testHelm(t *testing.T, term terminal, helm string) {
	const archive, greeting = "widget-1.2.0+build.1.tgz", "it's $HOME\nEOF\n`on`"
	chart, err := filepath.Abs("testdata/chart")
	check(t, err)
	repository := httptest.NewServer(http.FileServer(http.Dir(term.dir)))
	defer repository.Close()
	oci := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer oci.Close()
	ociURL := "oci://" + oci.Listener.Addr().String() + "/charts"
	term.run(t, fmt.Sprintf("helm package %s -d repo; helm repo index repo; helm push repo/%s %s --plain-http", quote(chart), archive, ociURL))

	term.run(t, "mkdir widget") // as in a clone of the publisher's repository

	for place, address := range map[string]string{"http": repository.URL + "/repo", "oci": ociURL, "hub": ""} {
		t.Run(place, func(t *testing.T) {
			r := chartRequest(address)
			r.Namespace = helm + "-" + place
			r.PrivateHub, r.HubURL = true, serve(t, model.FilePath(r.Release.Helm.Archive, archive), read(t, filepath.Join(term.dir, "repo", archive)))
			r.Release.Helm.SuggestedValues, err = json.Marshal(object{"greeting": greeting})
			check(t, err)
			option := optionFor(t, r, Helm)
			settings := "kubectl get configmap settings --ignore-not-found -o 'jsonpath={.data.greeting}' -n " + r.Namespace

			term.paste(t, option.Steps)
			term.want(t, settings, greeting)
			term.run(t, `kubectl patch crd axles.example.com cogs.example.com gears.example.com --type json -p '[{"op":"replace","path":"/spec/versions/0/served","value":false}]'`)
			term.paste(t, option.Upgrade.Steps)
			term.want(t, settings, greeting)
			term.paste(t, option.Uninstall.Steps)
			term.want(t, settings, "")
			term.want(t, "kubectl get crd axles.example.com cogs.example.com gears.example.com -o 'jsonpath={..served}'", "true true true")
		})
	}
}

// manifestsOnHub has a resource of its own CRD, and names no namespace.
func manifestsOnHub(t *testing.T) Request {
	t.Helper()
	text := strings.ReplaceAll(string(read(t, "testdata/bundle/crd.yaml")), "example.com", "plain.example.com") +
		"---\n{apiVersion: plain.example.com/v1, kind: Widget, metadata: {name: first}}\n"
	r := manifestRequest(t, text)
	r.PrivateHub, r.HubURL = true, serve(t, model.FilePath(model.DigestOf([]byte(text)), "install.yaml"), []byte(text))
	return r
}

func testManifests(t *testing.T, term terminal) {
	r := manifestsOnHub(t)
	r.Namespace = "plain"
	option := optionFor(t, r, Kubectl)
	term.paste(t, option.Steps)
	term.paste(t, option.Upgrade.Steps)
	term.want(t, "kubectl get widgets.plain.example.com -n plain -o name", "widget.plain.example.com/first")
	term.paste(t, option.Uninstall.Steps)
	term.want(t, "kubectl get crd widgets.plain.example.com --ignore-not-found", "")
}

func testFluxFolder(t *testing.T, term terminal) {
	term.run(t, `git init -q --bare remote.git; git clone -q remote.git clone; cd clone
git config user.name Test; git config user.email test@example.com`)
	term.dir = filepath.Join(term.dir, "clone")
	term.paste(t, optionFor(t, manifestsOnHub(t), Flux).Steps)

	protected := map[string]bool{}
	for _, o := range parse(t, []byte(term.run(t, "git clone -q ../remote.git ../pulled; kubectl kustomize ../pulled/widget"))) {
		protected[o.Kind+" "+o.Namespace+"/"+o.Name] = fieldsAt(fieldsAt(o.Unstructured(), "metadata"), "annotations")["kustomize.toolkit.fluxcd.io/prune"] == "disabled"
	}
	const want = "map[CustomResourceDefinition /widgets.plain.example.com:true Namespace /widget:true Widget widget/first:false]"
	if got := fmt.Sprint(protected); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// addKind adds a CRD that takes any fields, in place of another project's.
func addKind(t *testing.T, cluster *testenv.Cluster, group, kind string) {
	t.Helper()
	plural := strings.ToLower(kind) + "s"
	schema := object{"openAPIV3Schema": object{"type": "object", "x-kubernetes-preserve-unknown-fields": true}}
	cluster.Run(t, toYAML(newObject("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", plural+"."+group, object{
		"group": group, "scope": "Namespaced", "names": object{"kind": kind, "plural": plural},
		"versions": []object{{"name": "v1", "served": true, "storage": true, "schema": schema}},
	})), "kubectl", "create", "-f", "-")
	cluster.Run(t, "", "kubectl", "wait", "--for", "condition=Established", "crd/"+plural+"."+group)
}

func testBundleWithoutOLM(t *testing.T, term terminal) {
	addKind(t, term.Cluster, "cert-manager.io", "Issuer")
	addKind(t, term.Cluster, "cert-manager.io", "Certificate")
	r, files := bundleRequest(t)
	r.Namespace, r.Release.OLM.InstallModes = "toys", []string{singleNamespace}
	rendered, err := RenderBundle(t.Context(), &r.Release.Release, r.Namespace, files.Open)
	check(t, err)
	r.PrivateHub, r.HubURL = true, serve(t, r.Ref.ManifestsPath(r.Release.Version, r.Namespace), rendered)

	option := optionFor(t, r, Kubectl)
	term.paste(t, option.Steps)
	term.run(t, `kubectl create deployment widget-v1 --image example.com/widget -n toys; kubectl create deployment users-own --image example.com/app -n toys
kubectl label deployment widget-v1 -n toys hubd/package=widget hubd/version=1-0-0`)
	term.paste(t, option.Upgrade.Steps)
	term.want(t, "kubectl get deployments -n toys -o 'jsonpath={.items[*].metadata.name}'", "users-own widget")
	term.run(t, "kubectl delete deployment users-own -n toys")
	const mayRead = "kubectl auth can-i get configmaps --as system:serviceaccount:toys:widget -n "
	term.want(t, mayRead+"toys-watched; "+mayRead+"default || true", "yes\nno")
	term.paste(t, option.Uninstall.Steps)
	term.want(t, "kubectl get deployments -n toys -o name; kubectl get crd widgets.example.com -o name", "customresourcedefinition.apiextensions.k8s.io/widgets.example.com")
}

// testOLMv0 has OLM's own CRDs judge the objects, and plays OLM's part by hand.
func testOLMv0(t *testing.T, term terminal) {
	for _, crd := range []any{crds.CatalogSource(), crds.OperatorGroup(), crds.Subscription(), crds.InstallPlan()} {
		data, err := json.Marshal(crd)
		check(t, err)
		term.Run(t, string(data), "kubectl", "create", "-f", "-")
	}
	term.run(t, "kubectl wait --for condition=Established crd --all")

	for i, mode := range []string{allNamespaces, ownNamespace, singleNamespace, multiNamespace} {
		r, _ := bundleRequest(t)
		r.Namespace, r.Channel, r.Release.OLM.InstallModes = fmt.Sprint("olm-", i), "3.10", []string{mode}
		if mode == allNamespaces {
			r.Source.CatalogImage, r.HubCatalogImage = "", "hub.example.com/catalogs/main:latest"
			term.run(t, createNamespace(r.Namespace).Command+"\n"+apply(newObject("operators.coreos.com/v1", "OperatorGroup", r.Namespace, "earlier", nil)))
		}
		option := optionFor(t, r, OLMv0)
		approval := len(option.Steps) - 1
		term.paste(t, option.Steps[:approval])
		term.want(t, "kubectl get operatorgroups -o name -n "+r.Namespace+" | grep -c .", "1")

		term.run(t, apply(newObject(olmV0API, "InstallPlan", r.Namespace, "plan", object{"approval": "Manual", "approved": false, "clusterServiceVersionNames": []string{}})))
		term.run(t, command("kubectl", "patch", "subscription/widget", "-n", r.Namespace, "--subresource", "status", "--type", "merge", "-p",
			`{"status":{"lastUpdated":"2020-01-01T00:00:00Z","installPlanRef":{"name":"plan"},"conditions":[{"type":"InstallPlanPending","status":"True"}]}}`))
		term.paste(t, option.Steps[approval:])
		term.want(t, "kubectl get installplan plan -o 'jsonpath={.spec.approved}' -n "+r.Namespace, "true")
		term.paste(t, option.Uninstall.Steps)
		term.want(t, "kubectl get subscriptions,catalogsources -o name -n "+r.Namespace, "")
	}
}
