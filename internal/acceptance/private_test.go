package acceptance

import (
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"

	"example.com/hubd/internal/access/accesstest"
	"example.com/hubd/internal/hubtest/binary"
	"example.com/hubd/internal/store/pgtest"
)

func TestAPrivateHub(t *testing.T) {
	t.Parallel()
	provider := accesstest.Start(t)
	provider.SignsIn(accesstest.Person{Token: accesstest.Claims{"email": "ada@example.com", "groups": []string{"platform"}}})
	s := serveExamples(t, binary.Options{DatabaseURL: pgtest.URL(t)})
	s.Stop()
	s.Flags = []string{"--base-url", s.URL, "--oidc-issuer", provider.URL, "--oidc-client-id", accesstest.ClientID, "--log-level=debug"}
	s.Env = []string{"HUBD_OIDC_CLIENT_SECRET=" + accesstest.ClientSecret, "HUBD_OIDC_ALLOW=email=*@example.org,groups=platform"}
	s.Start()
	s.AwaitReady()

	token := newReadToken(t, s)
	fails(t, hubd(t, "search", "cache", "--hub", s.URL), "private", "--token")
	contains(t, succeeds(t, hubd(t, "search", "cache", "--hub", s.URL, "--token", token)), "cache-operator")
	contains(t, succeeds(t, hubd(t, "show", "cache-operator", "--hub", s.URL, "--token", binary.AdminToken)), "2.0.0")

	jar, _ := cookiejar.New(nil)
	req, err := http.NewRequest(http.MethodGet, s.URL+"/operators/cache-operator", nil)
	must(t, err)
	req.Header.Set("Accept", "text/html")
	resp, err := (&http.Client{Jar: jar}).Do(req)
	must(t, err)
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK || resp.Request.URL.Path != req.URL.Path {
		t.Fatalf("signing in ended with %d at %s", resp.StatusCode, resp.Request.URL)
	}

	contains(t, succeeds(t, hubd(t, "token", "list", "--database-url", s.DatabaseURL)), "(session)", "ada@example.com", "never")
	fails(t, hubd(t, "token", "revoke", "1", "77", "two", "--database-url", s.DatabaseURL), "Revoked 1.", "the id 77", `"two" is not an id`)
	s.Await("the revoked token is refused", func() bool {
		reply, err := s.Try(http.MethodGet, "/metrics", "", binary.Bearer(token))
		return err == nil && reply.Status == http.StatusUnauthorized
	})

	s.Stop()
	contains(t, s.Output(), `"person":"ada@example.com"`)
	for _, secret := range []string{token, binary.AdminToken, accesstest.ClientSecret, "hubd_session_", "code="} {
		if strings.Contains(s.Output(), secret) {
			t.Errorf("the log holds %q", secret)
		}
	}
}

func TestAHubThatIsHalfPrivateDoesNotStart(t *testing.T) {
	t.Parallel()
	const whole = "--base-url=https://hub.example.com --oidc-issuer=http://127.0.0.1:1 --oidc-client-id=hub "
	database := pgtest.URL(t)
	for flags, why := range map[string]string{
		"--oidc-allow=groups=platform":                "--oidc-issuer is missing",
		whole:                                         "say who may sign in",
		whole + "--oidc-allow=example.com":            "not a rule",
		whole + "--base-url=":                         "needs --base-url",
		whole + "--oidc-client-id=":                   "needs --oidc-client-id",
		whole + "--oidc-issuer=http://id.example.com": "not an https address",
	} {
		serve := []string{"serve", "--offline", "--listen=127.0.0.1:0", "--data-dir", t.TempDir(), "--database-url", database}
		fails(t, hubd(t, append(serve, strings.Fields(flags)...)...), why)
	}
}
