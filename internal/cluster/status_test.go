package cluster

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/hubd/internal/compare"
	"example.com/hubd/internal/graph"
	"example.com/hubd/internal/model"
)

// memoryHub answers from a list of releases, with the hub's own graph and comparison.
type memoryHub []*model.ReleaseDetail

func (h memoryHub) Lookup(_ context.Context, by, value string) (matches []model.Match, _ error) {
	named := func(image string) bool { return image == value || model.ParseImage(image).Repository == value }
	for _, r := range h {
		if by == "name" && (r.Name == value || r.Bundle == value) || by == "image" && slices.ContainsFunc(r.Images, named) {
			matches = append(matches, model.Match{Ref: r.Ref, Version: r.Version, Withdrawn: r.Withdrawn})
		}
	}
	return matches, nil
}

func (h memoryHub) Package(_ context.Context, ref model.Ref) (*model.Package, error) {
	pkg := &model.Package{Ref: ref, Name: ref.Name, Operator: ref.Name}
	var releases []graph.Release
	for _, r := range h {
		if r.Ref == ref {
			releases = append(releases, graph.Release{Version: r.Version, Placement: r.Placement, Withdrawn: r.Withdrawn})
			pkg.Releases = append(pkg.Releases, model.ReleaseSummary{Version: r.Version, Deprecation: r.Deprecation})
		}
	}
	g := graph.Resolve(model.Declaration{Method: ref.Method, Name: ref.Name}, releases, nil)
	pkg.Channels, pkg.DefaultChannel, pkg.Latest = g.Channels, g.DefaultChannel, g.Latest
	return pkg, nil
}

func (h memoryHub) Release(_ context.Context, ref model.Ref, version string) (*model.ReleaseDetail, error) {
	for _, r := range h {
		if r.Ref == ref && r.Version == version {
			return r, nil
		}
	}
	return nil, model.ErrNotFound
}

func (h memoryHub) Compare(ctx context.Context, ref model.Ref, from, to string) (*compare.Report, error) {
	a, errA := h.Release(ctx, ref, from)
	b, errB := h.Release(ctx, ref, to)
	if err := errors.Join(errA, errB); err != nil {
		return nil, err
	}
	report, err := compare.Releases(ctx, &a.Release, &b.Release, nil)
	return &report, err
}

const (
	proxyImage   = "example.com/rbac-proxy:1"
	operandImage = "example.com/database:15"
)

func testHub() memoryHub {
	var hub memoryHub
	add := func(source string, method model.Method, name, version, image string) *model.ReleaseDetail {
		r := &model.ReleaseDetail{Ref: model.Ref{Source: source, Method: method, Name: name}}
		r.Name, r.Version, r.AppVersion = name, version, source
		r.Images = []string{image, proxyImage, operandImage}
		r.Workloads = []model.Workload{{Kind: "Deployment", Containers: []model.Container{{Image: image}, {Image: proxyImage}}}}
		r.Helm = &model.HelmChart{Repository: "https://" + source + ".example.com/charts"}
		hub = append(hub, r)
		return r
	}
	add("a", model.MethodHelm, "widget", "1.0.0", "example.com/widget:1").Withdrawn = true
	add("a", model.MethodHelm, "widget", "1.1.0", "example.com/widget:2").Deprecation = "Use 2."
	add("a", model.MethodHelm, "widget", "2.0.0", "example.com/widget:3")
	add("a", model.MethodHelm, "widget", "2.0.1", "example.com/widget:3")
	add("a", model.MethodHelm, "dial", "1.0.0", "example.com/dial-operator:1")
	add("a", model.MethodHelm, "twin", "1.0.0", "a.example.com/twin:1")
	add("b", model.MethodHelm, "twin", "1.0.0", "b.example.com/twin:1")
	for i, channels := range [][]string{{"old", "stable"}, {"old", "stable"}, {"stable"}} {
		r := add("a", model.MethodOLM, "gadget", fmt.Sprintf("%d.0.0", i+1), fmt.Sprint("example.com/gadget:", i+1))
		r.Placement = model.Placement{Channels: channels, DefaultChannel: "stable", Bundle: fmt.Sprint("g.v", i+1), Replaces: fmt.Sprint("g.v", i)}
		if i < 2 {
			r.CRDs = []model.CRD{{Name: "gadgets.example.com", File: "same"}}
		}
	}
	for _, name := range []string{"x", "y", "z"} {
		add("a", model.MethodManifest, name, "1.0.0", "example.com/runtime:1")
	}
	return hub
}

