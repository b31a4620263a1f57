package site_test

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/hubd/internal/hub"
	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/site/sitetest"
)

func TestMain(m *testing.M) { os.Exit(hubtest.Main(m)) }

const (
	cacheChart = "/operators/cache-operator/cache/helm/cache-operator"
	queue      = "/operators/queue-operator/bundles/olm/queue-operator"
	dns        = "/operators/dns-operator/dns/manifest/dns-operator"
	backup     = "/operators/backup-operator/charts/helm/backup-operator"
	hostile    = "/operators/hostile/hard/olm/hostile"
)

func TestPages(t *testing.T) {
	h := sitetest.NewHub(t, hubtest.Options{})
	for _, c := range []struct {
		path   string
		status int
		texts  []string
	}{
		{"/", 200, []string{"Featured", "Cache Operator", "Categories", "Database 1", "Recent releases"}},
		{"/?q=brokr", 200, []string{"1 operator", "Queue Operator"}},
		{"/?q=Topic&method=helm", 200, []string{"Nothing matches"}},
		{"/?sort=size", 400, []string{"use relevance, name or updated"}},
		{"/operators/cache-operator/", 200, []string{"Helm 2.0.0", "OLM 2.0.0", "Manifest 2.0.0", "helm upgrade --install", "replicas : 2", "Changes in 2.0.0", "Cache team"}},
		{cacheChart + "/1.1.0?namespace=tools", 200, []string{"Install 1.1.0", "--namespace tools", "Upgrade the CRDs"}},
		{cacheChart + "/1.1.0?namespace=$(x)", 400, []string{"namespace"}},
		{cacheChart + "/1.1.0/channels/v1", 200, []string{"Channel v1"}},
		{cacheChart + "/2.0.0/permissions", 200, []string{"Read all Secrets cluster-wide"}},
		{cacheChart + "/2.0.0/values", 200, []string{"Default values", "replicas"}},
		{cacheChart + "/compare?from=1.1.0&to=2.0.0", 200, []string{"Breaking.", "memoryMB"}},
		{"/operators/cache-operator/cache/manifest/cache-operator/compare/1.0.0/2.0.0", 200, []string{"The publisher on 2.0.0", "The publisher on 1.1.0"}},
		{cacheChart + "/compare/1.1.0/9.9.9", 404, []string{"it has 2.0.0, 1.1.0"}},
		{queue + "/0.9.0", 200, []string{"kubectl apply --server-side", "OLM v0 (not available)", "reaches the head of stable in 1 step"}},
		{queue + "/versions/fast?from=0.9.0", 200, []string{"0.9.0 → 0.10.0 → 0.11.0-rc.1", "0.10.0 replaces 0.9.0", "pre-release"}},
		{queue + "/0.10.0/crds/topics.queue.example.com", 200, []string{"partitions integer", "name : orders", "JSON Schema"}},
		{queue + "/0.10.0/permissions", 200, []string{"topics.queue.example.com validating blocks requests while it is down"}},
		{queue + "/0.10.0/images", 200, []string{"For mirroring", "may still pull images"}},
		{queue + "/0.10.0/values", 404, nil},
		{dns + "/0.1.0", 200, []string{"Deprecated. It can drop a record"}},
		{dns + "/0.2.0/crds", 200, []string{"registers this CRD itself"}},
		{"/operators/giant/hard/helm/giant/1.0.0/crds/giants.example.com", 200, []string{"Show its 400 fields", "Same fields as spec.left"}},
		{"/lookup?what=queue.example.com/v1/Broker", 200, []string{"Queue Operator", "0.9.0"}},
		{"/lookup?what=example.com/b:1", 200, []string{"hard/olm/hostile"}},
		{"/lookup?what=example.com/b:2", 200, []string{"No release has that"}},
		{"/sources/hard", 200, []string{"3 packages", "warning"}},
		{"/reference", 200, []string{"GET /api/v1/operators", "One of relevance, name, updated . Default: relevance"}},
		{"/operators/cache-operatr", 404, []string{"You may have meant", "Cache Operator"}},
		{"/icons/" + model.DigestOf(nil).Hex(), 404, nil},
	} {
		t.Run(c.path, func(t *testing.T) {
			page := sitetest.Get(t, h.URL+c.path)
			if page.Status != c.status || !strings.Contains(page.Header.Get("Content-Security-Policy"), "script-src 'self'") {
				t.Errorf("status %d, headers %v", page.Status, page.Header)
			}
			page.Shows(t, c.texts...)
		})
	}

	t.Run("verdicts", func(t *testing.T) {
		hubtest.Eventually(t, "each release has its verdict", func() bool {
			text := sitetest.Get(t, h.URL+"/operators/cache-operator/cache/manifest/cache-operator/versions").Text()
			return strings.Contains(text, "2.0.0 latest breaking") && strings.Contains(text, "1.1.0 safe")
		})
	})
	t.Run("search engines", func(t *testing.T) {
		canonical := h.URL + "/operators/cache-operator"
		for path, want := range map[string]string{
			"/sitemap.xml": "<loc>" + canonical + "</loc>", "/robots.txt": h.URL + "/sitemap.xml",
			cacheChart + "/2.0.0": `property="og:url" content="` + canonical + `"`, "/?q=a": "noindex",
		} {
			if body := sitetest.Get(t, h.URL+path).Body; !strings.Contains(body, want) {
				t.Errorf("%s lacks %s", path, want)
			}
		}
	})
	t.Run("hostile text stays text", func(t *testing.T) {
		for _, path := range []string{"/?q=hostile", "/?q=" + url.QueryEscape(sitetest.Attack), hostile, hostile + "/1.1.0/permissions", hostile + "/1.1.0/crds/traps.example.com"} {
			sitetest.Get(t, h.URL+path).Shows(t, sitetest.Attack)
		}
		if list := sitetest.Get(t, h.URL+hostile+"/1.1.0/images.txt").Body; list != "example.com/b:1\n" {
			t.Errorf("the list for scripts is %q", list)
		}
		icon := sitetest.Get(t, h.URL+"/icons/"+hubtest.JSON[model.Operator](h.Hub, "/operators/hostile").Icon.Hex())
		if strings.Contains(icon.Body, "pwned") || !strings.Contains(icon.Body, "<circle") || !strings.Contains(icon.Header.Get("Content-Security-Policy"), "sandbox") {
			t.Errorf("the icon is %s, with %v", icon.Body, icon.Header)
		}
	})
}

