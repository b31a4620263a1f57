package notify

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/sourcetest"
)

func TestUnusableEndpointsAreExplainedWithoutTheirSecrets(t *testing.T) {
	const address = "https://hooks.example.com/hidden"
	t.Setenv("SHORT", "whsec_aGlkZGVu")
	t.Setenv("PLAIN", strings.Repeat("hidden!", 10))
	for want, s := range map[string]model.Subscription{
		"UNSET is not set":           {URL: address, Secret: "env:UNSET"},
		"env:SHORT must hold whsec_": {URL: address, Secret: "env:SHORT"},
		"env:PLAIN must hold whsec_": {URL: address, Secret: "env:PLAIN"},
		"is empty":                   {URL: address, Secret: "file:" + os.DevNull},
		"env:PLAIN holds no http":    {URL: "env:PLAIN", Secret: "env:NOTIFY_SECRET"},
	} {
		if _, err := resolve(s); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hidden") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnEndpointWithItsOwnAuthority(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	e := endpoint{address: server.URL + "/hidden"}
	if err := e.post(t.Context(), sourcetest.Policy(), Message{}); err == nil || !strings.Contains(err.Error(), "not trusted") || strings.Contains(err.Error(), "hidden") {
		t.Errorf("without caFile: %v", err)
	}
	e.caFile = filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(e.caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := e.post(t.Context(), sourcetest.Policy(), Message{}); err != nil {
		t.Errorf("with caFile: %v", err)
	}
}
