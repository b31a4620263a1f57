package publish_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/hubd/internal/format/settings"
	"example.com/hubd/internal/hub"
	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/publish"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/source/git/gittest"
)

func TestAURLIsAllThatItTakes(t *testing.T) {
	h := startWith(t, hubtest.Options{Background: true})
	repo := gittest.New(t)
	repo.Commit(charttest.New("widget", "1.0.0").Files)

	preview := decode[model.Preview](h.call("", "POST /preview", fields{"url": repo.URL}).is(http.StatusOK))
	if preview.Kind != model.KindGit || len(preview.Packages) != 1 || preview.Packages[0].Version != "1.0.0" {
		t.Errorf("preview: %+v", preview)
	}
	h.logged()

	grant := h.register("", fields{"url": repo.URL})
	if grant.Name != preview.Name || grant.WebhookURL != h.URL+"/api/v1/hooks/"+grant.Name || grant.Token == "" || grant.WebhookSecret == "" {
		t.Errorf("grant: %+v", grant)
	}
	hubtest.Eventually(t, "it is synced", func() bool {
		return hubtest.JSON[model.SourceStatus](h.Hub, "/sources/"+grant.Name).State == model.StateOK
	})
	h.offers(grant.Name + "/helm/widget@1.0.0")

	for _, path := range []string{"/sources/" + grant.Name + "/registration", "/registrations", "/audit"} {
		shown := h.call(hostToken, "GET "+path, nil).is(http.StatusOK)
		if strings.Contains(shown.body, grant.Token) || strings.Contains(shown.body, grant.WebhookSecret) {
			t.Errorf("%s shows a secret again", path)
		}
		h.call("", "GET "+path, nil).is(http.StatusUnauthorized) // and not the host's answer, from a cache
	}
	stored, err := h.Store.Ledger().ByName(t.Context(), grant.Name)
	if must(t, err); len(stored.TokenHash) != 32 || strings.Contains(string(stored.TokenHash), grant.Token[:16]) {
		t.Errorf("the token is stored as %q", stored.TokenHash)
	}
}

func TestWrongApplicationsChangeNothing(t *testing.T) {
	h := start(t)
	url := charttest.Serve(t, charttest.New("widget", "1.0.0")).URL
	git := gittest.New(t)
	git.Commit(charttest.New("widget", "1.0.0").Files)
	gone := httptest.NewServer(nil)
	gone.Close()
	for saying, bodies := range map[string][]any{
		"url: missing":          {"", fields{}, fields{"url": "  "}},
		"one JSON object":       {"url=x", "[]", "null", `{"url": "x"} {}`, `{"url"`},
		"url: it cannot be":     {fields{"url": 7}},
		"use an https://":       {fields{"url": t.TempDir()}, fields{"url": git.FileURL()}, fields{"url": "FILE:///tmp"}, fields{"url": "./x"}, fields{"url": "git@example.com:a/b"}},
		"must not hold a login": {fields{"url": strings.Replace(url, "//", "//me:hunter2@", 1)}},
		"one line of text":      {fields{"url": url + "\x00"}, fields{"url": url, "path": "a\nb"}, fields{"url": url + strings.Repeat("x", 1000)}},
		"cannot be a name":      {fields{"url": url, "name": "../up"}},
		"there is no kind":      {fields{"url": url, "kind": "svn"}},
		"can name a folder":     {fields{"url": url, "kind": "dir"}},
		"stay inside":           {fields{"url": url, "path": "../.."}},
		"not a commit":          {fields{"url": git.URL, "ref": git.Git("rev-parse", "HEAD")}},
		"has no branch":         {fields{"url": git.URL, "ref": "mian"}},
		"signingKey: give":      {fields{"url": url, "signingKey": "env:HOME"}, fields{"url": url, "signingKey": " file:key.pub"}, fields{"url": url, "signingKey": "key.pub"}},
		"once the source is":    {fields{"url": url, "catalogImage": "registry.example.com/catalog"}},
		"unknown field": {
			fields{"url": url, "auth": fields{"token": "env:HOME"}}, fields{"url": url, "caFile": "ca.pem"}, fields{"url": url, "interval": "1s"}, fields{"url": url, "curated": true},
		},
		"cannot be read": {fields{"url": url + "/typo"}, fields{"url": url + "/typo.git"}, fields{"url": url + "/hubd.yaml"}, fields{"url": gone.URL}},
	} {
		for _, body := range bodies {
			for _, path := range []string{"/sources", "/preview"} {
				if a := h.call("", "POST "+path, body).is(http.StatusBadRequest, saying); strings.Contains(a.body, "hunter2") {
					t.Errorf("a password is repeated: %s", a.body)
				}
			}
		}
	}
	h.call("", "POST /sources", strings.Repeat(" ", 1<<20+1)).is(http.StatusRequestEntityTooLarge, "1.0 MiB")
	h.call("hubd_source_mistyped", "POST /sources", fields{"url": url}).is(http.StatusUnauthorized)
	send(t, http.DefaultClient, http.MethodPost, h.URL+"/api/v1/sources", http.Header{"Sec-Fetch-Site": {"cross-site"}}, strings.NewReader(`{"url": "`+url+`"}`)).
		is(http.StatusForbidden)
	h.call(hostToken, "GET /registrations", nil).is(http.StatusOK, `"total":0`)
	h.logged()

	h.call("", "POST /sources", "\ufeff{\r\n\"URL\": \" "+url+"/#top \", \"kind\": \"Helm\"}\r\n").is(http.StatusCreated)
}