func TestEveryLinkHoldsBelowABasePath(t *testing.T) {
	h := sitetest.NewHub(t, hubtest.Options{Configure: func(_ *hub.Config, serving *hub.ServeConfig, url string) { serving.BaseURL = url + "/hub" }})
	pages := sitetest.Crawl(t, h.URL+"/hub/")
	for _, path := range []string{hostile + "/compare/1.0.0/1.1.0", "/operators/giant/hard/helm/giant/1.0.0/crds/giants.example.com~v1~1", "/publish"} {
		if pages[path[1:]] == nil {
			t.Errorf("no link leads to %s", path)
		}
	}
}

func TestHistoryIsMarked(t *testing.T) {
	h := sitetest.NewHub(t, hubtest.Options{})
	hubtest.WriteFiles(t, h.Dir, map[string]string{"charts/backup-operator/0.4.0/README.md": "Rewritten."})
	for _, gone := range []string{"charts/backup-operator/0.3.0", "hard/giant"} {
		if err := os.RemoveAll(filepath.Join(h.Dir, gone)); err != nil {
			t.Fatal(err)
		}
	}
	h.Sync()
	sitetest.Get(t, h.URL+backup+"/versions").Shows(t, "0.4.0 latest republished", "0.3.0 withdrawn")
	sitetest.Get(t, h.URL+backup).Shows(t, "Republished.", "Rewritten.")
	for _, path := range []string{backup + "/0.3.0", "/operators/giant"} {
		page := sitetest.Get(t, h.URL+path)
		if page.Shows(t, "Withdrawn."); strings.Contains(page.Text(), "helm upgrade") {
			t.Errorf("%s offers to install a withdrawn release", path)
		}
	}
}

