// Package accesstest is an OpenID Connect provider on loopback, for tests.
package accesstest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"golang.org/x/oauth2"
)

// The one client that a provider knows.
const (
	ClientID     = "hub"
	ClientSecret = "client-secret"
)

// Claims are what a provider says of a person.
type Claims = map[string]any

// A Person is whom a provider signs in, without asking anything.
type Person struct {
	// Token adds to the ID token's claims, or replaces them.
	Token Claims
	// Info adds to the answer of the userinfo endpoint.
	Info Claims
	// Forged has the ID token signed with a key that the provider does not publish.
	Forged bool
	// Error, if set, is sent back instead of a code.
	Error string
}

// A Provider checks the client's secret, its redirect address and PKCE, and
// takes each code once.
type Provider struct {
	URL string

	key, otherKey *ecdsa.PrivateKey
	mu            sync.Mutex
	down          bool
	person        Person
	requests      map[string]url.Values // by code
}

// Start returns a provider that lasts as long as the test.
func Start(t testing.TB) *Provider {
	t.Helper()
	p := &Provider{key: newKey(t), otherKey: newKey(t), requests: map[string]url.Values{}}
	mux := http.NewServeMux()
	mux.Handle("GET /keys", &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: p.key.Public(), KeyID: "1", Algorithm: oidc.ES256}}})
	mux.HandleFunc("GET /.well-known/openid-configuration", p.describe)
	mux.HandleFunc("GET /authorize", p.authorize)
	mux.HandleFunc("POST /token", p.token)
	mux.HandleFunc("GET /userinfo", func(w http.ResponseWriter, _ *http.Request) { answer(w, with(Claims{"sub": "1"}, p.person.Info)) })
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.down {
			http.Error(w, "down", http.StatusInternalServerError)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	p.URL = server.URL
	return p
}

// SignsIn sets the person at the keyboard.
func (p *Provider) SignsIn(person Person) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.person = person
}

// SetDown starts or ends an outage.
func (p *Provider) SetDown(down bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.down = down
}

func (p *Provider) describe(w http.ResponseWriter, _ *http.Request) {
	answer(w, oidc.ProviderConfig{
		IssuerURL: p.URL, AuthURL: p.URL + "/authorize", TokenURL: p.URL + "/token", UserInfoURL: p.URL + "/userinfo",
		JWKSURL: p.URL + "/keys", Algorithms: []string{oidc.ES256},
	})
}

func (p *Provider) authorize(w http.ResponseWriter, r *http.Request) {
	request, code := r.URL.Query(), rand.Text()
	p.requests[code] = request
	back := url.Values{"state": request["state"], "code": {code}}
	if p.person.Error != "" {
		back = url.Values{"state": request["state"], "error": {p.person.Error}}
	}
	http.Redirect(w, r, request.Get("redirect_uri")+"?"+back.Encode(), http.StatusFound)
}

func (p *Provider) token(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, 1<<20)
	request := p.requests[r.PostFormValue("code")]
	delete(p.requests, r.PostFormValue("code"))
	if id, secret, _ := r.BasicAuth(); id != ClientID || secret != ClientSecret || request == nil ||
		request.Get("redirect_uri") != r.PostFormValue("redirect_uri") ||
		request.Get("code_challenge") != oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier")) {
		http.Error(w, "invalid_grant", http.StatusBadRequest)
		return
	}
	claims, err := json.Marshal(with(Claims{
		"iss": p.URL, "aud": ClientID, "sub": "1", "nonce": request.Get("nonce"), "exp": time.Now().Add(time.Hour).Unix(),
	}, p.person.Token))
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	key := p.key
	if p.person.Forged {
		key = p.otherKey
	}
	answer(w, Claims{"access_token": rand.Text(), "token_type": "Bearer", "id_token": oidctest.SignIDToken(key, "1", oidc.ES256, string(claims))})
}

func with(claims, more Claims) Claims {
	maps.Copy(claims, more)
	return claims
}

func answer(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // the client notices
}

func newKey(t testing.TB) *ecdsa.PrivateKey {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	return key
}
