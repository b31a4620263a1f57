package access_test

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-chi/chi/v5"

	"example.com/hubd/internal/access/accesstest"
	"example.com/hubd/internal/format/settings"
	"example.com/hubd/internal/hub"
	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/chart/charttest"
)

const operators = model.APIPrefix + "/operators"

type route struct{ method, path string }

// routes returns each route of the router, filled in with names that exist, and
// each address that the site's pages lead to.
func routes(t *testing.T, h *hubtest.Hub, reader client) []route {
	t.Helper()
	found := map[route]bool{{http.MethodGet, "/metrics"}: true}
	router := chi.NewRouter()
	h.Routes(router)
	known := strings.NewReplacer("{source}/{method}/{name}", "cache/helm/cache-operator", "{source}", "cache", "{name}", "cache", "{slug}", "cache-operator")
	others := regexp.MustCompile(`\{[^/]*\}|\*`)
	err := chi.Walk(router, func(method, pattern string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if method != http.MethodConnect && method != http.MethodOptions {
			found[route{method, others.ReplaceAllString(known.Replace(pattern), "2.0.0")}] = true
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	link := regexp.MustCompile(`(?:href|src)="(?:` + regexp.QuoteMeta(h.URL) + `)?(/[^"#?]*)`)
	seen := map[string]bool{"/": true}
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		found[route{http.MethodGet, queue[0]}] = true
		for _, match := range link.FindAllStringSubmatch(reader.get(h.URL+queue[0]).body, -1) {
			if path := html.UnescapeString(match[1]); !seen[path] && !strings.HasPrefix(path, "/auth/") {
				seen[path], queue = true, append(queue, path)
			}
		}
	}
	return slices.Collect(maps.Keys(found))
}

func TestNothingLeaks(t *testing.T) {
	h := start(t, examples(t), signInAt(accesstest.Start(t), "anyone"))
	h.Sync()
	reader, stranger := bearer(t, readToken(t, h, 0)).with("Origin", "https://example.org"), program(t)
	refusals := []string{"", stranger.get(h.URL + "/nothing").body, stranger.get(h.URL + "/v2/").body}

	var served []string
	for _, r := range routes(t, h, reader) {
		if r.method == http.MethodGet {
			// First, so that the stranger asks for what is in the cache.
			a := reader.get(h.URL + r.path)
			if a.status == http.StatusOK {
				served = append(served, r.path)
			}
			if control := a.header.Get("Cache-Control"); !strings.HasPrefix(control, "private") || strings.Contains(control, "public") {
				t.Errorf("%v: Cache-Control is %q", r, control)
			}
			if a.header.Get("Access-Control-Allow-Origin") != "" || a.header.Get("Cross-Origin-Resource-Policy") != "same-origin" {
				t.Errorf("%v is open to other sites: %v", r, a.header)
			}
			page := browser(t).stepwise().get(h.URL + r.path)
			if page.status != http.StatusSeeOther || !strings.HasPrefix(page.header.Get("Location"), h.URL+"/auth/sign-in?") {
				t.Errorf("%v: a browser got %d", r, page.status)
			}
		}
		if r.method == http.MethodPost && strings.HasPrefix(r.path, model.APIPrefix+"/hooks/") {
			continue // see TestHooksTellStrangersNothing
		}
		a := stranger.with("If-None-Match", "*").do(r.method, h.URL+r.path, "")
		if a.status != http.StatusUnauthorized || !slices.Contains(refusals, a.body) || a.header.Get("ETag") != "" {
			t.Errorf("%v: a stranger got %d %v %.200s", r, a.status, a.header, a.body)
		}
	}
	for _, kind := range []string{"/metrics", "/icons/", "/assets/", "/crds/", "/releases/2.0.0/install", "/sources/cache", "/feeds/", "/badge.svg", "/schemas/", "/publish"} {
		if !slices.ContainsFunc(served, func(path string) bool { return strings.Contains(path, kind) }) {
			t.Errorf("the walk met nothing like %s", kind)
		}
	}
	for _, probe := range []string{"/healthz", "/readyz"} {
		stranger.get(h.URL+probe).is(t, http.StatusOK, "ok")
	}
}

func TestOpenPathsOpenNoOthers(t *testing.T) {
	h := start(t, examples(t), signInAt(accesstest.Start(t), "anyone"))
	h.Sync()
	for _, path := range []string{
		"/api/v1/hooks/../operators", "/api/v1/hooks/..%2Foperators", "/api%2Fv1/hooks/cache", "/api/v1/hooks/", "/api/v1/hooks/cache/x",
		"/auth/../api/v1/operators", "/auth/%2e%2e/", "/auth/", "/auth", "/healthz/../", "/healthz/", "//api/v1/operators",
	} {
		for _, method := range []string{http.MethodGet, http.MethodPost} {
			if a := program(t).do(method, h.URL+path, ""); a.status < http.StatusMultipleChoices || strings.Contains(a.body, "cache-operator") {
				t.Errorf("%s %s: %d %.200s", method, path, a.status, a.body)
			}
		}
	}
}

func TestHooksTellStrangersNothing(t *testing.T) {
	h := start(t, examples(t), tokensOnly)
	for _, sender := range []client{program(t), program(t, "X-Hub-Signature-256", "sha256=00"), bearer(t, "wrong")} {
		known := sender.do(http.MethodPost, h.URL+model.APIPrefix+"/hooks/cache", "{}").is(t, http.StatusUnauthorized, "secret")
		sender.do(http.MethodPost, h.URL+model.APIPrefix+"/hooks/nothing", "{}").is(t, known.status, known.body)
	}
}

func TestASourcesTokenOpensOnlyItsManagement(t *testing.T) {
	h := start(t, examples(t), tokensOnly)
	h.Sync()
	api, charts := h.URL+model.APIPrefix, charttest.Serve(t, charttest.New("widget", "1.0.0"))
	application := `{"name": "widgets", "kind": "helm", "url": "` + charts.URL + `"}`
	program(t, "Content-Type", "application/json").do(http.MethodPost, api+"/sources", application).is(t, http.StatusUnauthorized, "private")
	granted := bearer(t, readToken(t, h, 0)).with("Content-Type", "application/json").do(http.MethodPost, api+"/sources", application)
	var grant struct{ Token, WebhookSecret string }
	if err := json.Unmarshal([]byte(granted.is(t, http.StatusCreated, "").body), &grant); err != nil {
		t.Fatal(err)
	}
	bearer(t, hostToken).do(http.MethodPost, api+"/sources/widgets/approve", "").is(t, http.StatusNoContent, "")
	h.Sync()

	owner := bearer(t, grant.Token)
	owner.do(http.MethodPost, api+"/sources/widgets/sync", "").is(t, http.StatusAccepted, "")
	owner.get(api+"/sources/widgets").is(t, http.StatusOK, "state")
	owner.get(api+"/sources/widgets/registration").is(t, http.StatusOK, "widgets")
	program(t, "X-Gitlab-Token", grant.WebhookSecret).do(http.MethodPost, api+"/hooks/widgets", "{}").is(t, http.StatusAccepted, "")
	for _, path := range []string{"/operators", "/sources", "/sources/cache", "/sources/widgets/catalog.json", "/sources/widgets/../cache"} {
		owner.get(api+path).is(t, http.StatusUnauthorized, "private")
	}
	bearer(t, readToken(t, h, 0)).do(http.MethodPost, api+"/sources/widgets/sync", "").is(t, http.StatusUnauthorized, "")
}

func basic(password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte("any:"+password))
}

func TestTokens(t *testing.T) {
	h := start(t, tokensOnly)
	token := readToken(t, h, time.Hour)
	for authorization, want := range map[string]int{
		"Bearer " + token:                         http.StatusOK,
		"bearer  " + token:                        http.StatusOK,
		basic(token):                              http.StatusOK,
		basic(token + "\n"):                       http.StatusOK,
		"Bearer " + hostToken:                     http.StatusOK,
		"Bearer " + readToken(t, h, -time.Second): http.StatusUnauthorized,
		"Bearer " + token + "x":                   http.StatusUnauthorized,
		"Bearer " + hostToken[1:]:                 http.StatusUnauthorized,
		token:                                     http.StatusUnauthorized,
		"Basic !":                                 http.StatusUnauthorized,
	} {
		if a := program(t, "Authorization", authorization).get(h.URL + operators); a.status != want {
			t.Errorf("%q: got %d, want %d", authorization, a.status, want)
		}
	}

	passes, err := h.Store.Passes(t.Context())
	if err != nil || len(passes) != 1 {
		t.Fatalf("the valid passes are %v (%v)", passes, err)
	}
	if err := h.Store.RevokePass(t.Context(), passes[0].ID); err != nil {
		t.Fatal(err)
	}
	hubtest.Eventually(t, "the revoked token is refused", func() bool { return bearer(t, token).get(h.URL+operators).status == http.StatusUnauthorized })
}

func TestNoHostTokenIsNoWayIn(t *testing.T) {
	h := start(t, tokensOnly, func(config *hub.Config, _ *hub.ServeConfig, _ string) { config.Publishing.AdminToken = "" })
	for _, authorization := range []string{"", "Bearer", "Bearer  ", basic(""), basic(" ")} {
		program(t, "Authorization", authorization).get(h.URL+operators).is(t, http.StatusUnauthorized, "private")
	}
}

func TestEachClientIsToldHowToGetIn(t *testing.T) {
	const box = `Basic realm="hubd"`
	withTokens, withSignIn := start(t, tokensOnly), start(t, signInAt(accesstest.Start(t), "anyone"))
	for name, c := range map[string]struct {
		answer
		challenge, text string
	}{
		"a registry's client":        {program(t).get(withSignIn.URL + "/v2/"), box, `"code":"UNAUTHORIZED"`},
		"a feed reader":              {program(t).get(withSignIn.URL + "/feed"), box, "needs a read token"},
		"an old token":               {bearer(t, "hubd_read_OLD").get(withSignIn.URL + operators), box, "expired or revoked"},
		"a browser, with no sign-in": {browser(t).get(withTokens.URL + "/"), box, "needs a read token"},
		"a page's script":            {browser(t).with("Accept", "*/*").get(withSignIn.URL + operators), "Bearer", "private"},
	} {
		if got := c.is(t, http.StatusUnauthorized, c.text).header.Get("WWW-Authenticate"); got != c.challenge {
			t.Errorf("%s is challenged with %q", name, got)
		}
	}
}

func TestWithoutPostgresNobodyIsLetIn(t *testing.T) {
	h := start(t, tokensOnly)
	token := readToken(t, h, 0)
	bearer(t, hostToken).get(h.URL+operators).is(t, http.StatusOK, "") // now in the cache
	h.Store.Close()
	bearer(t, token).get(h.URL+operators).is(t, http.StatusServiceUnavailable, "cannot check")
}

func TestASourceWithCredentialsIsShownOnlyWhereThatIsMeant(t *testing.T) {
	t.Setenv("CHARTS_TOKEN", "secret")
	charts := charttest.Serve(t, charttest.New("classified", "1.0.0"))
	source := model.Source{Name: "inhouse", URL: charts.URL, Auth: &model.Auth{Token: "env:CHARTS_TOKEN"}, Curated: true}
	public := source
	public.Public = true

	for name, c := range map[string]struct {
		source  model.Source
		private bool
		shown   bool
	}{"open": {source, false, false}, "open, public": {public, false, true}, "private": {source, true, true}} {
		t.Run(name, func(t *testing.T) {
			h := start(t, func(_ *hub.Config, serving *hub.ServeConfig, _ string) { serving.Access.TokensOnly = c.private })
			h.Apply(settings.File{Sources: []model.Source{c.source}})
			h.Sync()
			reader := program(t)
			if c.private {
				reader = bearer(t, readToken(t, h, 0))
			}
			var telling []string
			for _, r := range append(routes(t, h, reader), route{http.MethodGet, "/sitemap.xml"}) {
				if r.method != http.MethodGet {
					continue
				}
				if body := reader.get(h.URL + r.path).body; strings.Contains(body, "classified") || strings.Contains(body, "inhouse") {
					telling = append(telling, r.path)
				}
			}
			if len(telling) > 0 != c.shown {
				t.Errorf("shown should be %v, and these tell of the source: %v", c.shown, telling)
			}
			if a := reader.get(h.URL + model.APIPrefix + "/packages/inhouse/helm/classified/releases/1.0.0"); a.status == http.StatusOK != c.shown {
				t.Errorf("its release answers %d", a.status)
			}
		})
	}
}
