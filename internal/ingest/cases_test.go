package ingest_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/testenv"
)

// No case names its kind to the hub, so these test detection too.
func TestCases(t *testing.T) {
	for _, kind := range []string{"helm", "dir", "olm-catalog"} {
		for _, name := range testenv.Cases(t, kind) {
			t.Run(name, func(t *testing.T) {
				address, expect := testenv.Case(t, name)
				if kind == "helm" {
					server := httptest.NewServer(http.StripPrefix("/some/path", http.FileServer(http.Dir(address))))
					defer server.Close()
					address = server.URL + "/some/path"
				}
				h := hubtest.New(t, model.Source{Name: "s", URL: address})

				var got []testenv.ExpectPackage
				for _, p := range hubtest.JSON[struct{ Items []model.PackageSummary }](h, "/packages").Items {
					found := testenv.ExpectPackage{Name: p.Name, Method: string(p.Method), Latest: p.Latest}
					for _, r := range hubtest.JSON[model.Package](h, "/packages/"+p.Ref.String()).Releases {
						found.Versions = append(found.Versions, r.Version)
					}
					got = append(got, found)
				}
				if diff := cmp.Diff(expect.Packages, got, cmpopts.SortSlices(func(a, b string) bool { return a < b })); diff != "" {
					t.Errorf("%s\n%s", expect.Why, diff)
				}
				status := hubtest.JSON[model.SourceStatus](h, "/sources/s")
				// A catalog's bundle images cannot be reached from here.
				clean := expect.ProblemsAtLeast == 0 && kind != "olm-catalog"
				if status.State != model.StateOK || len(status.Problems) < expect.ProblemsAtLeast || clean && len(status.Problems) > 0 {
					t.Errorf("the source is %s with %v", status.State, status.Problems)
				}
			})
		}
	}
}
