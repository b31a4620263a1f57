//go:build e2e

package registry_test

import (
	"strings"
	"testing"

	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/testenv"
)

// skopeo pulls with the library that opm, OLM v1 and CRI-O use.
func TestSkopeoPullsButCannotPush(t *testing.T) {
	s := newShop(t, hubtest.Options{})
	copyImage := func(from, to string) (string, error) {
		cmd := testenv.Command(testenv.Tool(t, "skopeo"), "--insecure-policy", "copy", "--preserve-digests", "--src-tls-verify=false", "--dest-tls-verify=false", from, to)
		cmd.Env = []string{"HOME=" + t.TempDir()}
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	layout := "oci:" + t.TempDir() + ":copy"
	for _, image := range []string{on(s.Hub, "catalogs/s"), pullCatalog(t, on(s.Hub, "catalogs/s"))["op-0"].DefaultChannel.Bundles["op-0.v1.0.0"].Image} {
		if out, err := copyImage("docker://"+image, layout); err != nil {
			t.Fatalf("%s: %v: %s", image, err, out)
		}
	}
	if out, err := copyImage(layout, "docker://"+on(s.Hub, "bundles/s/op-1:9.9.9")); err == nil || !strings.Contains(out, "read-only") {
		t.Errorf("a push gives %v: %s", err, out)
	}
}
