package api_test

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/model"
)

type list[T any] struct {
	Total int
	Items []T
}

func TestPagesOfAListAddUpToTheWhole(t *testing.T) {
	h := examples(t)
	type item struct{ Slug, Ref, Name string }
	for _, path := range []string{"/operators", "/packages", "/sources"} {
		whole := hubtest.JSON[list[item]](h, path+"?limit=500")
		first, rest := hubtest.JSON[list[item]](h, path+"?limit=2"), hubtest.JSON[list[item]](h, path+"?offset=2")
		if len(first.Items) != 2 || first.Total != len(whole.Items) || !slices.Equal(append(first.Items, rest.Items...), whole.Items) {
			t.Errorf("%s: %v and %v are not %v", path, first, rest, whole)
		}
		if past := hubtest.JSON[list[item]](h, path+"?offset=1000"); past.Total != whole.Total || len(past.Items) > 0 {
			t.Errorf("%s past its end: %v", path, past)
		}
	}
}

func TestBadRequestsNameTheirCause(t *testing.T) {
	h := examples(t)
	const pkg = "/packages/bundles/olm/queue-operator"
	for _, test := range []struct {
		path   string
		status int
		detail string
	}{
		{"/nothing", 404, "openapi.yaml"},
		{"/operators/nothing", 404, `no operator "nothing"`},
		{"/operators/%00", 404, "no operator"},
		{"/operators?limit=501", 400, "limit"},
		{"/operators?sort=luck", 400, "sort"},
		{"/packages?limit=0", 400, "limit"},
		{"/packages?offset=-1", 400, "offset"},
		{"/packages/bundles/helm/queue-operator", 404, "no package"},
		{pkg + "/releases/9.9.9", 404, "0.10.0, 0.9.0"},
		{pkg + "/releases/%00", 404, "0.10.0, 0.9.0"},
		{pkg + "/compare/0.9.0/9.9.9", 404, "0.10.0, 0.9.0"},
		{pkg + "/releases/0.9.0/install?namespace=a%3Bb", 400, "namespace"},
		{pkg + "/releases/0.9.0/upgrade-path?channel=nothing", 404, "no channel"},
		{"/lookup", 400, "exactly one"},
		{"/lookup?gvk=Widget", 400, "group/version/Kind"},
		{"/files/nonsense/name", 400, "digest"},
		{"/files/" + strings.Repeat("0", 64) + "/name", 404, "no file"},
		{"/sources/%00", 404, "no source"},
	} {
		status, body := h.Get(model.APIPrefix + test.path)
		var problem struct{ Detail string }
		if err := json.Unmarshal(body, &problem); err != nil || status != test.status || !strings.Contains(problem.Detail, test.detail) {
			t.Errorf("GET %s: %d %s, want %d and %q", test.path, status, body, test.status, test.detail)
		}
	}
}

func TestAStoredFileIsNeverServedAsAPage(t *testing.T) {
	h := examples(t)
	icon := hubtest.JSON[model.Release](h, "/packages/cache/helm/cache-operator/releases/2.0.0").Icon
	resp, err := http.Get(h.URL + model.FilePath(icon, "icon.html"))
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if resp.Header.Get("Content-Type") != "text/plain; charset=utf-8" || resp.Header.Get("X-Content-Type-Options") != "nosniff" {
		t.Errorf("%s %v", resp.Status, resp.Header)
	}
}
