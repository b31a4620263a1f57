package access_test

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/hubd/internal/access"
	"example.com/hubd/internal/access/accesstest"
	"example.com/hubd/internal/hub"
	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/store"
	"example.com/hubd/internal/testenv"
)

const hostToken = "the-token-of-the-host-of-this-hub"

func TestMain(m *testing.M) { os.Exit(hubtest.Main(m)) }

type configure = func(config *hub.Config, serving *hub.ServeConfig, url string)

func start(t *testing.T, changes ...configure) *hubtest.Hub {
	t.Helper()
	return hubtest.Start(t, hubtest.Options{Configure: func(config *hub.Config, serving *hub.ServeConfig, url string) {
		config.Publishing.AdminToken = hostToken
		for _, change := range changes {
			change(config, serving, url)
		}
	}})
}

func tokensOnly(_ *hub.Config, serving *hub.ServeConfig, _ string) { serving.Access.TokensOnly = true }

func examples(t *testing.T) configure {
	return func(config *hub.Config, _ *hub.ServeConfig, _ string) {
		config.SourcesFile = filepath.Join(testenv.Root(t), "examples", "sources.yaml")
	}
}

func signInAt(provider *accesstest.Provider, rules ...string) configure {
	return func(_ *hub.Config, serving *hub.ServeConfig, url string) {
		serving.BaseURL = url
		serving.Access.OIDC = hub.OIDCConfig{
			Issuer: provider.URL, ClientID: accesstest.ClientID, ClientSecret: accesstest.ClientSecret,
			Allow: rules, SessionLifetime: time.Hour, TokenLifetime: time.Hour,
		}
	}
}

func readToken(t *testing.T, h *hubtest.Hub, lifetime time.Duration) string {
	t.Helper()
	token, err := access.NewToken(t.Context(), h.Store, "test", store.Holder{}, lifetime)
	if err != nil {
		t.Fatal(err)
	}
	return token
}

// A client sends the same headers with each request.
type client struct {
	*http.Client
	t      *testing.T
	header http.Header
}

// program follows no redirect, and keeps no cookie. headers are names and values.
func program(t *testing.T, headers ...string) client {
	c := client{&http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}, t, http.Header{}}
	return c.with(headers...)
}

func bearer(t *testing.T, token string) client { return program(t, "Authorization", "Bearer "+token) }

func browser(t *testing.T) client {
	jar, _ := cookiejar.New(nil)
	return client{&http.Client{Jar: jar}, t, http.Header{"Accept": {"text/html"}, "Sec-Fetch-Site": {"none"}}}
}

func (c client) with(headers ...string) client {
	c.header = c.header.Clone()
	for i := 0; i < len(headers); i += 2 {
		c.header.Set(headers[i], headers[i+1])
	}
	return c
}

// stepwise has c's cookies, and follows no redirect.
func (c client) stepwise() client {
	c.Client = &http.Client{Jar: c.Jar, CheckRedirect: program(c.t).CheckRedirect}
	return c
}

type answer struct {
	status    int
	header    http.Header
	body, url string
}

func (c client) do(method, address, body string) answer {
	c.t.Helper()
	req, err := http.NewRequestWithContext(c.t.Context(), method, address, strings.NewReader(body))
	if err != nil {
		c.t.Fatal(err)
	}
	req.Header = c.header.Clone()
	resp, err := c.Do(req)
	if err != nil {
		c.t.Fatal(err)
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		c.t.Fatal(err)
	}
	return answer{resp.StatusCode, resp.Header, string(data), resp.Request.URL.String()}
}

func (c client) get(address string) answer {
	c.t.Helper()
	return c.do(http.MethodGet, address, "")
}

func (c client) submit(address string, form url.Values) answer {
	c.t.Helper()
	return c.with("Content-Type", "application/x-www-form-urlencoded").do(http.MethodPost, address, form.Encode())
}

func (a answer) is(t *testing.T, status int, text string) answer {
	t.Helper()
	if a.status != status || !strings.Contains(a.body, text) {
		t.Fatalf("%s: got %d, want %d with %q:\n%s", a.url, a.status, status, text, a.body)
	}
	return a
}