func TestAStrangerReachesNoPrivateAddress(t *testing.T) {
	h := start(t, func(config *hub.Config, _ *hub.ServeConfig) { config.Policy.AllowNet, config.Publishing.Mode = nil, "" })
	repo := charttest.Serve(t, charttest.New("widget", "1.0.0"))
	for _, path := range []string{"/sources", "/preview"} {
		h.call("", "POST "+path, fields{"url": repo.URL}).is(http.StatusBadRequest, "may not reach 127.0.0.1")
		h.call("", "POST "+path, fields{"url": strings.Replace(repo.URL, "127.0.0.1", "localhost", 1)}).is(http.StatusBadRequest, "not a public address")
	}
	if asked := repo.Requests(); len(asked) > 0 {
		t.Errorf("the hub asked for %v", asked)
	}
}

func TestAllowNetMakesTheHostApprove(t *testing.T) {
	h := start(t, inMode(""))
	repo := charttest.Serve(t, charttest.New("widget", "1.0.0"))
	h.call("", "POST /preview", fields{"url": repo.URL}).is(http.StatusOK, "once its host has approved")
	grant := h.register("", fields{"url": repo.URL, "name": "acme"})
	h.call(grant.Token, "POST /sources/acme/sync", nil).is(http.StatusConflict, "approval")
	h.call(grant.WebhookSecret, "POST /hooks/acme", nil).is(http.StatusConflict, "approval")
	h.call(grant.Token, "PATCH /sources/acme", fields{"url": repo.URL + "/"}).is(http.StatusOK, `"standing":"waiting"`)
	h.call(grant.Token, "POST /sources/acme/approve", nil).is(http.StatusUnauthorized)
	h.call("", "GET /sources/acme", nil).is(http.StatusNotFound)
	h.Sync()
	if asked := repo.Requests(); len(asked) > 0 {
		t.Errorf("before approval, the hub asked for %v", asked)
	}

	h.call(hostToken, "POST /sources/acme/approve", nil).is(http.StatusNoContent)
	h.call(hostToken, "POST /sources/acme/approve", nil).is(http.StatusConflict)
	h.call(grant.Token, "PATCH /sources/acme", fields{"url": repo.URL + "/other"}).is(http.StatusForbidden, "only the host")
	h.Sync()
	h.offers("acme/helm/widget@1.0.0")
	h.logged("visitor register", "owner edit", "host approve")
}

