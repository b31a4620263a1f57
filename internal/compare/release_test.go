package compare

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"example.com/hubd/internal/footprint"
	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
)

func grant(kind, name, rules string) string {
	return fmt.Sprintf(`---
{apiVersion: rbac.authorization.k8s.io/v1, kind: %[1]s, metadata: {name: %[2]s}, rules: %[3]s}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: %[1]sBinding, roleRef: {kind: %[1]s, name: %[2]s}, subjects: [{kind: ServiceAccount, name: %[2]s}]}
`, kind, name, rules)
}

func deployment(image string) string {
	return fmt.Sprintf("---\n{apiVersion: apps/v1, kind: Deployment, spec: {template: {spec: {containers: [{image: %q}]}}}}\n", image)
}

func releaseOf(t *testing.T, files *source.MemoryFiles, text string) *model.Release {
	t.Helper()
	r := &model.Release{Digest: files.Put([]byte(text))}
	objects, problems := manifest.Skim("install.yaml", []byte(text))
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	for i := range objects {
		objects[i].File = r.Digest
	}
	r.Footprint, _ = footprint.Of(objects)
	return r
}

func compareManifests(t *testing.T, before, after string) (Report, error) {
	t.Helper()
	var files source.MemoryFiles
	return Releases(t.Context(), releaseOf(t, &files, before), releaseOf(t, &files, after), files.Open)
}

func TestFootprintChanges(t *testing.T) {
	rule := func(kind, group, resource, verbs string) string {
		return grant(kind, "operator", fmt.Sprintf("[{apiGroups: [%q], resources: [%q], verbs: [%s]}]", group, resource, verbs))
	}
	cluster := func(group, resource, verbs string) string { return rule("ClusterRole", group, resource, verbs) }
	urls := func(url string) string {
		return grant("ClusterRole", "a", "[{nonResourceURLs: ['"+url+"'], verbs: [get]}]")
	}
	hook := func(policy, resources string) string {
		return "{kind: MutatingWebhookConfiguration, webhooks: [{name: m.example.com, failurePolicy: " + policy +
			", rules: [{apiGroups: [''], resources: [" + resources + "], operations: [CREATE]}]}]}"
	}
	secrets, crd := cluster("", "secrets", "get"), "---\n"+crdOf("type: object")
	named := strings.Replace(secrets, "verbs", "resourceNames: [own], verbs", 1)
	helper := grant("ClusterRole", "helper", "[{apiGroups: [''], resources: [secrets], verbs: [get]}]")
	pods := cluster("", "pods", "get")
	registers := cluster("apiextensions.k8s.io", "customresourcedefinitions", "create")
	for name, tc := range map[string]struct {
		before, after string
		verdict       Verdict
		says          string
	}{
		"verb gained":             {secrets, cluster("", "secrets", "get, list"), Review, "gains list on secrets, cluster-wide"},
		"verb lost":               {cluster("apps", "deployments", "get, list"), cluster("apps", "deployments", "get"), Safe, "loses list on deployments.apps"},
		"wildcard narrowed":       {cluster("*", "*", "'*'") + crd, secrets + crd, Safe, "loses every verb"},
		"wildcard gained":         {secrets, cluster("", "*", "get"), Review, "get on *"},
		"subresource wildcard":    {cluster("", "*/status", "get"), cluster("", "pods/status", "get"), Safe, "loses"},
		"subresource is separate": {cluster("", "pods", "create"), cluster("", "pods/exec", "create"), Review, "pods/exec"},
		"scope widened":           {rule("Role", "", "secrets", "get"), secrets, Review, "cluster-wide"},
		"scope narrowed":          {secrets, rule("Role", "", "secrets", "get"), Safe, "loses get on secrets, cluster-wide"},
		"names lifted":            {named, secrets, Review, "gains get on secrets"},
		"names imposed":           {secrets, named, Safe, "loses"},
		"URL under a prefix":      {urls("/metrics/*"), urls("/metrics/slis"), Safe, "loses"},
		"URL gained":              {urls("/metrics"), urls("/*"), Review, "/*"},
		"gained from a helper":    {pods + helper, secrets + helper, Review, "the service account operator gains get on secrets"},
		"helper added":            {pods, pods + helper, Review, "the service account helper gains get on secrets"},
		"account split":           {secrets, secrets + helper, Safe, ""},
		"granted to a group":      {secrets, strings.Replace(secrets, "ServiceAccount", "Group", 1), Review, "Group:operator gains"},
		"cluster's own role":      {secrets, strings.Replace(secrets, "name: operator}, subjects", "name: edit}, subjects", 1), Review, "own role edit"},
		"new tag":                 {deployment("example.com/w:1"), deployment("example.com/w:2"), Safe, "changed from 1 to 2"},
		"new repository":          {deployment("example.com/w:1"), deployment("example.org/w:1"), Review, "example.org/w: a new image"},
		"webhook added":           {"", hook("Fail", "pods"), Review, "was added"},
		"webhook policy":          {hook("Ignore", "pods"), hook("Fail", "pods"), Review, "from Ignore to Fail"},
		"webhook widened":         {hook("Fail", "pods"), hook("Fail", "pods, nodes"), Review, "CREATE on nodes"},
		"webhook narrowed":        {hook("Fail", "'*'"), hook("Fail", "pods"), Safe, "no longer intercepts"},
		"CRD removed":             {crd, "", Breaking, "CRD was removed"},
		"CRD edited":              {crd + secrets, crdOf("type: string") + secrets, Breaking, "changed type"},
		"CRD self-registered":     {registers + deployment("w:1"), registers + deployment("w:2"), Unknown, "may create them"},
		"CRD now self-registered": {crd, registers, Unknown, "new release"},
		"same content":            {registers, registers, Safe, ""},
	} {
		t.Run(name, func(t *testing.T) {
			report, err := compareManifests(t, tc.before, tc.after)
			expect(t, report, err, tc.verdict, tc.says)
		})
	}
}

