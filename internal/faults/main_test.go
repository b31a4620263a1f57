//go:build faults

package faults

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/hubtest/binary"
	"example.com/hubd/internal/model"
)

func TestMain(m *testing.M) { os.Exit(hubtest.Main(m)) }

// never is an interval after which no test still runs, so that a poll cannot
// make up for a request that was lost.
const never = model.Duration(24 * time.Hour)

// allowLoopback lets a hub read registered sources from the tests' own servers.
const allowLoopback = "--allow-net=127.0.0.1/32"

func size[T any](short, full T) T {
	if testing.Short() {
		return short
	}
	return full
}

func figure(t *testing.T, format string, args ...any) {
	t.Helper()
	t.Logf("figure: "+format, args...)
}

func since(start time.Time) time.Duration { return time.Since(start).Round(time.Millisecond) }

type timings []time.Duration

func (d timings) String() string {
	if len(d) == 0 {
		return "none"
	}
	sorted := slices.Sorted(slices.Values(d))
	at := func(share float64) time.Duration {
		return sorted[int(share*float64(len(d)-1))].Round(100 * time.Microsecond)
	}
	if len(d) < 1000 {
		return fmt.Sprintf("median %s, worst %s", at(.5), at(1))
	}
	return fmt.Sprintf("median %s, p99 %s, worst %s", at(.5), at(.99), at(1))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func status(hub *binary.Server, source string) model.SourceStatus {
	return binary.JSON[model.SourceStatus](hub, "/sources/"+source)
}

func list[T any](hub *binary.Server, path string) (all []T) {
	for {
		page := binary.JSON[struct {
			Total int
			Items []T
		}](hub, fmt.Sprintf("%s?limit=500&offset=%d", path, len(all)))
		if all = append(all, page.Items...); len(all) >= page.Total || len(page.Items) == 0 {
			return all
		}
	}
}

// offers reports whether the hub has a release, and has read its artifact.
func offers(hub *binary.Server, ref, version string) bool {
	var release model.ReleaseDetail
	reply := hub.Get(model.APIPrefix + "/packages/" + ref + "/releases/" + version)
	return reply.Status == http.StatusOK && json.Unmarshal(reply.Body, &release) == nil && !release.Withdrawn && !release.Provisional
}

// A snapshot holds the API's replies, by path.
type snapshot map[string]string

func (s snapshot) read(t *testing.T, hub *binary.Server, path string) []byte {
	t.Helper()
	reply := hub.Get(model.APIPrefix + path)
	if reply.Status != http.StatusOK {
		t.Fatalf("GET %s: %d %s", path, reply.Status, reply.Body)
	}
	s[path] = string(reply.Body)
	return reply.Body
}

// packagesOf reads every operator, and every package with the digests of its releases.
func packagesOf(t *testing.T, hub *binary.Server) snapshot {
	t.Helper()
	s := snapshot{"/operators": encode(list[json.RawMessage](hub, "/operators"))}
	for _, p := range list[model.PackageSummary](hub, "/packages") {
		s.read(t, hub, "/packages/"+p.Ref.String())
	}
	return s
}

// catalogOf adds every release, and each file that one refers to.
func catalogOf(t *testing.T, hub *binary.Server) snapshot {
	t.Helper()
	s := packagesOf(t, hub)
	for _, path := range slices.Collect(maps.Keys(s)) {
		var p model.Package
		if path != "/operators" {
			check(t, json.Unmarshal([]byte(s[path]), &p))
		}
		for _, r := range p.Releases {
			var release model.ReleaseDetail
			check(t, json.Unmarshal(s.read(t, hub, path+"/releases/"+r.Version), &release))
			for _, digest := range release.StoredFiles() {
				if file := "/files/" + string(digest) + "/file"; s[file] == "" {
					s.read(t, hub, file)
				}
			}
		}
	}
	return s
}

var timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)`)

// timeless drops what must differ between two hubs: when each first saw a release.
func (s snapshot) timeless() snapshot {
	for path, body := range s {
		s[path] = timestamp.ReplaceAllString(body, "")
	}
	return s
}

func wantSame(t *testing.T, when string, want, got snapshot) {
	t.Helper()
	if len(want) < 2 {
		t.Fatalf("%s: the catalog to compare with is empty", when)
	}
	if !maps.Equal(want, got) {
		diff := cmp.Diff(want, got, cmpopts.AcyclicTransformer("fields", func(body string) []string { return strings.Split(body, ",") }))
		t.Fatalf("%s, the catalog differs (-want +got):\n%.6000s", when, diff)
	}
}