func TestAnOperatorOpensOnAMethodThatIsNotBehind(t *testing.T) {
	h := sitetest.NewHub(t, hubtest.Options{})
	hubtest.WriteFiles(t, h.Dir, map[string]string{"cache-operator/2.0.0/chart/Chart.yaml": "{apiVersion: v2, name: cache-operator, version: 2.0.0, appVersion: 1.5.0}"})
	h.Sync()
	sitetest.Get(t, h.URL+"/operators/cache-operator").Shows(t, "Helm 2.0.0 behind", "kubectl, without OLM")
	sitetest.Get(t, h.URL+cacheChart).Shows(t, "installs version 1.5.0 of the operator")
	if last := hubtest.JSON[model.Operator](h.Hub, "/operators/cache-operator").Packages[2]; last.Method != model.MethodHelm {
		t.Errorf("clients would take the chart before %s", last.Ref)
	}
}

func TestABundlesNamespacedRightsCountWhereItWatches(t *testing.T) {
	h := sitetest.NewHub(t, hubtest.Options{})
	for name, mode := range map[string]string{"everywhere": "AllNamespaces", "at-home": "OwnNamespace"} {
		hubtest.WriteFiles(t, filepath.Join(h.Dir, "hard", name), map[string]string{
			"metadata/annotations.yaml": "annotations: {operators.operatorframework.io.bundle.package.v1: " + name + ", operators.operatorframework.io.bundle.channels.v1: stable}",
			"manifests/csv.yaml": `{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, metadata: {name: ` + name + `.v1.0.0}, spec: {version: 1.0.0,
  keywords: [scoped], installModes: [{type: ` + mode + `, supported: true}],
  install: {spec: {permissions: [{serviceAccountName: a, rules: [{apiGroups: [""], resources: [secrets], verbs: [list]}]}]}}}}`,
		})
	}
	h.Sync()
	sitetest.Get(t, h.URL+"/operators/everywhere/hard/olm/everywhere/1.0.0/permissions").Shows(t, "Read all Secrets cluster-wide")
	sitetest.Get(t, h.URL+"/operators/at-home/hard/olm/at-home/1.0.0/permissions").Shows(t, "Read all Secrets in its own namespace")
	sitetest.Get(t, h.URL+"/?q=scoped&namespaced=true").Shows(t, "1 operator", "at-home")
}

func TestAReleaseIsRecentOnlyIfItsAgeIsKnown(t *testing.T) {
	h := sitetest.NewHub(t, hubtest.Options{})
	hubtest.WriteFiles(t, h.Dir, map[string]string{"hard/giant-next/Chart.yaml": "{apiVersion: v2, name: giant, version: 1.1.0}"})
	h.Sync()
	for _, version := range []string{"0.0.1", "0.0.2", "0.1.0"} {
		hubtest.WriteFiles(t, h.Dir, map[string]string{"hard/aged/" + version + "/Chart.yaml": "{apiVersion: v2, name: aged, version: " + version + "}"})
	}
	h.Sync()
	text := sitetest.Get(t, h.URL).Text()
	if seenArriving, found := strings.Index(text, "giant Helm 1.1.0 ·"), strings.Index(text, "aged Helm 0.1.0"); seenArriving < 0 || found < seenArriving {
		t.Errorf("the home page shows %s", text)
	}
}

func TestOldAddressesRedirect(t *testing.T) {
	h := sitetest.NewHub(t, hubtest.Options{})
	for from, to := range map[string]string{
		"/operators/Cache-Operator":                                "/operators/cache-operator",
		"/operators/former/cache/helm/cache-operator/1.1.0/images": cacheChart + "/1.1.0/images",
	} {
		if page := sitetest.Get(t, h.URL+from); page.Status != http.StatusOK || page.URL.Path != to {
			t.Errorf("%s led to %s (%d), want %s", from, page.URL, page.Status, to)
		}
	}
}

func TestAnEmptyHubSaysWhatToDo(t *testing.T) {
	h := hubtest.New(t)
	sitetest.Crawl(t, h.URL+"/")[""].Shows(t, "No operators yet", "hubd serve --sources")
}
