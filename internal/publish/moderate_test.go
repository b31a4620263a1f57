package publish_test

import (
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"example.com/hubd/internal/format/settings"
	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/source/git/gittest"
)

func TestBlocking(t *testing.T) {
	h := start(t)
	repo, grant := h.listed()
	h.call(hostToken, "POST /blocks", fields{"target": strings.TrimSuffix(repo.URL, "ts")}).is(http.StatusCreated)
	h.offers("acme/helm/widget@1.1.0")

	h.call(hostToken, "POST /blocks", fields{"target": "acme", "reason": "It mines coins."}).is(http.StatusCreated)
	h.offers()
	h.call(grant.WebhookSecret, "POST /hooks/acme", nil).is(http.StatusForbidden, "It mines coins.")
	h.call(grant.Token, "PATCH /sources/acme", fields{"url": charttest.Serve(t).URL}).is(http.StatusForbidden)
	h.call("", "POST /sources/acme/claims", nil).is(http.StatusForbidden)
	h.call("", "POST /sources", fields{"url": repo.URL + "/Below"}).is(http.StatusForbidden, "It mines coins.")
	if reports := h.Sync(); len(reports) > 0 || h.show(grant).Standing != model.StandingBlocked {
		t.Errorf("while blocked: %+v", reports)
	}

	h.call(hostToken, "POST /blocks", fields{"target": "127.0.0.1"}).is(http.StatusCreated)
	h.call(hostToken, "DELETE /blocks?target=acme", nil).is(http.StatusNoContent)
	h.offers()
	h.call(hostToken, "DELETE /blocks?target=127.0.0.1", nil).is(http.StatusNoContent)
	h.offers("acme/helm/widget@1.1.0")
	h.call(hostToken, "DELETE /blocks?target=127.0.0.1", nil).is(http.StatusNotFound)
	for _, wrong := range []fields{{}, {"target": "https://"}, {"target": "/x"}, {"target": "a.b\x00"}, {"target": "acme", "reason": strings.Repeat("x", 501)}} {
		h.call(hostToken, "POST /blocks", wrong).is(http.StatusBadRequest)
	}
	h.logged("visitor register", "host block", "host block", "host block", "host unblock", "host unblock")
}

func TestWhatABlockCovers(t *testing.T) {
	h := start(t)
	for _, target := range []string{"Spam.example.com", "https://git.example.com/Team.git"} {
		h.call(hostToken, "POST /blocks", fields{"target": target}).is(http.StatusCreated)
	}
	for address, want := range map[string]bool{
		"spam.example.com": true, "spam.example.com:8443/x": true, "a.spam.example.com/x": true, "git.example.com/team": true, "git.example.com/team/x": true,
		"nospam.example.com": false, "spam.example.com.example.com": false, "git.example.com/teams": false, "git.example.com/x/spam.example.com": false,
	} {
		block, err := h.Store.Ledger().BlockOn(t.Context(), address)
		if must(t, err); (block != nil) != want {
			t.Errorf("%s: %+v", address, block)
		}
	}
}

func TestTakingASourceDownPurgesIt(t *testing.T) {
	h := start(t)
	repo := gittest.New(t)
	repo.Commit(charttest.New("widget", "1.0.0").Files)
	grant := h.register("", fields{"url": repo.URL, "name": "acme"})
	h.Sync()
	readme := hubtest.JSON[model.ReleaseDetail](h.Hub, "/packages/acme/helm/widget/releases/1.0.0").Readme
	reads := []string{
		"/api/v1/packages/acme/helm/widget", "/api/v1/operators/widget--acme", "/api/v1/sources/acme", "/operators/widget--acme", model.FilePath(readme, "README.md"),
	}
	all := func(want int) {
		t.Helper()
		for _, path := range reads {
			if status, _ := h.Get(path); status != want {
				t.Errorf("%s: %d", path, status)
			}
		}
	}
	all(http.StatusOK)

	h.call(hostToken, "POST /takedowns", fields{"target": "acme", "reason": "Malware."}).is(http.StatusNoContent)
	all(http.StatusNotFound)
	for _, path := range []string{"/operators?q=widget", "/lookup?image=registry.example.com/widget:1.0.0"} {
		h.call("", "GET "+path, nil).is(http.StatusOK, `"items":[]`)
	}
	if data, _, err := h.Store.File(t.Context(), readme); err != nil || data != nil {
		t.Errorf("the README is still stored: %q, %v", data, err)
	}
	if clones, err := os.ReadDir(h.Syncer.CacheDir); err != nil || len(clones) > 0 {
		t.Errorf("the cache holds %v, %v", clones, err)
	}
	h.call(grant.Token, "POST /sources/acme/sync", nil).is(http.StatusUnauthorized)
	h.call("", "POST /sources", fields{"url": strings.TrimSuffix(repo.URL, ".git") + "/", "path": "templates"}).is(http.StatusForbidden, "Malware.")
	h.call("", "POST /sources", fields{"url": charttest.Serve(t).URL, "name": "acme"}).is(http.StatusConflict)
	h.call(hostToken, "GET /audit?source=acme", nil).is(http.StatusOK, "Malware.")

	h.call(hostToken, "DELETE /blocks?target="+url.QueryEscape(repo.URL), nil).is(http.StatusNoContent)
	h.register("", fields{"url": repo.URL, "name": "acme"})
}

