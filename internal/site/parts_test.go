package site

import (
	"slices"
	"strings"
	"testing"

	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

func TestRisks(t *testing.T) {
	rule := func(verbs, group, resources string, names ...string) []model.Rule {
		return []model.Rule{{Verbs: strings.Fields(verbs), APIGroups: []string{group}, Resources: strings.Fields(resources), ResourceNames: names}}
	}
	for name, c := range map[string]struct {
		permission model.Permission
		want       []string
	}{
		"harmless":          {model.Permission{Rules: rule("get list", "", "pods configmaps")}, nil},
		"one named Secret":  {model.Permission{Rules: rule("get", "", "secrets", "own")}, nil},
		"another's secrets": {model.Permission{Rules: rule("get", "example.com", "secrets")}, nil},
		"listing Secrets":   {model.Permission{Rules: rule("list", "", "secrets")}, []string{"Read all Secrets"}},
		"roles":             {model.Permission{Rules: rule("*", rbacGroup, "clusterroles")}, []string{"Escalate roles", "Bind roles", "Use wildcards"}},
		"impersonation":     {model.Permission{Rules: rule("impersonate", "", "groups")}, []string{"Impersonate"}},
		"cluster-admin":     {model.Permission{ClusterWide: true, External: true, Role: "cluster-admin"}, []string{"Do anything"}},
	} {
		var got []string
		for _, r := range risksOf([]model.Permission{c.permission}) {
			got = append(got, r.Title)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestRulesMergeIntoPlainWords(t *testing.T) {
	got := abilitiesOf([]model.Rule{
		{APIGroups: []string{""}, Resources: []string{"pods", "events"}, Verbs: []string{"get", "watch"}},
		{APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: []string{"patch", "use"}},
	})
	if len(got) != 2 || got[0].Action != "Read, change, use" || !strings.Contains(string(got[0].Targets), "pods") || got[1].Action != "Read" {
		t.Errorf("got %v", got)
	}
}

func TestLag(t *testing.T) {
	chart := func(version, app string) *model.PackageSummary {
		return &model.PackageSummary{Method: model.MethodHelm, Latest: version, Profile: model.Profile{Metadata: model.Metadata{AppVersion: app}}}
	}
	bundle := &model.PackageSummary{Method: model.MethodOLM, Latest: "1.10.0"}
	for p, behind := range map[*model.PackageSummary]bool{
		chart("9.0.0", "1.9.0"): true, chart("0.1.0", "v1.10.0"): false, chart("0.1.0", "1.10"): false,
		chart("0.1.0", ""): false, chart("0.1.0", "latest"): false,
	} {
		all := &model.Operator{Packages: []*model.PackageSummary{p, bundle}}
		if (lag(p, all) != "") != behind || lag(bundle, all) != "" {
			t.Errorf("app version %q: the chart is %q, the bundle %q", p.Profile.AppVersion, lag(p, all), lag(bundle, all))
		}
	}
}

func TestTheGraphShowsEdgesFromOtherChannels(t *testing.T) {
	channels := []model.Channel{
		{Head: "2.0.0", Entries: []model.ChannelEntry{{Version: "2.0.0", Bundle: "d", Replaces: "c", SkipRange: ">=1.1.0 <2.0.0"}}},
		{Head: "1.3.0", Entries: []model.ChannelEntry{{Version: "1.3.0", Bundle: "c"}, {Version: "1.2.0", Bundle: "b"}, {Version: "1.1.0", Bundle: "a"}, {Version: "1.0.0"}}},
	}
	g := drawGraph(&channels[0], channels, nil, func(version string) string { return version })
	var got []string
	for _, node := range g.Nodes {
		got = append(got, node.Version+node.Class)
	}
	for _, edge := range g.Edges {
		got = append(got, edge.Title)
	}
	if want := []string{"1.1.0 outside", "1.3.0 outside", "2.0.0head", "2.0.0 replaces 1.3.0", "2.0.0 upgrades from >=1.1.0 <2.0.0"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestInline(t *testing.T) {
	for text, want := range map[string]string{
		"Set `a<b` or `c.":                 "Set <code>a&lt;b</code> or `c.",
		"See (https://example.com/a?b&c).": `See (<a rel="nofollow" href="https://example.com/a?b&amp;c">https://example.com/a?b&amp;c</a>).`,
		"A URL, with https:// in front.":   "A URL, with https:// in front.",
	} {
		if got := string(inline(text)); got != want {
			t.Errorf("%q gave %s", text, got)
		}
	}
}

func TestALongTextIsNotRepeatedWithoutEnd(t *testing.T) {
	node, err := yamldoc.ParseOne([]byte(`{"long": {"description": "` + strings.Repeat("a", 1<<20) + `"}, "properties": {` +
		strings.Repeat(`"a": {"$ref": "#/long"},`, 200) + `"b": {}}}`))
	if err != nil {
		t.Fatal(err)
	}
	if size := len(readSchema(node, node).alone("")); size > 2*maxExpansion {
		t.Errorf("got %d bytes", size)
	}
}

func TestReferencesThatMultiplyAreCutShort(t *testing.T) {
	text := `{"$ref": "#/d/x", "d": {`
	for name := "x"; len(name) < 18; name += "x" {
		text += strings.NewReplacer("NAME", name, "NEXT", `{"$ref": "#/d/`+name+`x"}`).Replace(`"NAME": {"properties": {"a": NEXT, "b": NEXT, "c": NEXT, "d": NEXT}},`)
	}
	node, err := yamldoc.ParseOne([]byte(text + `"end": {}}}`))
	if err != nil {
		t.Fatal(err)
	}
	if html := readSchema(node, node).alone(""); len(html) > 2*partSize || !strings.Contains(string(html), "Defined by") {
		t.Errorf("got %d bytes: %.200s", len(html), html)
	}
}
