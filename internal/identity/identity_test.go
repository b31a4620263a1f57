package identity

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/hubd/internal/model"
)

func ref(s string) model.Ref {
	r, err := model.ParseRef(s)
	if err != nil {
		panic(err)
	}
	return r
}

// pkg is curated unless its source is named stranger. Each pod is a list of images.
func pkg(name, crds string, pods ...string) Package {
	p := Package{Ref: ref(name), Curated: true, Circle: "curated"}
	if p.Ref.Source == "stranger" {
		p.Curated, p.Circle = false, "stranger"
	}
	r := model.Release{Name: p.Ref.Name}
	for crd := range strings.FieldsSeq(crds) {
		r.CRDs = append(r.CRDs, model.CRD{Name: crd})
	}
	for _, pod := range pods {
		w := model.Workload{Kind: "Deployment"}
		for image := range strings.FieldsSeq(pod) {
			w.Containers = append(w.Containers, model.Container{Image: image})
		}
		r.Workloads = append(r.Workloads, w)
	}
	p.Evidence.Add(&r)
	return p
}

func slugs(listings []Listing) (list []string) {
	for _, l := range listings {
		list = append(list, l.Slug)
	}
	return list
}

func TestResolve(t *testing.T) {
	widget := pkg("a/olm/widget", "widgets", "acme/widget:1 example.com/rbac-proxy:1")
	twin := pkg("b/helm/widget-chart", "widgets gadgets", "docker.io/acme/widget:2")
	declared := func(p Package) Package { p.Operator = "one"; return p }
	for name, c := range map[string]struct {
		packages []Package
		rules    model.Rules
		want     []string
	}{
		"CRD and controller":   {packages: []Package{widget, twin}, want: []string{"widget", "widget"}},
		"a name alone":         {packages: []Package{widget, pkg("b/helm/widget", "others", "other/widget")}, want: []string{"widget", "widget--b"}},
		"a fork":               {packages: []Package{widget, pkg("b/helm/fork", "widgets", "fork/widget")}, want: []string{"widget", "fork"}},
		"one image, two roles": {packages: []Package{widget, pkg("b/olm/agent", "agents", "acme/widget")}, want: []string{"widget", "agent"}},
		"a shared sidecar": {
			packages: []Package{pkg("a/olm/x", "dns", "acme/one example.com/rbac-proxy"), pkg("a/olm/y", "dns", "acme/two example.com/rbac-proxy")},
			want:     []string{"x", "y"},
		},
		"a bundled dependency": {packages: []Package{widget, pkg("b/helm/platform", "widgets platforms", "acme/platform", "acme/widget")}, want: []string{"widget", "platform"}},
		"a stranger's copy":    {packages: []Package{pkg("stranger/olm/widget", "widgets", "acme/widget"), widget}, want: []string{"widget--stranger", "widget"}},
		"one source, one name": {packages: []Package{widget, pkg("a/helm/widget", "")}, want: []string{"widget", "widget"}},
		"one channel file": {
			packages: []Package{declared(widget), declared(pkg("a/helm/other", "")), declared(pkg("stranger/helm/other", ""))},
			want:     []string{"widget", "widget", "other--stranger"},
		},
		"split by the host": {packages: []Package{widget, twin}, rules: model.Rules{Split: []model.Ref{twin.Ref}}, want: []string{"widget", "widget-chart"}},
		"joined by the host": {
			packages: []Package{pkg("stranger/helm/w", ""), widget},
			rules:    model.Rules{Join: [][]model.Ref{{ref("stranger/helm/w"), widget.Ref}}}, want: []string{"widget", "widget"},
		},
	} {
		got := Resolve(c.packages, c.rules)
		if diff := cmp.Diff(c.want, slugs(got)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		if joined := c.want[0] == c.want[1]; joined != (got[0].Reason != "") {
			t.Errorf("%s: the reason is %q", name, got[0].Reason)
		}
	}
}

func TestASlugIsForLife(t *testing.T) {
	older, newer := pkg("a/olm/widget", ""), pkg("b/helm/widget", "")
	newer.Slug = "widget"
	if diff := cmp.Diff([]string{"widget--a", "widget"}, slugs(Resolve([]Package{older, newer}, model.Rules{}))); diff != "" {
		t.Error(diff)
	}
}
