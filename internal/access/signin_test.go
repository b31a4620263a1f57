package access_test

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"example.com/hubd/internal/access"
	"example.com/hubd/internal/access/accesstest"
	"example.com/hubd/internal/hub"
	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/store/pgtest"
)

type (
	person = accesstest.Person
	claims = accesstest.Claims
)

var (
	ada = person{Token: claims{"sub": "ada", "email": "ada@example.com", "email_verified": true}}
	bob = person{Token: claims{"sub": "bob", "email": "bob@example.com", "email_verified": true}}

	tokenText = regexp.MustCompile(`hubd_read_\w+`)
)

const staff = "email=*@example.com"

func signedIn(t *testing.T, provider *accesstest.Provider, h *hubtest.Hub, who person) client {
	t.Helper()
	provider.SignsIn(who)
	b := browser(t)
	b.get(h.URL+"/").is(t, http.StatusOK, "")
	return b
}

func makeToken(t *testing.T, b client, h *hubtest.Hub, name string) string {
	t.Helper()
	return tokenText.FindString(b.submit(h.URL+"/auth/tokens", url.Values{"name": {name}}).is(t, http.StatusOK, "hubd_read_").body)
}

func TestWhoMaySignIn(t *testing.T) {
	provider := accesstest.Start(t)
	h := start(t, signInAt(provider, staff, "groups=platform"))
	but := func(name string, value any) person {
		return person{Token: claims{"groups": []string{"platform"}, name: value}}
	}
	const ok, no, broken = http.StatusOK, http.StatusForbidden, http.StatusBadGateway
	for name, c := range map[string]struct {
		person
		status int
		text   string
	}{
		"by address":                 {ada, ok, ""},
		"by group":                   {but("sub", "2"), ok, ""},
		"by what userinfo says":      {person{Info: claims{"groups": []string{"platform"}}}, ok, ""},
		"anyone else with a login":   {person{Info: claims{"email": "<b>@example.org", "email_verified": true}}, no, "&lt;b&gt;@example.org may not read"},
		"an unverified address":      {person{Info: claims{"email": "ada@example.com"}}, no, "verified"},
		"another address, verified":  {person{Token: claims{"email": "eve@example.org", "email_verified": true}, Info: claims{"email": "ada@example.com"}}, no, "may not read"},
		"the provider says no":       {person{Error: "access_denied"}, no, "access_denied"},
		"userinfo of someone else":   {person{Info: claims{"sub": "2", "groups": "platform"}}, broken, ""},
		"a token for another client": {but("aud", "other"), broken, ""},
		"a token of another issuer":  {but("iss", "https://example.org"), broken, ""},
		"an expired token":           {but("exp", 1), broken, ""},
		"another sign-in's token":    {but("nonce", "other"), broken, ""},
		"a token for nobody":         {but("sub", ""), broken, ""},
		"a wrong signature":          {person{Token: ada.Token, Forged: true}, broken, ""},
	} {
		t.Run(name, func(t *testing.T) {
			provider.SignsIn(c.person)
			b, wanted := browser(t), h.URL+"/?q=a%26b+c"
			if a := b.get(wanted).is(t, c.status, c.text); c.status == ok && a.url != wanted {
				t.Errorf("ended at %s", a.url)
			}
			if a := b.with("Accept", "*/*").get(h.URL + operators); a.status == ok != (c.status == ok) {
				t.Errorf("afterwards the API answers %d", a.status)
			}
		})
	}
}

// callback walks a browser up to the provider's way back, and returns that.
func callback(b client, h *hubtest.Hub, next string) string {
	b = b.stepwise()
	return b.get(b.get(h.URL + "/auth/sign-in?next=" + url.QueryEscape(next)).header.Get("Location")).header.Get("Location")
}

func TestASignInBelongsToOneBrowserAndStaysOnTheHub(t *testing.T) {
	provider := accesstest.Start(t)
	provider.SignsIn(ada)
	h, b := start(t, signInAt(provider, staff)), browser(t)

	first, second := callback(b, h, "/sources"), callback(b, h, "/lookup") // two tabs
	browser(t).get(first).is(t, http.StatusBadRequest, "another browser")
	for back, want := range map[string]string{first: "/sources", second: "/lookup"} {
		if a := b.get(back).is(t, http.StatusOK, ""); a.url != h.URL+want {
			t.Errorf("ended at %s, not %s", a.url, want)
		}
	}
	b.get(first).is(t, http.StatusBadRequest, "")

	for _, next := range []string{"https://example.org/", "//example.org", ".example.org", "@example.org", `/\example.org`, "/a\r\nb", "", strings.Repeat("/a", 4000)} {
		if to := b.stepwise().get(callback(b, h, next)).header.Get("Location"); !strings.HasPrefix(to, h.URL+"/") || len(to) > 100 {
			t.Errorf("next=%.40q leads to %.100q", next, to)
		}
	}
}

func TestCookiesFollowTheBaseURL(t *testing.T) {
	provider := accesstest.Start(t)
	provider.SignsIn(ada)
	const base = "https://hub.example.com/team"
	h := start(t, signInAt(provider, staff), func(_ *hub.Config, serving *hub.ServeConfig, _ string) { serving.BaseURL = base })
	// The test is the proxy that ends TLS, and carries the cookies.
	through := func(address, cookie string) (location string, set *http.Cookie) {
		t.Helper()
		if !strings.HasPrefix(address, base+"/") {
			t.Fatalf("sent to %q", address)
		}
		a := program(t, "Accept", "text/html", "Cookie", cookie).get(h.URL + "/team" + strings.TrimPrefix(address, base))
		for _, line := range a.header.Values("Set-Cookie") {
			if set, _ = http.ParseSetCookie(line); !set.Secure || !set.HttpOnly || set.SameSite != http.SameSiteLaxMode || !strings.HasPrefix(set.Path, "/team/") {
				t.Errorf("Set-Cookie: %s", line)
			}
		}
		return a.header.Get("Location"), set
	}
	to, _ := through(base+"/sources", "")
	to, attempt := through(to, "")
	to, session := through(program(t).get(to).header.Get("Location"), attempt.Name+"="+attempt.Value)
	if to != base+"/sources" {
		t.Errorf("ended at %s", to)
	}
	program(t, "Cookie", session.Name+"="+session.Value).get(h.URL+"/team/sources").is(t, http.StatusOK, "")
	bearer(t, session.Value).get(h.URL+"/team/sources").is(t, http.StatusUnauthorized, "")
}

