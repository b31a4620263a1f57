package api_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"example.com/hubd/internal/compare"
	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/chart/charttest"
)

func TestLookupOutlivesWithdrawalAndRepublishing(t *testing.T) {
	first := charttest.New("widget", "1.0.0").With("crds/widget.yaml", charttest.CRD("Widget"))
	repo := charttest.Serve(t, first, charttest.New("widget", "2.0.0"), charttest.New("widget", "3.0.0"))
	h := hubtest.New(t, model.Source{Name: "charts", URL: repo.URL})
	repo.Publish(charttest.New("widget", "1.0.0").With("values.yaml", "image: registry.example.com/moved"))
	repo.Remove("widget", "2.0.0")
	h.Sync()
	for query, want := range map[string]string{
		"image=registry.example.com/widget:1.0.0":            "[{charts/helm/widget 1.0.0 false}]",
		"image=registry.example.com/moved:1.0.0":             "[{charts/helm/widget 1.0.0 false}]",
		"image=registry.example.com/widget:2.0.0":            "[{charts/helm/widget 2.0.0 true}]",
		"image=registry.example.com/widget:4.0.0":            "[]",
		"digest=" + string(model.DigestOf(first.Archive(t))): "[{charts/helm/widget 1.0.0 false}]",
		"gvk=example.com/v1/Widget":                          "[{charts/helm/widget 1.0.0 false}]",
		"gvk=example.com/Widget":                             "[{charts/helm/widget 1.0.0 false}]",
		"gvk=example.com/v1/widget":                          "[{charts/helm/widget 1.0.0 false}]",
		"image=docker://registry.example.com/widget:1.0.0":   "[{charts/helm/widget 1.0.0 false}]",
		"image=registry.example.com/moved":                   "[{charts/helm/widget 1.0.0 false}]",
		"image=registry.example.com/moved:latest":            "[]",
		"gvk=example.com/v2/Widget":                          "[]",
	} {
		if got := fmt.Sprint(hubtest.JSON[struct{ Items []model.Match }](h, "/lookup?"+query).Items); got != want {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
}

func TestVerdictsFollowARepublishedRelease(t *testing.T) {
	shipping := func(version string) charttest.Chart {
		return charttest.New("widget", version).With("crds/widget.yaml", charttest.CRD("Widget"))
	}
	repo := charttest.Serve(t, shipping("1.0.0"), shipping("2.0.0"), shipping("3.0.0"))
	h := hubtest.New(t, model.Source{Name: "charts", URL: repo.URL})
	want := func(want string, versions ...string) {
		t.Helper()
		got, err := h.Catalog.Verdicts(t.Context(), model.Ref{Source: "charts", Method: model.MethodHelm, Name: "widget"}, versions...)
		if err != nil || fmt.Sprint(got) != want {
			t.Errorf("got %v, %v, want %s", got, err, want)
		}
	}
	want("map[2.0.0:safe]", "2.0.0")
	want("map[2.0.0:safe 3.0.0:safe]")
	repo.Publish(charttest.New("widget", "3.0.0"))
	h.Sync()
	want("map[2.0.0:safe 3.0.0:breaking]")
	if report := hubtest.JSON[compare.Report](h, "/packages/charts/helm/widget/compare/1.0.0/3.0.0"); report.Changes[0].Subject != "widgets.example.com" {
		t.Errorf("got %+v", report)
	}
}

func TestCheck(t *testing.T) {
	h, crd := hubtest.New(t), charttest.CRD("Widget")
	asObject := json.RawMessage(`{"kind": "CustomResourceDefinition", "metadata": {"name": "widgets.example.com"}, "spec": {"versions": [{"name": "v2", "served": true}]}}`)
	for _, test := range []struct {
		next   any
		status int
		says   string
	}{
		{"\uFEFF" + strings.ReplaceAll(crd, "\n", "\r\n"), http.StatusOK, `"verdict":"safe"`},
		{asObject, http.StatusOK, "the served version v1 was removed"},
		{strings.Replace(crd, "type: object", "properties: 7", 1), http.StatusOK, `"verdict":"unknown"`},
		{nil, http.StatusBadRequest, "must be JSON"},
		{"kind: [", http.StatusBadRequest, "the new CRD cannot be read"},
		{"kind: Secret", http.StatusBadRequest, "holds no CustomResourceDefinition"},
		{make([]int, 600_000), http.StatusBadRequest, "one CRD at a time"},
	} {
		body, err := json.Marshal(map[string]any{"old": crd, "new": test.next})
		if err != nil {
			t.Fatal(err)
		}
		resp, err := http.Post(h.URL+model.APIPrefix+"/check", "application/json", bytes.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		answer, _ := io.ReadAll(resp.Body)
		resp.Body.Close()
		if resp.StatusCode != test.status || !strings.Contains(string(answer), test.says) {
			t.Errorf("want %d and %q, got %d %s", test.status, test.says, resp.StatusCode, answer)
		}
	}
}