func TestAClosedHubTakesOnlyItsHostsSources(t *testing.T) {
	h := start(t, inMode(publish.ModeClosed))
	application := fields{"url": charttest.Serve(t, charttest.New("widget", "1.0.0")).URL, "name": "acme"}
	h.call("", "POST /sources", application).is(http.StatusForbidden, "no registrations")
	h.call("", "POST /preview", application).is(http.StatusForbidden)
	h.register(hostToken, application)
	h.Sync()
	h.offers("acme/helm/widget@1.0.0")
}

func TestWithoutAHostsTokenNobodyIsTheHost(t *testing.T) {
	h := start(t, func(config *hub.Config, _ *hub.ServeConfig) { config.Publishing.AdminToken = "" })
	h.Apply(settings.File{Sources: []model.Source{{Name: "local", URL: t.TempDir(), Curated: true}}})
	for _, token := range []string{"", " ", "anything"} {
		for _, request := range []string{"GET /audit", "POST /sources/local/sync", "POST /hooks/local", "POST /hooks/local?secret="} {
			h.call(token, request, nil).is(http.StatusUnauthorized)
		}
	}
}

func TestAPlaceHasOneSource(t *testing.T) {
	h := start(t)
	url := charttest.Serve(t, charttest.New("widget", "1.0.0")).URL
	var (
		racers   sync.WaitGroup
		statuses [6]int
	)
	for i := range statuses {
		racers.Go(func() {
			statuses[i] = h.call("", "POST /sources", fields{"url": url + strings.Repeat("/", i%2)}).StatusCode
		})
	}
	racers.Wait()
	counts := map[int]int{}
	for _, status := range statuses {
		counts[status]++
	}
	if counts[http.StatusCreated] != 1 || counts[http.StatusConflict] != len(statuses)-1 {
		t.Errorf("statuses: %v", statuses)
	}
	h.call("", "POST /sources", fields{"url": url + "/index.yaml"}).is(http.StatusConflict, "hubd source claim charts")
	if second := h.register("", fields{"url": charttest.Serve(t).URL}); second.Name != "charts-2" {
		t.Errorf("the second source is named %s", second.Name)
	}
}

func TestAQueryMakesNoSecondPlaceOfARepository(t *testing.T) {
	h := start(t)
	repo := gittest.New(t)
	repo.Commit(charttest.New("widget", "1.0.0").Files)
	if got := h.show(h.register("", fields{"url": repo.URL + "?tab=readme-ov-file"})).Settings.URL; got != repo.URL {
		t.Errorf("the URL is %s", got)
	}
	again := fields{"url": repo.URL + "?tab=license"}
	h.call("", "POST /preview", again).is(http.StatusConflict)
	h.call("", "POST /sources", again).is(http.StatusConflict)
	other := h.register("", fields{"url": charttest.Serve(t).URL})
	h.call(other.Token, "PATCH /sources/"+other.Name, again).is(http.StatusConflict)
}

func TestCuratedNamesCannotBeSquatted(t *testing.T) {
	h := start(t)
	_, squatter := h.listed()
	own := charttest.Serve(t, charttest.New("gadget", "2.0.0"))
	adopted := charttest.Serve(t, charttest.New("gizmo", "3.0.0"))
	former := h.register("", fields{"url": adopted.URL, "name": "gizmos"})

	curated := []model.Source{{Name: "Acme", URL: own.URL, Curated: true}, {Name: "gizmos", URL: adopted.URL, Curated: true}}
	h.Apply(settings.File{Sources: curated})
	h.Sync()
	h.offers("Acme/helm/gadget@2.0.0", "acme-2/helm/widget@1.1.0", "gizmos/helm/gizmo@3.0.0")
	h.call(squatter.Token, "POST /sources/Acme/sync", nil).is(http.StatusForbidden, "acme-2")
	h.call(squatter.Token, "POST /sources/acme-2/sync", nil).is(http.StatusAccepted)
	h.call(former.Token, "POST /sources/gizmos/sync", nil).is(http.StatusUnauthorized)
	h.call(former.WebhookSecret, "POST /hooks/gizmos", nil).is(http.StatusUnauthorized)
	h.call("", "POST /sources/gizmos/claims", nil).is(http.StatusNotFound)
	h.call("", "POST /sources", fields{"url": own.URL}).is(http.StatusConflict, "curated source Acme")

	curated[0].Name = "renamed"
	h.Apply(settings.File{Sources: curated[:1]})
	for _, name := range []string{"ACME", "renamed", "gizmos"} {
		h.call("", "POST /sources", fields{"url": charttest.Serve(t).URL, "name": name}).is(http.StatusConflict, "is taken")
	}
}