func TestReplicasShareSignInsAndFollowTheRules(t *testing.T) {
	provider, database := accesstest.Start(t), pgtest.URL(t)
	shared := func(config *hub.Config, _ *hub.ServeConfig, _ string) { config.DatabaseURL = database }
	one := start(t, shared, signInAt(provider, staff))
	asOne := func(_ *hub.Config, serving *hub.ServeConfig, _ string) { serving.BaseURL = one.URL }
	two := start(t, shared, signInAt(provider, "groups=platform", staff), asOne)

	// Cookies do not tell ports apart, so the replicas are one site to a browser.
	provider.SignsIn(ada)
	b := browser(t)
	b.get(strings.Replace(callback(b, one, "/"), one.URL, two.URL, 1)).is(t, http.StatusOK, "")
	script, token := b.with("Accept", "*/*"), bearer(t, makeToken(t, b, one, "laptop"))

	for h, want := range map[*hubtest.Hub]int{
		one: http.StatusOK,
		two: http.StatusOK,
		start(t, shared, signInAt(provider, "groups=platform")): http.StatusUnauthorized,
		start(t, shared, signInAt(accesstest.Start(t), staff)):  http.StatusUnauthorized,
		start(t, shared, tokensOnly):                            http.StatusUnauthorized,
	} {
		script.get(h.URL+operators).is(t, want, "")
		token.get(h.URL+operators).is(t, want, "")
	}

	address, _ := url.Parse(one.URL)
	copied := program(t, "Cookie", b.Jar.Cookies(address)[0].String())
	copied.get(one.URL+operators).is(t, http.StatusOK, "")
	b.submit(one.URL+"/auth/sign-out", nil).is(t, http.StatusOK, "signed out")
	copied.get(one.URL+operators).is(t, http.StatusUnauthorized, "")
	hubtest.Eventually(t, "the other replica knows", func() bool { return copied.get(two.URL+operators).status == http.StatusUnauthorized })
}

func TestPersonalTokens(t *testing.T) {
	provider := accesstest.Start(t)
	h := start(t, signInAt(provider, staff))
	hers, his := signedIn(t, provider, h, ada), signedIn(t, provider, h, bob)
	token := makeToken(t, hers, h, "<my> laptop")
	bearer(t, token).get(h.URL+operators).is(t, http.StatusOK, "")

	account := hers.get(h.URL+access.AccountPath).is(t, http.StatusOK, "&lt;my&gt; laptop").body
	if strings.Contains(account, token) || strings.Contains(his.get(h.URL+access.AccountPath).body, "laptop") {
		t.Error("the token is shown again, or to someone else")
	}
	if tokens, err := h.Store.TokensOf(t.Context(), "ada"); err != nil || len(tokens) != 1 || time.Until(*tokens[0].Expires).Round(time.Hour) != time.Hour {
		t.Errorf("her tokens are %v (%v)", tokens, err)
	}
	form := url.Values{"name": {"x"}, "id": regexp.MustCompile(`name="id" value="(\d+)"`).FindStringSubmatch(account)[1:]}
	bearer(t, token).submit(h.URL+"/auth/tokens", form).is(t, http.StatusSeeOther, "")
	hers.with("Sec-Fetch-Site", "same-site").submit(h.URL+"/auth/revoke", form).is(t, http.StatusForbidden, "other sites")
	hers.submit(h.URL+"/auth/tokens", url.Values{"name": {" "}}).is(t, http.StatusBadRequest, "needs a name")
	his.submit(h.URL+"/auth/revoke", form).is(t, http.StatusNotFound, "no such token")
	bearer(t, token).get(h.URL+operators).is(t, http.StatusOK, "")

	hers.submit(h.URL+"/auth/revoke", form).is(t, http.StatusOK, "Your account")
	bearer(t, token).get(h.URL+operators).is(t, http.StatusUnauthorized, "")

	for range 20 {
		makeToken(t, his, h, "one more")
	}
	his.submit(h.URL+"/auth/tokens", form).is(t, http.StatusConflict, "revoke one")

	strict := start(t, signInAt(provider, staff), func(_ *hub.Config, serving *hub.ServeConfig, _ string) { serving.Access.OIDC.TokenLifetime = 0 })
	signedIn(t, provider, strict, ada).submit(strict.URL+"/auth/tokens", form).is(t, http.StatusForbidden, "only the host")
}

func TestAnOutageOfTheProviderStopsOnlySignIns(t *testing.T) {
	provider := accesstest.Start(t)
	provider.SetDown(true)
	h := start(t, signInAt(provider, staff))
	browser(t).get(h.URL+"/").is(t, http.StatusBadGateway, "identity provider")
	bearer(t, readToken(t, h, 0)).get(h.URL+operators).is(t, http.StatusOK, "")

	provider.SetDown(false)
	b := signedIn(t, provider, h, ada)
	provider.SetDown(true)
	b.get(h.URL+"/sources").is(t, http.StatusOK, "")
}
