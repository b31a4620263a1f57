// Package acceptance tests hubd as its users meet it: through the built binary,
// away from the checkout, and through the HTTP API.
package acceptance

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/testenv"
)

// A syncedHub is a server over a data folder that hubd sync has filled.
type syncedHub struct{ api string }

// syncAndServe runs both commands from a copy of the binary.
func syncAndServe(t *testing.T, sourcesFile string) syncedHub {
	t.Helper()
	dir := t.TempDir()
	binary := filepath.Join(dir, "hubd")
	program, err := os.ReadFile(testenv.Binary(t))
	if err == nil {
		err = os.WriteFile(binary, program, 0o755)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	sync := exec.Command(binary, "sync", "--data-dir", "data", "--offline", "--sources", sourcesFile)
	summary, err := sync.CombinedOutput()
	if t.Logf("hubd sync:\n%s", summary); err != nil {
		t.Fatal(err)
	}
	address := testenv.FreeAddress(t)
	testenv.Background(t, binary, "serve", "--data-dir", "data", "--offline", "--listen", address, "--rate-limit", "0").Await(t, func() bool {
		resp, err := http.Get("http://" + address + "/readyz")
		return err == nil && resp.Body.Close() == nil && resp.StatusCode == http.StatusOK
	})
	return syncedHub{api: "http://" + address + model.APIPrefix}
}

func ask[T any](t *testing.T, h syncedHub, format string, args ...any) (reply T) {
	t.Helper()
	path := fmt.Sprintf(format, args...)
	resp, err := http.Get(h.api + path)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if err := json.NewDecoder(resp.Body).Decode(&reply); err != nil || resp.StatusCode != http.StatusOK {
		t.Fatalf("GET %s: %s, %v", path, resp.Status, err)
	}
	return reply
}

// packages returns those of a source, by name.
func (h syncedHub) packages(t *testing.T, source string) map[string]model.Package {
	t.Helper()
	packages := map[string]model.Package{}
	for _, p := range ask[struct{ Items []model.PackageSummary }](t, h, "/packages?limit=500&source=%s", source).Items {
		packages[p.Name] = ask[model.Package](t, h, "/packages/%s", p.Ref)
	}
	return packages
}

func (h syncedHub) release(t *testing.T, ref model.Ref, version string) model.ReleaseDetail {
	t.Helper()
	return ask[model.ReleaseDetail](t, h, "/packages/%s/releases/%s", ref, version)
}
