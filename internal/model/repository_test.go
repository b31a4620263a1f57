package model

import (
	"fmt"
	"strings"
	"testing"
)

func TestRegistryHost(t *testing.T) {
	for baseURL, want := range map[string]string{
		"https://Hub.example.com":      "hub.example.com true",
		"https://hub":                  "hub:443 true",
		"http://hub":                   "hub:80 false",
		"https://example.com:8443/hub": "example.com:8443 false",
		"":                             " false",
	} {
		if host, pullable := RegistryHost(baseURL); fmt.Sprint(host, " ", pullable) != want {
			t.Errorf("%q gives %s, %t", baseURL, host, pullable)
		}
	}
}

func TestEveryNameHasARepositoryOfItsOwn(t *testing.T) {
	for name, spelled := range map[string]bool{"a-b.c_d": false, "a--b": false, "Abc": true, "a..b": true, "a-": true, "0x61": true, "0xyz": true} {
		part := strings.TrimPrefix(RepositoryName(BundlesFolder, name), BundlesFolder+"/")
		if back, valid := NameIn(part); back != name || !valid || (part != name) != spelled {
			t.Errorf("%s is written %s, and read as %s", name, part, back)
		}
	}
}
