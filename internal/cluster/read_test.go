package cluster

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
)

func readFrom(t *testing.T, api http.HandlerFunc) (*Inventory, error) {
	t.Helper()
	server := httptest.NewServer(api)
	defer server.Close()
	kubeconfig := filepath.Join(t.TempDir(), "config")
	text := fmt.Appendf(nil, "{current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: %q}}]}", server.URL)
	if err := os.WriteFile(kubeconfig, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(t.Context(), Access{Kubeconfig: kubeconfig})
}

func TestReadFollowsPagesAndOutlivesABrokenKind(t *testing.T) {
	inventory, err := readFrom(t, func(w http.ResponseWriter, r *http.Request) {
		switch kind := path.Base(r.URL.Path); {
		case kind == "applications":
			http.Error(w, "conversion webhook failed", http.StatusInternalServerError)
		case kind != "deployments":
			fmt.Fprint(w, "{}")
		case r.FormValue("continue") == "":
			fmt.Fprint(w, `{"metadata": {"continue": "more"}, "items": [{}]}`)
		default:
			fmt.Fprint(w, `{"items": [{}]}`)
		}
	})
	if err != nil || len(inventory.objects) != 2 || len(inventory.gaps) != 1 || !strings.Contains(inventory.gaps[0], "conversion webhook") {
		t.Errorf("got %+v, %v", inventory, err)
	}
}

func TestWhatIsNoClusterIsNotAnEmptyOne(t *testing.T) {
	for _, status := range []int{http.StatusNotFound, http.StatusUnauthorized, http.StatusBadGateway, http.StatusOK} {
		if _, err := readFrom(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }); err == nil {
			t.Errorf("status %d gave no error", status)
		}
	}
}
