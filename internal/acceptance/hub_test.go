package acceptance

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"example.com/hubd/internal/hubtest/binary"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/testenv"
)

// A syncedHub is a server over a data folder that hubd sync has filled. Subtests may share it.
type syncedHub struct{ server *binary.Server }

// syncAndServe runs both commands from a copy of the binary, away from the checkout.
func syncAndServe(t *testing.T, sourcesFile string) syncedHub {
	t.Helper()
	dir := t.TempDir()
	options := binary.Options{Program: filepath.Join(dir, "hubd"), DataDir: filepath.Join(dir, "data"), SourcesFile: sourcesFile}
	program, err := os.ReadFile(testenv.Binary(t))
	must(t, err)
	must(t, os.WriteFile(options.Program, program, 0o755))
	t.Chdir(dir)
	run := binary.Sync(t, options)
	if t.Logf("hubd sync took %s of CPU, and %+v:\n%s", run.CPU, run.Peak, run.Output); run.ExitCode != 0 {
		t.FailNow()
	}
	options.SourcesFile = "" // the stored sources stay
	return syncedHub{binary.Serve(t, options)}
}

func ask[T any](t *testing.T, h syncedHub, format string, args ...any) (value T) {
	t.Helper()
	path := fmt.Sprintf(format, args...)
	reply, err := h.server.Try(http.MethodGet, model.APIPrefix+path, "", nil)
	if must(t, err); reply.Status != http.StatusOK {
		t.Fatalf("GET %s: %d %s", path, reply.Status, reply.Body)
	}
	must(t, json.Unmarshal(reply.Body, &value))
	return value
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
