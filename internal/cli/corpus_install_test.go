//go:build corpus && e2e

package cli

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"example.com/hubd/internal/install"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/testenv"
)

// needsOnlyKubernetes is true of a release with no webhook, removed API or
// third party's kind, by a rule that owes nothing to the renderer.
func needsOnlyKubernetes(release *model.ReleaseDetail) bool {
	return len(release.Webhooks) == 0 && !slices.ContainsFunc(release.APIs, func(api model.API) bool {
		builtIn := !strings.Contains(api.Group(), ".") || strings.HasSuffix(api.Group(), ".k8s.io")
		return api.Kind != "ClusterServiceVersion" && (!builtIn || strings.Contains(api.APIVersion, "beta"))
	})
}

func TestCorpusChannelHeadsInstallWithoutOLM(t *testing.T) {
	const namespace = "trial"
	client, cluster := hubOfBundles(t), testenv.APIServer(t)
	for _, suffix := range []string{"", "-watched", "-watched-1", "-watched-2"} {
		cluster.Run(t, "", "kubectl", "create", "namespace", namespace+suffix)
	}

	tried, failed := 0, 0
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
			if !needsOnlyKubernetes(release) {
				continue
			}
			tried++
			query := url.Values{"namespace": {namespace}}
			var o offer
			if err := client.Get(t.Context(), pkg.Ref.ReleasePath(head)+"/install", query, &o); err != nil {
				t.Fatal(err)
			}
			option := o.Options[slices.IndexFunc(o.Options, func(o install.Option) bool { return o.Tool == install.Kubectl })]
			apply := cluster.Command(t, "kubectl", "apply", "--server-side", "--dry-run=server", "--filename", client.Hub+pkg.Ref.ManifestsPath(head, namespace))
			var complaint strings.Builder
			apply.Stderr = &complaint
			if err := apply.Run(); err != nil || option.Unavailable != "" {
				failed++
				t.Logf("%s %s: %s %s", pkg.Name, head, option.Unavailable, model.OneLine(complaint.String(), 400))
			}
		}
	}
	t.Logf("the API server accepts %d of %d", tried-failed, tried)
	if tried == 0 || failed*20 > tried {
		t.Error("too many fail")
	}
}