func TestATakedownSparesAVerifiedNeighbour(t *testing.T) {
	h := start(t)
	repo, grant := h.listed()
	h.prove(repo, grant)
	h.register("", fields{"url": repo.URL + "?copy", "name": "stranger"})
	h.call(hostToken, "POST /takedowns", fields{"target": "stranger"}).is(http.StatusConflict, "the verified source acme")
	h.offers("acme/helm/widget@1.1.0")

	h.call(hostToken, "POST /blocks", fields{"target": repo.URL}).is(http.StatusCreated)
	h.call(hostToken, "POST /takedowns", fields{"target": "stranger"}).is(http.StatusNoContent)
}

func TestWhatIsTakenDownStaysDown(t *testing.T) {
	h := start(t)
	repo, grant := h.listed()
	takeDown := func(target string) answer { return h.call(hostToken, "POST /takedowns", fields{"target": target}) }
	takeDown("acme/helm/widget@9.9.9").is(http.StatusNotFound, "1.1.0")
	takeDown("acme/helm/wigdet").is(http.StatusNotFound)
	takeDown("acme/widget").is(http.StatusBadRequest)
	takeDown("acme/helm/widget@1.1.0").is(http.StatusNoContent)
	h.offers("acme/helm/widget@1.0.0")

	repo.Publish(charttest.New("widget", "1.1.0").With("README.md", "Again."))
	h.Sync()
	h.call(grant.Token, "DELETE /sources/acme", nil).is(http.StatusNoContent)
	h.register("", fields{"url": repo.URL, "name": "again"})
	h.register("", fields{"url": repo.URL + "?x", "name": "beside"})
	h.Sync()
	h.offers("again/helm/widget@1.0.0", "beside/helm/widget@1.0.0")

	h.call(hostToken, "DELETE /takedowns?target=again/helm/widget@1.1.0", nil).is(http.StatusNoContent)
	h.call(hostToken, "DELETE /takedowns?target=again/helm/widget@1.1.0", nil).is(http.StatusNotFound)
	takeDown("beside/helm/widget").is(http.StatusNoContent)
	h.call(hostToken, "PATCH /sources/again", fields{"include": []string{"*"}}).is(http.StatusOK)
	h.Sync()
	h.offers("again/helm/widget@1.1.0")
	h.call(hostToken, "GET /takedowns", nil).is(http.StatusOK, `["beside/helm/widget","beside/helm/widget@1.1.0"]`)
}

func TestTheHostAndCuratedSources(t *testing.T) {
	h := start(t)
	repo := charttest.Serve(t, charttest.New("widget", "1.0.0"), charttest.New("widget", "1.1.0"))
	file := settings.File{Sources: []model.Source{{Name: "own", URL: repo.URL, Curated: true}}}
	h.Apply(file)
	h.Sync()
	h.call(hostToken, "POST /sources/own/sync", nil).is(http.StatusAccepted)
	h.call(hostToken, "POST /hooks/own", nil).is(http.StatusAccepted)
	const secret = "one-secret-for-the-whole-team"
	h.call(hostToken, "POST /sources/own/rotate/webhook-secret", fields{"value": secret}).is(http.StatusOK, "/hooks/own")
	for request, body := range map[string]any{
		"POST /sources/own/rotate/token": nil, "DELETE /sources/own": nil, "PATCH /sources/own": fields{}, "PUT /sources/own/deprecation": fields{"notice": "x"},
		"POST /blocks": fields{"target": "own"}, "POST /takedowns": fields{"target": "own"},
	} {
		h.call(hostToken, request, body).is(http.StatusConflict, "sources file")
	}
	h.call(hostToken, "POST /takedowns", fields{"target": "own/helm/widget@1.1.0"}).is(http.StatusNoContent)

	file.Sources[0].Name = "renamed"
	h.Apply(file)
	h.call(secret, "POST /hooks/own", nil).is(http.StatusAccepted)
	h.Sync()
	h.offers("renamed/helm/widget@1.0.0")

	h.Apply(settings.File{})
	h.call(secret, "POST /hooks/renamed", nil).is(http.StatusConflict, "removed")
	h.call(hostToken, "POST /takedowns", fields{"target": "renamed"}).is(http.StatusNoContent)
}
