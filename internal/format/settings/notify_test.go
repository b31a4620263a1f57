package settings

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/hubd/internal/model"
)

func TestNotify(t *testing.T) {
	const text = "sources: []\nnotify:\n  - {name: chat, url: 'file:url', secret: 'file:/run/secret', caFile: ca.pem, events: [Release.Published]}\n"
	file, problems := Parse("sources.yaml", []byte(text), "/etc/hubd")
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	want := []model.Subscription{{
		Name: "chat", URL: "file:/etc/hubd/url", Secret: "file:/run/secret", CAFile: "/etc/hubd/ca.pem", Events: []model.EventType{model.EventPublished},
	}}
	if diff := cmp.Diff(want, file.Notify); diff != "" {
		t.Error(diff)
	}
}

func TestNotifyFaults(t *testing.T) {
	const good = "url: 'https://hooks.example.com', secret: 'env:S'"
	for entry, want := range map[string]string{
		good:                   "name: missing",
		"name: first, " + good: "name: first is already",
		"name: a, url: hooks.example.com/hidden, secret: 'env:S'":   "url: write an https://",
		"name: a, url: 'https://example.com', secret: whsec_hidden": "secret: write env:NAME",
		"name: a, events: [release.publised], " + good:              "release.published",
		"name: a, sources: ['['], " + good:                          "sources:",
		"name: a, packages: [charts/helm/widget], " + good:          "packages: write a package's name",
	} {
		_, problems := Parse("sources.yaml", fmt.Appendf(nil, "sources: []\nnotify:\n  - {name: first, %s}\n  - {%s}\n", good, entry), "/")
		if got := fmt.Sprint(problems); len(problems) != 1 || problems[0].Line != 4 || !strings.Contains(got, want) || strings.Contains(got, "hidden") {
			t.Errorf("%s: got %s, want %q on line 4", entry, got, want)
		}
	}
}