func helmSecret(revision int, status, chart, version, appVersion string) string {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	fmt.Fprintf(packer, `{"config": {"password": "hunter2"}, "chart": {"metadata": {"name": %q, "version": %q, "appVersion": %q}}}`, chart, version, appVersion)
	packer.Close()
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {namespace: ops, labels: {owner: helm, name: mine, status: %s, version: "%d"}}, data: {release: %s}}`,
		status, revision, encode([]byte(encode(packed.Bytes()))))
}

func running(images ...string) string {
	return `{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: ops}, spec: {template: {spec: {containers: [{image: "` +
		strings.Join(images, `"}, {image: "`) + `"}]}}}}`
}

func application(spec, status string) string {
	return `{apiVersion: argoproj.io/v1alpha1, kind: Application, spec: {destination: {namespace: ops}, ` + spec + `}, status: {` + status + `}}`
}

func summary(status *Status) (lines []string) {
	for _, o := range status.Operators {
		words := []string{o.Name, o.Version, "by", string(o.Evidence)}
		for _, m := range o.Matches {
			words = append(words, fmt.Sprintf("[%s %s to %s %s]", m.Ref, m.Version, m.Newest, m.Verdict))
			if m.Withdrawn {
				words = append(words, "withdrawn")
			}
			if m.Deprecation != "" {
				words = append(words, "deprecated")
			}
			if m.Path != nil {
				words = append(words, fmt.Sprint("via ", m.Path.Steps))
			}
		}
		lines = append(append(lines, strings.Join(words, " ")), o.Notes...)
	}
	for _, o := range status.Unlisted {
		lines = append(lines, "unlisted "+o.Name)
	}
	return append(lines, status.Gaps...)
}

func TestStatusOfADump(t *testing.T) {
	const (
		csv          = `{apiVersion: operators.coreos.com/v1alpha1, kind: ClusterServiceVersion, metadata: {name: g.v1, namespace: ops}, spec: {version: 1.0.0}}`
		subscription = `{apiVersion: operators.coreos.com/v1alpha1, kind: Subscription, metadata: {namespace: ops}, spec: {name: gadget, channel: old}, status: {installedCSV: g.v1}}`
		chartSource  = `source: {repoURL: "https://a.example.com/charts/", chart: widget, targetRevision: "%s"}`
	)
	copied := strings.Replace(csv, "namespace: ops", "namespace: apps, labels: {olm.copiedFrom: ops}", 1)
	for name, tc := range map[string]struct{ objects, want []string }{
		"empty": {nil, nil},
		"helm wins over the image": {
			[]string{helmSecret(9, "superseded", "widget", "2.0.0", "a"), helmSecret(10, "deployed", "widget", "1.0.0", "a"), running("example.com/widget:3")},
			[]string{"widget 1.0.0 by helm [a/helm/widget 1.0.0 to 2.0.1 safe] withdrawn"},
		},
		"failed upgrade": {
			[]string{helmSecret(9, "deployed", "widget", "1.1.0", "a"), helmSecret(10, "failed", "widget", "2.0.0", "a")},
			[]string{"widget 1.1.0 by helm [a/helm/widget 1.1.0 to 2.0.1 safe] deprecated", "its last revision, 10, is failed"},
		},
		"version not in the hub": {[]string{helmSecret(1, "deployed", "widget", "0.5.0", "a")}, []string{"widget 0.5.0 by helm [a/helm/widget  to 2.0.1 unknown]"}},
		"chart not in the hub":   {[]string{helmSecret(1, "deployed", "blog", "1.0.0", "")}, []string{"unlisted blog"}},
		"namesakes told apart":   {[]string{helmSecret(1, "deployed", "twin", "1.0.0", "b")}, []string{"twin 1.0.0 by helm [b/helm/twin 1.0.0 to 1.0.0 ]"}},
		"namesakes": {[]string{helmSecret(1, "deployed", "twin", "1.0.0", "c")}, []string{
			"twin 1.0.0 by helm [a/helm/twin 1.0.0 to 1.0.0 ] [b/helm/twin 1.0.0 to 1.0.0 ]",
			"only the chart's name and version match the hub's; it may be a copy, or another chart",
		}},
		"broken release": {
			[]string{`{apiVersion: v1, kind: Secret, metadata: {namespace: ops, labels: {owner: helm, name: mine}}, data: {release: "?"}}`},
			[]string{"the Helm release ops/mine cannot be read: illegal base64 data at input byte 0"},
		},
		"CSV alone":                {[]string{csv, copied}, []string{"gadget 1.0.0 by olm-v0 [a/olm/gadget 1.0.0 to 3.0.0 breaking] via [2.0.0 3.0.0]"}},
		"subscribed channel":       {[]string{csv, subscription, running("example.com/gadget:1")}, []string{"gadget 1.0.0 by olm-v0 [a/olm/gadget 1.0.0 to 2.0.0 safe] via [2.0.0]"}},
		"CSV not in the hub":       {[]string{strings.Replace(csv, "g.v1", "own.v1", 1)}, []string{"own.v1 1.0.0 by olm-v0"}},
		"subscription alone":       {[]string{subscription}, []string{"gadget 1.0.0 by olm-v0 [a/olm/gadget 1.0.0 to 2.0.0 safe] via [2.0.0]"}},
		"image":                    {[]string{running(proxyImage, "example.com/widget:2")}, []string{"widget 1.1.0 by image [a/helm/widget 1.1.0 to 2.0.1 safe] deprecated"}},
		"image of two":             {[]string{running("example.com/widget:3")}, []string{"widget  by image [a/helm/widget 2.0.0 to 2.0.1 safe] [a/helm/widget 2.0.1 to 2.0.1 ]"}},
		"images that tell nothing": {[]string{running(proxyImage), running(operandImage), running("example.com/runtime:1")}, nil},
		"tag not in the hub": {
			[]string{running("example.com/dial-operator:9"), running("example.com/rbac-proxy:9"), running("example.com/widget:9")},
			[]string{"dial  by image [a/helm/dial  to 1.0.0 unknown]", "it runs example.com/dial-operator:9, which is no release that the hub has"},
		},
		"tag set in Helm's values": {
			[]string{helmSecret(1, "deployed", "dial", "1.0.0", "a"), running("example.com/dial-operator:9")},
			[]string{"dial 1.0.0 by helm [a/helm/dial 1.0.0 to 1.0.0 ]"},
		},
		"pod and its deployment": {
			[]string{running("example.com/gadget:3"), `{apiVersion: v1, kind: Pod, metadata: {namespace: ops}, spec: {containers: [{image: "example.com/gadget:3"}]}}`},
			[]string{"gadget 3.0.0 by image [a/olm/gadget 3.0.0 to 3.0.0 ]"},
		},
		"extension": {
			[]string{`{apiVersion: olm.operatorframework.io/v1, kind: ClusterExtension, spec: {source: {catalog: {packageName: gadget, version: 3.0.0}}}, status: {install: {bundle: {name: g.v2, version: 2.0.0}}}}`},
			[]string{"gadget 2.0.0 by olm-v1 [a/olm/gadget 2.0.0 to 3.0.0 breaking] via [3.0.0]"},
		},
		"synced range": {
			[]string{application(fmt.Sprintf(chartSource, "2.*"), "sync: {status: Synced, revision: 2.0.1}")},
			[]string{"widget 2.0.1 by argocd [a/helm/widget 2.0.1 to 2.0.1 ]"},
		},
		"out of sync": {
			[]string{application(fmt.Sprintf(chartSource, "2.0.1"), "sync: {status: OutOfSync, revision: 2.0.1}, history: [{revision: 1.0.0}, {revision: 2.0.0}]")},
			[]string{"widget 2.0.0 by argocd [a/helm/widget 2.0.0 to 2.0.1 safe]"},
		},
		"several sources, never synced": {
			[]string{application(`sources: [{repoURL: "https://example.com/values.git"}, {repoURL: "oci://b.example.com/charts/twin", targetRevision: 1.0.0}]`, "")},
			[]string{"twin 1.0.0 by argocd [b/helm/twin 1.0.0 to 1.0.0 ]", "Argo CD records no sync, so this is the version that it aims for"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var inventory Inventory
			if err := inventory.AddDump("dump", []byte("\uFEFFkind: List\r\nitems: ["+strings.Join(tc.objects, ",")+"]\r\n")); err != nil {
				t.Fatal(err)
			}
			status, err := inventory.Status(t.Context(), testHub())
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(tc.want, summary(status)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestWhatIsNoDumpIsRefused(t *testing.T) {
	for _, text := range []string{"", "NAME READY\nwidget 1/1\n", "kind: ["} {
		if err := new(Inventory).AddDump("dump", []byte(text)); !errors.Is(err, model.ErrInvalid) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func FuzzDump(f *testing.F) {
	f.Add(helmSecret(1, "deployed", "widget", "1.0.0", "a") + "\n---\n" + application("source: {chart: widget}", "history: [{revisions: [a]}]"))
	f.Fuzz(func(t *testing.T, dump string) {
		var inventory Inventory
		if inventory.AddDump("dump", []byte(dump)) == nil {
			if _, err := inventory.Status(t.Context(), testHub()); err != nil {
				t.Error(err)
			}
		}
	})
}

func TestADumpOfOtherKindsIsNoProofOfNone(t *testing.T) {
	var inv Inventory
	if err := inv.AddDump("services.yaml", []byte("{apiVersion: v1, kind: Service}")); err != nil {
		t.Fatal(err)
	}
	if status, err := inv.Status(t.Context(), testHub()); err != nil || len(status.Gaps) != 1 {
		t.Errorf("got %+v, %v", status, err)
	}
}
