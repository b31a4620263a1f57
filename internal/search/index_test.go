package search

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/hubd/internal/model"
)

// listing returns a curated operator with one Helm package, after changes.
func listing(slug string, changes ...func(*model.Operator, *model.Profile)) *model.Operator {
	pkg := &model.PackageSummary{Source: "main", Method: model.MethodHelm, Name: slug}
	op := &model.Operator{Slug: slug, Name: slug, Curated: true, Packages: []*model.PackageSummary{pkg}}
	for _, change := range changes {
		change(op, &pkg.Profile)
	}
	return op
}

func described(displayName, summary string) func(*model.Operator, *model.Profile) {
	return func(op *model.Operator, _ *model.Profile) { op.DisplayName, op.Summary = displayName, summary }
}

func registeredAs(name string) func(*model.Operator, *model.Profile) {
	return func(op *model.Operator, _ *model.Profile) { op.Curated, op.Name = false, name }
}

func slugs(r Result) []string {
	list := []string{}
	for _, op := range r.Items {
		list = append(list, op.Slug)
	}
	return list
}

func TestSearchFindsByEveryField(t *testing.T) {
	x := New([]*model.Operator{
		listing("brook-stream-operator", described("Brook", "Runs message brokers."), func(op *model.Operator, p *model.Profile) {
			op.Provider, p.Keywords = "Acme Tools", []string{"event-sourcing"}
			p.CRDs = []model.CRDName{{Group: "queue.example.com", Kind: "BrookTopic"}}
			p.Images = []string{"registry.example.com:5000/flow/pump:1.2.0"}
		}),
		listing("key-keeper", described("Clé Keeper", "Hands out certificates for PostgreSQL.")),
		listing("ku", described("数据库管理", "Управление базами данных")),
		listing("tana", described("データベース運用", "데이터베이스를 관리합니다 डेटाबेस")),
	}, nil)
	for want, queries := range map[string][]string{
		"brook-stream-operator": {
			"brook-stream-operator", "BROOK stream operator", "brookstream", "BrookStreamOperator", "stream brook", "bro", "brook str",
			"brok-stream-operator", "brook-straem-operator", "brook-streem-operator", "brook-streaam-operator", "mesage", "sourcng",
			"BrookTopic", "brook topic", "topic", "queue.example.com", "brooktopics.queue.example.com", "acme", "eventsourcing",
			"queue.example.com/v1beta2", "queue.example.com/v1/BrookTopic",
			"flow/pump", "registry.example.com:5000/flow/pump:0.9", "registry.example.com:5000/flow/pump@sha256:" + strings.Repeat("a", 64),
			"ｂｒｏｏｋ", `"brook" (*`,
		},
		"key-keeper": {"cle", "CLÉ keeper", "postgres", "postgers", "postgre sql", "kubernetes operator for certificates"},
		"ku":         {"数据库", "管理", "理", "数据库管理", "БАЗАМИ", "управлние"},
		"tana":       {"データ", "ベース", "데이터베이스", "डेटाबेस"},
		"":           {"brook keeper", "brok-strem-opertor-x", "zzz", "*", "%", "name:brook", "' OR 1=1 --", "\x00\xff", "数库"},
	} {
		for _, text := range queries {
			if got := strings.Join(slugs(x.Search(Query{Text: text})), " "); got != want {
				t.Errorf("%q found %q, want %q", text, got, want)
			}
		}
	}
}

