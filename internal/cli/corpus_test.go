//go:build corpus && e2e

package cli

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"example.com/hubd/internal/install"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/search"
	"example.com/hubd/internal/testenv"
)

const corpusSource = "community"

// hubOfBundles returns a client of a real hub that holds the corpus's bundles.
func hubOfBundles(t *testing.T) *Client {
	t.Helper()
	dir, hubd := t.TempDir(), testenv.Binary(t)
	sources, data := filepath.Join(dir, "sources.yaml"), filepath.Join(dir, "data")
	text := fmt.Sprintf("sources: [{name: %s, url: %q}]", corpusSource, testenv.Corpus(t, "olm-bundles-1"))
	if err := os.WriteFile(sources, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.CommandContext(t.Context(), hubd, "sync", "--offline", "--data-dir", data, "--sources", sources).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	address := testenv.FreeAddress(t)
	client := &Client{Hub: "http://" + address}
	testenv.Background(t, hubd, "serve", "--offline", "--data-dir", data, "--listen", address, "--rate-limit", "0").
		Await(t, func() bool { return client.Get(t.Context(), "/readyz", nil, nil) == nil })
	return client
}

func TestClientsOnTheCorpus(t *testing.T) {
	client := hubOfBundles(t)
	t.Run("queries find their operator first", func(t *testing.T) { testQueries(t, client) })
	t.Run("channel heads install without OLM", func(t *testing.T) { testChannelHeads(t, client) })
	t.Run("completion asks the hub that the environment names", func(t *testing.T) {
		name := testenv.Truth(t, "olm-packages.tsv")[0]["package"]
		cmd := exec.Command(testenv.Binary(t), "__complete", "show", name[:len(name)-1])
		cmd.Env = append(os.Environ(), "HUBD_HUB="+client.Hub)
		if out, err := cmd.Output(); err != nil || !strings.Contains(string(out), name+"\n") {
			t.Errorf("got %s, %v", out, err)
		}
	})
}

func testQueries(t *testing.T, client *Client) {
	asked, missed := map[string]int{}, map[string]int{}
	for _, row := range testenv.Truth(t, "queries.tsv") {
		var page operatorPage
		if err := client.Get(t.Context(), operatorsPath, search.Query{Text: row["query"], Limit: 1}.Values(), &page); err != nil {
			t.Fatal(err)
		}
		var first []model.Ref
		if len(page.Items) > 0 {
			first = page.Items[0].Packages
		}
		asked[row["kind"]]++
		if !slices.ContainsFunc(first, func(ref model.Ref) bool { return ref.Name == row["package"] }) {
			missed[row["kind"]]++
			t.Logf("%q found %v, not %s", row["query"], first, row["package"])
		}
	}
	for kind, total := range asked {
		t.Logf("%s: %d of %d", kind, total-missed[kind], total)
		if missed[kind]*20 > total || kind == "exact-name" && missed[kind] > 0 {
			t.Errorf("%s: too many missed", kind)
		}
	}
}

// needsOnlyKubernetes is true of a release with no webhook, removed API or
// third party's kind, by a rule that owes nothing to the renderer.
func needsOnlyKubernetes(release *model.ReleaseDetail) bool {
	return len(release.Webhooks) == 0 && !slices.ContainsFunc(release.APIs, func(api model.API) bool {
		builtIn := !strings.Contains(api.Group(), ".") || strings.HasSuffix(api.Group(), ".k8s.io")
		return api.Kind != "ClusterServiceVersion" && (!builtIn || strings.Contains(api.APIVersion, "beta"))
	})
}

func channelHeads(t *testing.T, client *Client) (releases []*model.ReleaseDetail) {
	t.Helper()
	for _, row := range testenv.Truth(t, "olm-packages.tsv") {
		pkg, err := client.Package(t.Context(), model.Ref{Source: corpusSource, Method: model.MethodOLM, Name: row["package"]})
		if err != nil {
			t.Fatal(err)
		}
		heads := map[string]bool{}
		for _, channel := range pkg.Channels {
			heads[channel.Head] = true
		}
		for head := range heads {
			release, err := client.Release(t.Context(), pkg.Ref, head)
			if err != nil {
				t.Fatal(err)
			}
			releases = append(releases, release)
		}
	}
	return releases
}

func testChannelHeads(t *testing.T, client *Client) {
	const namespace = "trial"
	cluster := testenv.APIServer(t)
	for _, suffix := range []string{"", "-watched", "-watched-1", "-watched-2"} {
		cluster.Run(t, "", "kubectl", "create", "namespace", namespace+suffix)
	}
	heads := channelHeads(t, client)
	eligible := slices.DeleteFunc(slices.Clone(heads), func(r *model.ReleaseDetail) bool { return !needsOnlyKubernetes(r) })

	var (
		group  errgroup.Group
		mu     sync.Mutex
		failed []string
	)
	group.SetLimit(3)
	for _, r := range eligible {
		apply := cluster.Command(t, "kubectl", "apply", "--server-side", "--dry-run=server", "--filename", client.Hub+r.Ref.ManifestsPath(r.Version, namespace))
		group.Go(func() error {
			var o offer
			if err := client.Get(t.Context(), r.Ref.ReleasePath(r.Version)+"/install", url.Values{"namespace": {namespace}}, &o); err != nil {
				return err
			}
			option := o.Options[slices.IndexFunc(o.Options, func(o install.Option) bool { return o.Tool == install.Kubectl })]
			var complaint strings.Builder
			if apply.Stderr = &complaint; apply.Run() != nil || option.Unavailable != "" {
				mu.Lock()
				defer mu.Unlock()
				failed = append(failed, fmt.Sprintf("%s %s: %s %s\n", r.Name, r.Version, option.Unavailable, model.OneLine(complaint.String(), 400)))
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	t.Logf("of %d heads, %d need only Kubernetes, and the API server accepts %d\n%s", len(heads), len(eligible), len(eligible)-len(failed), strings.Join(failed, ""))
	if len(eligible) == 0 || len(failed)*20 > len(eligible) {
		t.Error("too many fail")
	}
}