func TestRegistrationIsRateLimited(t *testing.T) {
	h := start(t, func(config *hub.Config, serving *hub.ServeConfig) {
		config.Publishing.PerHour, serving.RateLimit = 2, 1000
	})
	first := h.register("", fields{"url": charttest.Serve(t).URL})
	h.call("", "POST /sources", fields{"url": "a typo costs nothing"}).is(http.StatusBadRequest)
	h.call("", "POST /sources/"+first.Name+"/claims", nil).is(http.StatusCreated)
	third := fields{"url": charttest.Serve(t).URL}
	if refused := h.call("", "POST /sources", third).is(http.StatusTooManyRequests, "2 an hour"); refused.Header.Get("Retry-After") == "" {
		t.Error("there is no Retry-After")
	}
	h.register(hostToken, third)

	for range 8 {
		h.call(first.Token, "POST /sources/"+first.Name+"/rotate/proof", nil).is(http.StatusOK)
	}
	h.call(first.Token, "POST /sources/"+first.Name+"/rotate/proof", nil).is(http.StatusTooManyRequests)
}

func TestTheBudgetPausesRegisteredSourcesOnly(t *testing.T) {
	h := start(t, func(config *hub.Config, _ *hub.ServeConfig) { config.Publishing.Budget = 100 })
	repo, grant := h.listed()
	repo.Publish(charttest.New("widget", "1.2.0"))
	h.Apply(settings.File{Sources: []model.Source{{Name: "own", URL: charttest.Serve(t, charttest.New("gadget", "2.0.0")).URL, Curated: true}}})
	h.Sync()
	h.offers("acme/helm/widget@1.1.0", "own/helm/gadget@2.0.0")
	if status := h.show(grant).Status; status.Problems[0].Code != model.CodePaused {
		t.Errorf("status: %+v", status)
	}
	another := fields{"url": charttest.Serve(t).URL}
	h.call("", "POST /sources", another).is(http.StatusForbidden, "no room")
	h.call(hostToken, "POST /takedowns", fields{"target": "acme"}).is(http.StatusNoContent)
	h.register("", another)
}

func TestWhatComesToNothingExpires(t *testing.T) {
	h := start(t)
	_, fruitful := h.listed()
	barren := h.register("", fields{"url": charttest.Serve(t).URL, "name": "barren"})
	claim := h.claim()
	h.Sync()
	expires := h.show(barren).Expires
	if !h.show(fruitful).Expires.IsZero() || time.Until(expires).Round(time.Hour) != 7*24*time.Hour {
		t.Errorf("they expire at %v and %v", h.show(fruitful).Expires, expires)
	}

	publisher := publish.New(publish.Config{}, h.Syncer, h.Scheduler.Jobs, h.Catalog.Refresh)
	must(t, publisher.Expire(t.Context(), expires.Add(-time.Minute)))
	h.show(barren)
	h.show(claim)
	must(t, publisher.Expire(t.Context(), expires.Add(time.Hour)))
	h.call(barren.Token, "POST /sources/barren/sync", nil).is(http.StatusUnauthorized, "expired")
	h.call(claim.Token, "POST /sources/acme/sync", nil).is(http.StatusUnauthorized)
	h.call("", "GET /sources/barren", nil).is(http.StatusNotFound)
	h.offers("acme/helm/widget@1.1.0")
}
