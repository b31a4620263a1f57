package fetch

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestParseReference(t *testing.T) {
	for address, want := range map[string]string{
		"oci://registry.example.com/team/widget/": "https registry.example.com/team/widget:latest",
		"oci://registry/team/widget:1.0.0":        "https registry/team/widget:1.0.0",
		"team/widget:1":                           "https index.docker.io/team/widget:1",
		"oci://localhost/widget":                  "http localhost/widget:latest",
		"127.0.0.2:5000/widget:1":                 "http 127.0.0.2:5000/widget:1",
		"oci://registry.example.com":              "",
		"registry.example.com/Widget":             "",
	} {
		got := ""
		if ref, err := ParseReference(address); err == nil {
			got = ref.Context().Scheme() + " " + ref.Name()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
}

func TestRegistryNeedsHTTPS(t *testing.T) {
	// With no client behind it, the transport can only refuse.
	resp, err := new(registryTransport).RoundTrip(httptest.NewRequest(http.MethodGet, "http://registry.example.com/v2/", nil)) //nolint:bodyclose // there is none
	if resp != nil || err == nil || !strings.Contains(err.Error(), "HTTPS") {
		t.Errorf("got %v", err)
	}
}

func TestDockerHubHasOneName(t *testing.T) {
	for _, server := range []string{"https://index.docker.io/v1/", "registry-1.docker.io:443", "Docker.io"} {
		if got := registryName(server); got != "docker.io" {
			t.Errorf("%s: got %s", server, got)
		}
	}
}
