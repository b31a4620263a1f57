package ingest_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/source/git/gittest"
)

func widgets(count int) (charts []charttest.Chart) {
	for i := range count {
		charts = append(charts, charttest.New("widget", fmt.Sprintf("1.%d.0", i)))
	}
	return charts
}

func helmHub(t *testing.T, charts ...charttest.Chart) (*hubtest.Hub, *charttest.Repository) {
	repository := charttest.Serve(t, charts...)
	return hubtest.New(t, model.Source{Name: "s", URL: repository.URL, Kind: model.KindHelm}), repository
}

func confirm(t *testing.T, h *hubtest.Hub) {
	t.Helper()
	source, err := h.Store.Source(t.Context(), "s")
	if err == nil {
		err = h.Store.ConfirmRemoval(t.Context(), source.ID)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestRepublishingKeepsEachRevision(t *testing.T) {
	original := charttest.New("widget", "1.0.0")
	h, repository := helmHub(t, original)
	repository.Publish(original.With("values.yaml", "image: registry.example.com/other\n"))
	h.Sync()
	wantHistory(t, h, "s/helm/widget", "1.0.0(latest)(republished)")
	r := hubtest.JSON[model.ReleaseDetail](h, "/packages/s/helm/widget/releases/1.0.0")
	if len(r.Revisions) != 2 || r.Revisions[0].Digest != model.DigestOf(original.Archive(t)) || r.Revisions[1].Digest != r.Digest {
		t.Errorf("revisions: %v", r.Revisions)
	}
	for _, query := range []string{"image=registry.example.com/widget:1.0.0", "image=registry.example.com/other:1.0.0", "digest=" + r.Revisions[0].Digest.Hex()} {
		if got := lookup(h, query); got != "[{s/helm/widget 1.0.0 false}]" {
			t.Errorf("%s finds %s", query, got)
		}
	}
}

func TestAVanishedReleaseIsWithdrawnAndMayReturn(t *testing.T) {
	charts := widgets(2)
	h, repository := helmHub(t, charts...)
	repository.Remove("widget", "1.1.0")
	h.Sync()
	wantHistory(t, h, "s/helm/widget", "1.1.0(withdrawn) 1.0.0(latest)")
	if r := hubtest.JSON[model.ReleaseDetail](h, "/packages/s/helm/widget/releases/1.1.0"); !r.Withdrawn || len(r.Images) != 1 {
		t.Errorf("the withdrawn release reads %+v", r)
	}
	if got := lookup(h, "image=registry.example.com/widget:1.1.0"); got != "[{s/helm/widget 1.1.0 true}]" {
		t.Errorf("look-up finds %s", got)
	}
	repository.Publish(charts[1])
	h.Sync()
	wantHistory(t, h, "s/helm/widget", "1.1.0(latest) 1.0.0")
}

func TestABadListingWithdrawsNothing(t *testing.T) {
	h, repository := helmHub(t, widgets(3)...)
	index := string(repository.File("index.yaml"))
	bad := []string{"", "<html><body>Sign in</body></html>", "apiVersion: v1\nentries: {}\n"}
	for cut := 1; cut < len(index); cut += 13 {
		bad = append(bad, index[:cut])
	}
	for _, text := range bad {
		repository.SetFile("index.yaml", []byte(text))
		h.Sync()
		if got := history(h, "s/helm/widget"); got != "1.2.0(latest) 1.1.0 1.0.0" {
			t.Fatalf("after the index\n%s\nthe history is %s", text, got)
		}
	}
	repository.SetFile("index.yaml", []byte(index))
	h.Sync()
	wantState(t, h, model.StateOK)
}

func TestAMassRemovalWaitsForConfirmation(t *testing.T) {
	h, repository := helmHub(t, widgets(20)...)
	withdrawn := func() int { return strings.Count(history(h, "s/helm/widget"), "withdrawn") }
	for i := range 11 {
		repository.Remove("widget", fmt.Sprintf("1.%d.0", i))
	}
	for range 2 { // the second finds the source unchanged
		h.Sync()
		wantState(t, h, model.StateHeld, model.CodeRemovalHeld)
	}
	confirm(t, h)
	repository.Remove("widget", "1.11.0")
	if h.Sync(); withdrawn() != 0 {
		t.Fatal("confirming one removal allowed another")
	}
	confirm(t, h)
	if h.Sync(); withdrawn() != 12 {
		t.Fatalf("%d releases are withdrawn", withdrawn())
	}
	wantState(t, h, model.StateOK)

	for i := 12; i < 19; i++ {
		repository.Remove("widget", fmt.Sprintf("1.%d.0", i))
	}
	if h.Sync(); withdrawn() != 19 {
		t.Fatal("a removal of ten or fewer was held")
	}
}

func TestEmptyingASourceIsHeld(t *testing.T) {
	repository := gittest.New(t)
	repository.Write(map[string]string{"README.md": "Widgets"})
	repository.Commit(bundle("bundle", "1.0.0", "example.com/w:1"))
	h := hubtest.New(t, model.Source{Name: "s", URL: repository.URL})
	repository.Remove("bundle")
	repository.Commit(nil)
	h.Sync()
	wantHistory(t, h, "s/olm/widget", "1.0.0(latest)")
	confirm(t, h)
	h.Sync()
	wantHistory(t, h, "s/olm/widget", "1.0.0(withdrawn)")
	if found := hubtest.JSON[struct{ Total int }](h, "/operators?q=widget"); found.Total != 0 {
		t.Error("an operator with nothing on offer is still found")
	}
	hubtest.JSON[model.Operator](h, "/operators/widget")
}

func TestAFailedItemIsRetriedThoughTheIndexIsUnchanged(t *testing.T) {
	charts := widgets(2)
	repository := charttest.Serve(t, charts...)
	repository.SetFile("widget-1.1.0.tgz", []byte("not yet"))
	h := hubtest.New(t, model.Source{Name: "s", URL: repository.URL})
	wantHistory(t, h, "s/helm/widget", "1.0.0(latest)")

	repository.SetFile("widget-1.1.0.tgz", charts[1].Archive(t))
	h.Sync()
	wantHistory(t, h, "s/helm/widget", "1.1.0(latest) 1.0.0")
	wantState(t, h, model.StateOK)
	if report := h.Sync()[0]; !report.Unchanged {
		t.Errorf("with nothing to retry, the sync was %+v", report)
	}
}

func TestABundleRewrittenInPlaceAddsVersions(t *testing.T) {
	repository := gittest.New(t)
	repository.Commit(bundle("bundle", "1.0.0", "example.com/w:1"))
	h := hubtest.New(t, model.Source{Name: "s", URL: repository.URL})
	repository.Commit(bundle("bundle", "1.1.0", "example.com/w:2"))
	h.Sync()
	wantHistory(t, h, "s/olm/widget", "1.1.0(latest) 1.0.0")

	repository.Commit(map[string]string{"bundle/manifests/csv.yaml": "kind: ["})
	h.Sync()
	wantHistory(t, h, "s/olm/widget", "1.1.0(latest) 1.0.0")
}

func TestTheFirstPathWins(t *testing.T) {
	dir := t.TempDir()
	hubtest.WriteFiles(t, dir, bundle("a/1.0.0", "1.0.0", "example.com/first:1"))
	hubtest.WriteFiles(t, dir, bundle("b/1.0.0", "1.0.0", "example.com/second:1"))
	h := hubtest.New(t, model.Source{Name: "s", URL: dir})
	image := func() string {
		return hubtest.JSON[model.ReleaseDetail](h, "/packages/s/olm/widget/releases/1.0.0").Images[0]
	}
	wantHistory(t, h, "s/olm/widget", "1.0.0(latest)")
	wantState(t, h, model.StateOK, model.CodeDuplicateVersion)
	if image() != "example.com/first:1" {
		t.Errorf("%s is listed", image())
	}

	if err := os.RemoveAll(filepath.Join(dir, "a")); err != nil {
		t.Fatal(err)
	}
	h.Sync()
	wantHistory(t, h, "s/olm/widget", "1.0.0(latest)(republished)")
	wantState(t, h, model.StateOK)
	if image() != "example.com/second:1" {
		t.Errorf("%s is listed", image())
	}
}

func TestAManifestThatFailsItsDigestIsNoLongerOffered(t *testing.T) {
	files := charttest.Serve(t)
	declare := func(content string) {
		files.SetFile("hubd.yaml", fmt.Appendf(nil, `{apiVersion: hubd/v1, kind: Operator, name: widget, releases: [
			{version: 1.0.0, install: {manifest: {url: install.yaml}}},
			{version: 1.10, install: {manifest: {url: install.yaml, sha256: %s}}}]}`, model.DigestOf([]byte(content)).Hex()))
	}
	content := charttest.CRD("Widget")
	files.SetFile("install.yaml", []byte(content))
	declare(content)
	h := hubtest.New(t, model.Source{Name: "s", URL: files.URL + "/hubd.yaml"})
	wantHistory(t, h, "s/manifest/widget", "1.10(latest) 1.0.0")
	declare("something else")
	h.Sync()
	wantHistory(t, h, "s/manifest/widget", "1.10(withdrawn) 1.0.0(latest)")
	wantState(t, h, model.StateOK, model.CodeDigestMismatch)
	declare(content)
	h.Sync()
	wantHistory(t, h, "s/manifest/widget", "1.10(latest) 1.0.0")
}

func TestAnyTextCanBeStored(t *testing.T) {
	dir := t.TempDir()
	files := bundle("caf\xe9", "1.0.0", `example.com/\0:1`)
	files["caf\xe9/manifests/csv.yaml"] += "  displayName: \"a\\0b\"\n  replaces: \"\\0\"\n  maintainers: [{name: \"\\0\"}]\n  keywords: {\"\\0\": 1}\n"
	hubtest.WriteFiles(t, dir, files)
	h := hubtest.New(t, model.Source{Name: "s", URL: dir})
	wantHistory(t, h, "s/olm/widget", "1.0.0(latest)")
	wantState(t, h, model.StateOK, model.CodeInvalidField)
}

// Whatever happens to a source, the hub offers what the source holds, and has
// one more revision for each change of content that it saw.
func TestHistoryFollowsRandomEdits(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	h, repository := helmHub(t, charttest.New("widget", "0.1.0"))
	present, stored, revisions := map[string]int{}, map[string]int{}, map[string]int{}
	for range 25 {
		for range 1 + random.IntN(3) {
			version := fmt.Sprintf("1.%d.0", random.IntN(5))
			if present[version] = random.IntN(3); present[version] == 0 {
				repository.Remove("widget", version)
			} else {
				repository.Publish(charttest.New("widget", version).With("README.md", fmt.Sprint(present[version])))
			}
		}
		h.Sync()
		for version, content := range present {
			if content != 0 && content != stored[version] {
				stored[version] = content
				revisions[version]++
			}
		}
		for version, want := range revisions {
			r := hubtest.JSON[model.ReleaseDetail](h, "/packages/s/helm/widget/releases/"+version)
			if len(r.Revisions) != want || r.Withdrawn != (present[version] == 0) {
				t.Fatalf("%s has %d revisions and withdrawn=%t; want %d, with content %d", version, len(r.Revisions), r.Withdrawn, want, present[version])
			}
		}
	}
	if !slices.ContainsFunc(hubtest.JSON[model.Package](h, "/packages/s/helm/widget").Releases, func(r model.ReleaseSummary) bool { return r.Republished }) {
		t.Error("the edits republished nothing")
	}
}

func TestTheFirstTagKeepsWhatTheBranchReleased(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(bundle("bundle", "1.0.0", "example.com/widget:1"))
	h := hubtest.New(t, model.Source{Name: "s", URL: repo.URL})
	repo.Commit(bundle("bundle", "1.1.0", "example.com/widget:2"))
	h.Sync()
	repo.Tag("v1.1.0")
	repo.Commit(bundle("bundle", "2.0.0", "example.com/widget:dev"))
	h.Sync()
	wantHistory(t, h, "s/olm/widget", "1.1.0(latest) 1.0.0")
}

func TestAFilterThatLeavesNothingSaysSo(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(bundle("bundle", "1.0.0", "example.com/widget:1"))
	h := hubtest.New(t, model.Source{Name: "s", URL: repo.URL, Include: []string{"bundle"}})
	wantState(t, h, model.StateOK, model.CodeNothingFound)
}

func TestAFileThatRecursIsChargedOnce(t *testing.T) {
	noise := make([]byte, 50_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	chart := func(version string) charttest.Chart {
		return charttest.New("widget", version).With("README.md", string(noise))
	}
	h, repository := helmHub(t, chart("1.0.0"))
	repository.Publish(chart("1.1.0"))
	h.Sync()
	changes, err := h.Store.ChangesSince(t.Context(), 0)
	if err != nil {
		t.Fatal(err)
	}
	if charged, once := changes.Packages[0].Bytes, int64(len(noise)); charged < once || charged >= 2*once {
		t.Errorf("the package is charged %d bytes, for a file of %d", charged, once)
	}
}
