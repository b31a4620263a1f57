//go:build corpus && e2e

package guard

import (
	"strings"
	"testing"

	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/testenv"
)

// The API server's own limits on time and on CEL's cost apply here.
func TestLargestCRDIsGuarded(t *testing.T) {
	crd := string(testenv.LargestManifest(t))
	objects, problems := manifest.Skim("", []byte(crd))
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	_, group, _ := strings.Cut(objects[0].Name, ".")
	cluster := testenv.APIServer(t)
	install(t, cluster, group)()
	cluster.Run(t, crd, "kubectl", "apply", "--server-side", "-f", "-")

	cmd := cluster.Command(t, "kubectl", "apply", "--server-side", "-f", "-")
	cmd.Stdin = strings.NewReader(strings.ReplaceAll(crd, "type: boolean", "type: string"))
	if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), "changed type from boolean to string") {
		t.Errorf("%v: %.2000s", err, out)
	}
}
