//go:build e2e

package helmrepo_test

import (
	"bytes"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/source/ocitest"
	"example.com/hubd/internal/testenv"
)

// TestRealHelm has Helm take an archive that the hub packed, then package, sign,
// index and push its content for the hub to read.
func TestRealHelm(t *testing.T) {
	key, public := newPGPKey(t, packet.PubKeyAlgoRSA)
	for _, tool := range []string{"helm", "helm4"} {
		t.Run(tool, func(t *testing.T) {
			dir := t.TempDir()
			run := func(name string, args ...string) string {
				t.Helper()
				cmd := exec.Command(testenv.Tool(t, name), args...)
				cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH")}
				out, err := cmd.CombinedOutput()
				if err != nil {
					t.Fatalf("%s %v: %v\n%s", name, args, err, out)
				}
				return string(out)
			}
			var ring bytes.Buffer
			if err := errors.Join(
				key.SerializePrivate(&ring, nil),
				os.WriteFile(filepath.Join(dir, "secring.gpg"), ring.Bytes(), 0o600),
				os.WriteFile(filepath.Join(dir, "packed.tgz"), charttest.New("widget", "1.0.0+b7").Archive(t), 0o600),
			); err != nil {
				t.Fatal(err)
			}
			if out := run(tool, "template", "packed.tgz"); !strings.Contains(out, "kind: Deployment") {
				t.Errorf("helm renders the hub's archive as %s", out)
			}
			registry, server := ocitest.Serve(t), httptest.NewServer(http.FileServer(http.Dir(dir)))
			defer server.Close()
			run("tar", "-xzf", "packed.tgz")
			run(tool, "package", "widget", "--sign", "--key", "Widget team", "--keyring", "secring.gpg", "--destination", "repo")
			run(tool, "repo", "index", "repo")
			run(tool, "push", "--plain-http", "repo/widget-1.0.0+b7.tgz", registry.URL("charts"))

			for _, address := range []string{server.URL + "/repo", registry.URL("charts/widget")} {
				got := readAll(t, model.Source{URL: address, SigningKey: public})
				wantReleases(t, got, "widget 1.0.0+b7")
				wantProblems(t, got)
				r := got.Releases[0]
				wantSignature(t, r, "provenance verified")
				if r.Published.IsZero() || got.Partial || !strings.HasPrefix(r.Signature.Signer, "Widget team <widgets@example.com> (") {
					t.Errorf("%s: got %+v, signed by %s", address, r, r.Signature.Signer)
				}
			}
		})
	}
}
