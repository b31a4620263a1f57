package github

import (
	"net/url"
	"testing"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/sourcetest"
)

// The host's token goes to GitHub's own API alone. No request is made here.
func TestAddresses(t *testing.T) {
	for address, want := range map[string]struct {
		root  string
		token bool
	}{
		"https://github.com/example/widget":                     {"https://api.github.com/", true},
		"https://github.com/example/widget.git":                 {"https://api.github.com/", true},
		"https://github.com/example/widget/releases/tag/v1.0.0": {"https://api.github.com/", true},
		"https://api.github.com/repos/example/widget/releases":  {"https://api.github.com/", true},
		"http://api.github.com/repos/example/widget":            {"http://api.github.com/", false},
		"https://git.example.com/example/widget/releases/":      {"https://git.example.com/api/v3/", false},
		"https://git.example.com/api/v1/repos/example/widget":   {"https://git.example.com/api/v1/", false},
	} {
		env := sourcetest.Env(t, model.Source{URL: address})
		policy := sourcetest.Policy()
		policy.GitHubToken = "the host's"
		env.Client, _ = fetch.NewClient(policy, env.Source)
		a, err := newAPI(env)
		if err != nil {
			t.Fatal(address, err)
		}
		if token := a.client.Credentials().Token != ""; a.github.BaseURL() != want.root || a.path != "repos/example/widget" || token != want.token {
			t.Errorf("%s: %s%s, token %t", address, a.github.BaseURL(), a.path, token)
		}
	}
	if Names(&url.URL{Scheme: "https", Host: "github.com", Path: "/example/widget"}) {
		t.Error("a repository's own address is taken for its releases")
	}
}