func TestNothingIsConcludedFromAnUnknownFootprint(t *testing.T) {
	var files source.MemoryFiles
	known := releaseOf(t, &files, crdOf("")+deployment("w:1")+grant("Role", "a", "[{apiGroups: [''], resources: [pods], verbs: [get]}]"))
	unrendered := &model.Release{}
	unrendered.MarkUnknown("the chart does not render")
	for _, pair := range [][2]*model.Release{{known, unrendered}, {unrendered, known}} {
		report, err := Releases(t.Context(), pair[0], pair[1], files.Open)
		expect(t, report, err, Unknown, "does not render")
		if mildest := report.Changes[len(report.Changes)-1]; mildest.Severity != Unknown {
			t.Errorf("concluded %v", mildest)
		}
	}
}

func TestOnlyAnOperatorsOwnRulesFollowWhatItWatches(t *testing.T) {
	rules := []model.Rule{{APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: []string{"get"}}}
	to := &model.Release{OLM: &model.OLMBundle{}}
	to.Permissions = []model.Permission{{Subject: "manager", Rules: rules}, {Subject: "monitor", Role: "metrics", Rules: rules}}
	report, err := Releases(t.Context(), &model.Release{}, to, nil)
	expect(t, report, err, Review, "manager gains get on pods, in the namespaces that it watches")
	expect(t, report, err, Review, "monitor gains get on pods, in its namespace")
}

func TestHugeRulesAreUnknown(t *testing.T) {
	many := make([]string, 10_000)
	huge := &model.Release{}
	huge.Permissions = []model.Permission{{Rules: []model.Rule{{APIGroups: many, Resources: many, Verbs: many}}}}
	report, err := Releases(t.Context(), &model.Release{}, huge, nil)
	expect(t, report, err, Unknown, "too many")
}

