package acceptance

import (
	"testing"

	"example.com/hubd/internal/format/settings"
	"example.com/hubd/internal/model"
)

// TestExamples holds examples/README.md to its word.
func TestExamples(t *testing.T) {
	h := syncAndServe(t, inCheckout(t, "examples/sources.yaml"))
	for source, latest := range map[string]string{"cache": "2.0.0", "bundles": "0.10.0", "charts": "0.4.0", "dns": "0.2.0"} {
		if status := ask[model.SourceStatus](t, h, "/sources/%s", source); status.State != model.StateOK || status.Packages == 0 || len(status.Problems) > 0 {
			t.Errorf("%s: %+v", source, status)
		}
		for _, p := range h.packages(t, source) {
			if r := h.release(t, p.Ref, p.Latest); p.Latest != latest || r.Icon == "" || r.Readme == "" || len(r.CRDs) == 0 || r.CRDs[0].File == "" {
				t.Errorf("%s %s: icon %q, README %q, CRDs %v", p.Ref, p.Latest, r.Icon, r.Readme, r.CRDs)
			}
		}
	}
	if cache := ask[model.Operator](t, h, "/operators/cache-operator"); len(cache.Methods) != 3 || cache.Packages[0].JoinReason == "" {
		t.Errorf("cache-operator has the methods %v", cache.Methods)
	}
	for upgrade, want := range map[string]string{"1.0.0/1.1.0": "safe", "1.1.0/2.0.0": "breaking"} {
		if got := ask[struct{ Verdict string }](t, h, "/packages/cache/manifest/cache-operator/compare/%s", upgrade); got.Verdict != want {
			t.Errorf("%s is %s, want %s", upgrade, got.Verdict, want)
		}
	}
}

// The starter list's sources are on the internet, so it is only loaded.
func TestStarterList(t *testing.T) {
	file, err := settings.Load(inCheckout(t, "deploy/sources.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	for _, src := range file.Sources {
		if src.Local() || src.Auth != nil || src.Kind == "" {
			t.Errorf("%s needs a kind, a public address and no credentials", src.Name)
		}
	}
}
