package api_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"
	"github.com/google/go-cmp/cmp"

	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/model"
)

func TestOpenAPIDescribesExactlyTheRoutes(t *testing.T) {
	doc, err := hubtest.Contract()
	if err != nil {
		t.Fatal(err)
	}
	var described, served []string
	for path, item := range doc.Paths.Map() {
		for method := range maps.Keys(item.Operations()) {
			described = append(described, method+" "+path)
		}
	}
	router := chi.NewRouter()
	hubtest.Start(t, hubtest.Options{}).Routes(router)
	err = chi.Walk(router, func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if path, ok := strings.CutPrefix(route, model.APIPrefix); ok {
			served = append(served, method+" "+path)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(described)
	slices.Sort(served)
	if diff := cmp.Diff(described, served); diff != "" {
		t.Errorf("-described +served:\n%s", diff)
	}
}

// A hub under test holds each of its replies against openapi.yaml, so this only has to ask.
func TestEveryReplyForTheExamplesIsDescribed(t *testing.T) {
	h := examples(t)
	paths := []string{"/operators", "/operators?q=cache&method=helm", "/sources", "/lookup?name=cache-operator", "/openapi.yaml", "/schemas/hubd.json"}
	for _, source := range h.Catalog.View().Sources() {
		paths = append(paths, "/sources/"+source.Name, "/packages?source="+source.Name)
	}
	methods := map[model.Method]bool{}
	for _, summary := range h.Catalog.View().Packages() {
		methods[summary.Method] = true
		pkg := "/packages/" + summary.Ref.String()
		paths = append(paths, "/operators/"+summary.Operator)
		for _, r := range hubtest.JSON[model.Package](h, pkg).Releases {
			release := pkg + "/releases/" + r.Version
			paths = append(paths, release+"/install", pkg+"/compare/"+r.Version+"/"+summary.Latest)
			if summary.Method == model.MethodOLM {
				paths = append(paths, release+"/upgrade-path")
			}
			for _, digest := range new(hubtest.JSON[model.Release](h, release)).StoredFiles() {
				paths = append(paths, "/files/"+digest.Hex()+"/name")
			}
		}
	}
	if len(methods) != len(model.Methods) {
		t.Errorf("the examples show only %v", methods)
	}
	for _, path := range paths {
		if status, body := h.Get(model.APIPrefix + path); status != http.StatusOK {
			t.Errorf("GET %s: %d %s", path, status, body)
		}
	}
}

func TestTheContractCheckCanFail(t *testing.T) {
	const item = `"ref": "a/helm/b", "source": "a", "method": "helm", "name": "b", "operator": "b"`
	for body, want := range map[string]string{
		`{"total": 1, "items": [{` + item + `, "latest": "1.0.0"}]}`:             "",
		`{"total": 1, "items": [{` + item + `}]}`:                                `"latest" is missing`,
		`{"total": 1, "items": [{` + item + `, "latest": 1}]}`:                   "must be a string",
		`{"total": 1, "items": [{` + item + `, "latest": "1.0.0", "extra": 1}]}`: "reply.items[].extra is not described",
		`{"total": 0, "items": null}`:                                            "not nullable",
	} {
		request := httptest.NewRequest(http.MethodGet, model.APIPrefix+"/packages", nil)
		err := hubtest.CheckReply(request, "/packages", http.StatusOK, http.Header{"Content-Type": {"application/json"}}, []byte(body))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", body, err, want)
		}
	}
}