func TestFilesThatCannotBeOpened(t *testing.T) {
	var files, empty source.MemoryFiles
	from, to := releaseOf(t, &files, crdOf("")), releaseOf(t, &files, crdOf("type: object"))
	report, err := Releases(t.Context(), from, to, empty.Open)
	expect(t, report, err, Unknown, "no file has the digest")

	outage := errors.New("the database is down")
	failing := func(context.Context, model.Digest) ([]byte, error) { return nil, outage }
	if _, err := Releases(t.Context(), from, to, failing); !errors.Is(err, outage) {
		t.Errorf("got %v", err)
	}
	to.CRDs = from.CRDs
	report, err = Releases(t.Context(), from, to, failing)
	expect(t, report, err, Safe, "") // equal files are not opened
}

func TestKubernetesRange(t *testing.T) {
	for _, tc := range []struct {
		before, after string
		verdict       Verdict
	}{
		{"", ">=1.25.0-0", Review},
		{">=1.25.0", "", Safe},
		{">=1.25.0", ">= 1.25.0-0", Safe},
		{">=1.25.0", ">=1.25.1", Review},
		{">=1.25", ">=1.24", Safe},
		{">=1.20", ">=1.20 <=1.30", Review},
		{"~1.28", "1.27.x || 1.28.x", Safe},
		{">=1.20", "recent", Unknown},
	} {
		from, to := &model.Release{}, &model.Release{}
		from.KubeVersion, to.KubeVersion = tc.before, tc.after
		report, err := Releases(t.Context(), from, to, nil)
		expect(t, report, err, tc.verdict, "Kubernetes")
	}
}

func TestDroppedInstallMode(t *testing.T) {
	from := &model.Release{OLM: &model.OLMBundle{InstallModes: []string{"OwnNamespace", "AllNamespaces"}}}
	to := &model.Release{OLM: &model.OLMBundle{InstallModes: []string{"AllNamespaces"}}}
	report, err := Releases(t.Context(), from, to, nil)
	expect(t, report, err, Breaking, "OwnNamespace")
}

func TestHelmValues(t *testing.T) {
	for _, tc := range []struct {
		schema        bool
		before, after string
		verdict       Verdict
		says          string
	}{
		{false, "a: {b: 1, c: 2}", "a: {b: 1}", Review, "a.c was removed"},
		{false, "a: 1", "a: 1\nb: {c: 2}", Safe, "b was added"},
		{false, "replicas: 1", "replicas: 2", Review, "from 1 to 2"},
		{false, "a: 1", "# Comment\r\na: 1.0\r\n", Safe, ""},
		{false, "image: {tag: a}", "image: {tag: b}", Safe, "image.tag"},
		{false, "image: example.com/w:1", "image: example.com/w:2", Safe, "w:2"},
		{false, "address: host:80", "address: host:81", Review, "host:81"},
		{false, "version: v1.0.0", "version: v2.0.0", Safe, "version"},
		{false, "image: {useTag: false}", "image: {useTag: true}", Review, "useTag"},
		{true, `{"required": ["a", "b"], "items": {"enum": [1]}}`, `{"required": ["a"], "items": {"enum": [2, 1]}}`, Safe, ""},
		{true, `{}`, `{"required": ["a"]}`, Review, "rules for a changed"},
		{false, "a: 1", "a: [", Unknown, "new file cannot be read"},
		{true, `{"properties": {"a": {}}}`, `{"properties": {"a": {"description": "A."}, "b": {"type": "string"}}}`, Safe, ""},
		{true, `{"properties": {"a": {}}}`, `{"properties": {"a": {"enum": [1]}}}`, Review, "rules for a changed"},
	} {
		var files source.MemoryFiles
		chart := func(version, text string) *model.Release {
			r := &model.Release{Helm: &model.HelmChart{Values: files.Put([]byte(text))}}
			if r.AppVersion = version; tc.schema {
				r.Helm = &model.HelmChart{Schema: r.Helm.Values}
			}
			return r
		}
		report, err := Releases(t.Context(), chart("1.0.0", tc.before), chart("2.0.0", tc.after), files.Open)
		expect(t, report, err, tc.verdict, tc.says)
	}
}
