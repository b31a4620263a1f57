//go:build e2e

package signed_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/source/ocitest"
	"example.com/hubd/internal/testenv"
)

// workshop returns a folder, and a function that runs a tool there. A tool that
// asks for anything but loopback meets a proxy that fails the test.
func workshop(t *testing.T) (dir string, run func(tool string, args ...string) string) {
	t.Helper()
	dir = t.TempDir()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("a tool asked for %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(proxy.Close)
	return dir, func(tool string, args ...string) string {
		t.Helper()
		cmd := exec.Command(testenv.Tool(t, tool), args...)
		cmd.Dir = dir
		cmd.Env = []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH"), "COSIGN_PASSWORD=", "HTTP_PROXY=" + proxy.URL, "HTTPS_PROXY=" + proxy.URL}
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s %v: %v\n%s", tool, args, err, out)
		}
		return string(out)
	}
}

// TestRealHelm has Helm take an archive that the hub packed, then package, sign,
// index and push its content for the hub to read.
func TestRealHelm(t *testing.T) {
	const version = "1.0.0+b7"
	key, stranger := charttest.NewKey(t, packet.PubKeyAlgoRSA), charttest.NewKey(t, packet.PubKeyAlgoEdDSA)
	var ring bytes.Buffer
	if err := key.SerializePrivate(&ring, nil); err != nil {
		t.Fatal(err)
	}
	for _, tool := range []string{"helm", "helm4"} {
		t.Run(tool, func(t *testing.T) {
			dir, run := workshop(t)
			hubtest.WriteFiles(t, dir, map[string]string{"secring.gpg": ring.String(), "packed.tgz": string(charttest.New("widget", version).Archive(t))})
			if out := run(tool, "template", "packed.tgz"); !strings.Contains(out, "kind: Deployment") {
				t.Errorf("helm renders the hub's archive as %s", out)
			}
			registry, server := ocitest.Serve(t), httptest.NewServer(http.FileServer(http.Dir(dir)))
			defer server.Close()
			run("tar", "-xzf", "packed.tgz")
			run(tool, "package", "widget", "--sign", "--key", "Widget team", "--keyring", "secring.gpg", "--destination", "repo")
			run(tool, "repo", "index", "repo")
			run(tool, "push", "--plain-http", "repo/widget-"+version+".tgz", registry.URL("charts"))

			for _, address := range []string{server.URL + "/repo", registry.URL("charts/widget")} {
				h := hubtest.New(t,
					model.Source{Name: "undeclared", URL: address},
					model.Source{Name: "right", URL: address, SigningKey: key.Public},
					model.Source{Name: "wrong", URL: address, SigningKey: stranger.Public})
				want(t, h, "undeclared/helm/widget", version, "provenance present")
				want(t, h, "wrong/helm/widget", version, "provenance present", model.CodeInvalidSignature)
				r := want(t, h, "right/helm/widget", version, "provenance verified")
				if r.Published.IsZero() || len(r.Images) != 1 || !strings.HasPrefix(r.Signature.Signer, charttest.Signer) {
					t.Errorf("%s: got %+v, signed by %s", address, r, r.Signature.Signer)
				}
			}
		})
	}
}

func TestRealCosign(t *testing.T) {
	dir, run := workshop(t)
	run("cosign", "generate-key-pair")
	key := "file:" + filepath.Join(dir, "cosign.pub")
	for form, asBundle := range map[string]bool{"as a referrer": true, "under a tag": false} {
		t.Run(form, func(t *testing.T) {
			registry := ocitest.Serve(t)
			chart := registry.Host + "/widget@" + string(registry.PushChart("widget:1.0.0", charttest.New("widget", "1.0.0").Archive(t)))
			bundle := registry.Host + "/bundle@" + string(registry.PushImage("bundle", nil, map[string]string{
				"manifests/csv.yaml": "{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, metadata: {name: widget.v1}, spec: {version: 1.0.0}}",
			}))
			registry.PushCatalog("catalog:1", map[string]string{"catalog.json": fmt.Sprintf(`
				{"schema": "olm.package", "name": "widget", "defaultChannel": "stable"}
				{"schema": "olm.channel", "package": "widget", "name": "stable", "entries": [{"name": "widget.v1"}]}
				{"schema": "olm.bundle", "package": "widget", "name": "widget.v1", "image": %q, "properties": [{"type": "olm.package", "value": {"version": "1.0.0"}}]}`, bundle)})
			run("cosign", "sign", "--yes", "--key", "cosign.key", "--use-signing-config=false", "--tlog-upload=false", fmt.Sprint("--new-bundle-format=", asBundle), chart, bundle)

			for method, address := range map[string]string{"helm": registry.URL("widget"), "olm": registry.URL("catalog:1")} {
				h := hubtest.New(t,
					model.Source{Name: "undeclared", URL: address},
					model.Source{Name: "right", URL: address, SigningKey: key},
					model.Source{Name: "wrong", URL: address, SigningKey: ocitest.NewKey(t).Public})
				want(t, h, "undeclared/"+method+"/widget", "1.0.0", "cosign present")
				want(t, h, "right/"+method+"/widget", "1.0.0", "cosign verified")
				want(t, h, "wrong/"+method+"/widget", "1.0.0", "cosign present", model.CodeInvalidSignature)
			}
		})
	}
}