func TestRanking(t *testing.T) {
	stuffed := func(op *model.Operator, p *model.Profile) {
		op.DisplayName, op.Summary, op.Provider, op.Verified = "Widget", strings.Repeat("widget ", 40), "Widget", true
		p.Keywords, p.CRDs = []string{"widget", "widgets"}, []model.CRDName{{Group: "widget", Kind: "Widget"}}
	}
	deprecated := func(op *model.Operator, _ *model.Profile) { op.Deprecated = true }
	withKind := func(_ *model.Operator, p *model.Profile) { p.CRDs = []model.CRDName{{Kind: "Widget"}} }
	for _, test := range []struct {
		name, text string
		ranked     []*model.Operator
	}{
		{"name, display name, kind, word of a name, description", "widget", []*model.Operator{
			listing("widget"), listing("z", described("Widget", "")), listing("y", withKind), listing("big-widget-tool"), listing("a", described("", "A widget.")),
		}},
		{"a filler in a name counts for little", "widget operator", []*model.Operator{
			listing("z", described("Big Widget", "")), listing("a-operator", described("A Operator", "A widget.")),
		}},
		{"a plural finds the singular too", "widgets", []*model.Operator{listing("z", described("", "Runs widgets.")), listing("a", described("", "A widget."))}},
		{"a short name is no mere prefix", "postgres", []*model.Operator{
			listing("z-postgresql-tool"), listing("a", func(_ *model.Operator, p *model.Profile) { p.CRDs = []model.CRDName{{Kind: "PostgreSQLServerRule"}} }),
		}},
		{"stuffing does not beat the name", "widget", []*model.Operator{listing("widget"), listing("a", stuffed)}},
		{"a stranger's copy follows every curated match", "widget", []*model.Operator{
			listing("widget", deprecated), listing("z", described("", "A widget.")), listing("a-widget", registeredAs("widget"), stuffed),
		}},
		{"a squatted misspelling does not hide the original", "widgt", []*model.Operator{listing("widget"), listing("a-widgt", registeredAs("widgt"))}},
		{"deprecated is last among equals", "widget", []*model.Operator{listing("z-widget"), listing("a-widget", deprecated)}},
		{"a deprecated name is still a name", "widget", []*model.Operator{listing("widget", deprecated), listing("a", stuffed)}},
		{"the spelling that was typed", "widgetco", []*model.Operator{listing("widgetco"), listing("widget-co", described("Widget Co", ""))}},
		{"no text", "", []*model.Operator{
			listing("z", func(op *model.Operator, _ *model.Profile) { op.Featured = true }), listing("y"), listing("b", deprecated), listing("a", registeredAs("a")),
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			reversed := slices.Clone(test.ranked)
			slices.Reverse(reversed)
			if diff := cmp.Diff(slugs(Result{Items: test.ranked}), slugs(New(reversed, nil).Search(Query{Text: test.text}))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAKnownWordIsNotCorrected(t *testing.T) {
	x := New([]*model.Operator{listing("mssql"), listing("a", described("", "Runs MySQL."))}, nil)
	if diff := cmp.Diff([]string{"a"}, slugs(x.Search(Query{Text: "mysql"}))); diff != "" {
		t.Error(diff)
	}
}

func TestSortsAndPages(t *testing.T) {
	updated := func(year int) func(*model.Operator, *model.Profile) {
		return func(op *model.Operator, _ *model.Profile) { op.Updated = time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC) }
	}
	x := New([]*model.Operator{listing("a", described("Zebra", ""), updated(2021)), listing("b", described("éclair", ""), updated(2020)), listing("c", updated(2022))}, nil)
	for _, test := range []struct {
		query Query
		want  []string
	}{
		{Query{Sort: SortName}, []string{"c", "b", "a"}},
		{Query{Sort: SortUpdated}, []string{"c", "a", "b"}},
		{Query{Limit: 1, Offset: 1}, []string{"b"}},
		{Query{Offset: 9}, []string{}},
	} {
		result := x.Search(test.query)
		if diff := cmp.Diff(test.want, slugs(result)); diff != "" || result.Total != 3 {
			t.Errorf("%+v: total %d\n%s", test.query, result.Total, diff)
		}
	}
}

func TestAnEmptyIndexGivesEmptyLists(t *testing.T) {
	data, err := json.Marshal(New(nil, nil).Search(Query{Text: "widget operator"}))
	if err != nil || strings.Contains(string(data), "null") {
		t.Errorf("%s, %v", data, err)
	}
}

func TestExport(t *testing.T) {
	x := New([]*model.Operator{listing("z-b", func(_ *model.Operator, p *model.Profile) { p.KubeVersion = "<1.0" }), listing("a", registeredAs("a"))}, nil)
	want := ExportedOperator{
		Slug: "z-b", Curated: true,
		Terms:  map[string]uint16{"zb": nameField.whole + nameField.word, "z": nameField.word, "b": nameField.word},
		Facets: map[string][]string{FacetMethod: {"helm"}, FacetSource: {"main"}},
		Places: map[Sort]uint32{SortName: 1, SortUpdated: 0},
	}
	if diff := cmp.Diff(want, x.Export().Operators[0]); diff != "" {
		t.Error(diff)
	}
}
