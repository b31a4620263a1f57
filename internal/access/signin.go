package access

import (
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/oauth2"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/reply"
	"example.com/hubd/internal/store"
)

// AccountPath is the page on which people make tokens and sign out.
const AccountPath = authPath + "account"

const (
	authPath     = "/auth/"
	signInPath   = authPath + "sign-in"
	callbackPath = authPath + "callback"

	sessionCookie   = "hubd-session"
	attemptCookie   = "hubd-sign-in-" // and the state, so that tabs do not disturb each other
	attemptLifetime = 10 * time.Minute
	maxReturnPath   = 1000
)

// people serves the pages below authPath.
type people struct {
	*SignIn
	http.Handler
	passes *passes
}

func newPeople(signIn *SignIn, passes *passes) *people {
	mux := http.NewServeMux()
	p := &people{SignIn: signIn, Handler: http.MaxBytesHandler(mux, 4<<10), passes: passes}
	mux.Handle("GET "+signInPath, p.explaining(p.begin))
	mux.Handle("GET "+callbackPath, p.explaining(p.finish))
	mux.Handle("GET "+AccountPath, p.signedIn(p.account))
	mux.Handle("POST "+authPath+"tokens", p.signedIn(p.createToken))
	mux.Handle("POST "+authPath+"revoke", p.signedIn(p.revokeToken))
	mux.Handle("POST "+authPath+"sign-out", p.signedIn(p.signOut))
	return p
}

// An attempt is a sign-in under way. The browser keeps it, so that any replica
// can finish it, and no other browser can.
type attempt struct{ state, nonce, verifier, returnPath string }

func (a attempt) encode() string {
	return url.Values{"n": {a.nonce}, "v": {a.verifier}, "r": {a.returnPath}}.Encode()
}

func attemptOf(r *http.Request) (attempt, bool) {
	state := r.FormValue("state")
	cookie, err := r.Cookie(attemptCookie + state)
	if err != nil {
		return attempt{}, false
	}
	values, err := url.ParseQuery(cookie.Value)
	a := attempt{state: state, nonce: values.Get("n"), verifier: values.Get("v"), returnPath: ownPath(values.Get("r"))}
	return a, err == nil && a.nonce != "" && a.verifier != ""
}

// ownPath returns a path that stays on the hub when it follows the base URL.
func ownPath(path string) string {
	if _, err := url.ParseRequestURI(path); err != nil || !strings.HasPrefix(path, "/") || len(path) > maxReturnPath {
		return "/"
	}
	return path
}

// sendToSignIn goes by the base URL, so that the cookies are set for the name
// that the provider sends people back to.
func (p *people) sendToSignIn(w http.ResponseWriter, r *http.Request, returnPath string) {
	redirect(w, r, p.BaseURL+signInPath+"?"+url.Values{"next": {returnPath}}.Encode())
}

func redirect(w http.ResponseWriter, r *http.Request, address string) {
	reply.NoStore(w)
	http.Redirect(w, r, address, http.StatusSeeOther)
}

func (p *people) begin(w http.ResponseWriter, r *http.Request) error {
	a := attempt{state: rand.Text(), nonce: rand.Text(), verifier: oauth2.GenerateVerifier(), returnPath: ownPath(r.FormValue("next"))}
	address, err := p.authorizeURL(r.Context(), a)
	if err != nil {
		return providerFault{err}
	}
	p.setCookie(w, attemptCookie+a.state, a.encode(), callbackPath, attemptLifetime)
	if r.Header.Get("Sec-Fetch-Site") != "same-origin" {
		redirect(w, r, address)
		return nil
	}
	// This may have begun with a form, which the pages' policy keeps from being redirected off the hub.
	w.Header().Set("Refresh", "0; url="+address)
	return p.render(w, http.StatusOK, page{Title: "Signing in", Message: "You are being sent to your identity provider."})
}

func (p *people) finish(w http.ResponseWriter, r *http.Request) error {
	a, ok := attemptOf(r)
	if !ok {
		return model.Errorf(model.ErrInvalid, "this sign-in took too long, or began in another browser")
	}
	p.setCookie(w, attemptCookie+a.state, "", callbackPath, -time.Second)
	if code := r.FormValue("error"); code != "" {
		return model.Errorf(model.ErrForbidden, "the identity provider refused: %s", model.OneLine(code+" "+r.FormValue("error_description"), 200))
	}
	log := zerolog.Ctx(r.Context())
	holder, err := p.identify(r.Context(), a, r.FormValue("code"))
	if errors.Is(err, model.ErrForbidden) {
		log.Warn().Str("person", holder.Person).Str("subject", holder.Subject).Msg("no rule lets this person sign in")
		return err
	} else if err != nil {
		return providerFault{err}
	}
	secret, err := issue(r.Context(), p.passes.store, sessionPrefix, store.Pass{Session: true, Holder: holder}, p.SessionLifetime)
	if err != nil {
		return err
	}
	log.Info().Str("person", holder.Person).Str("subject", holder.Subject).Msg("signed in")
	p.setCookie(w, sessionCookie, secret, "/", p.SessionLifetime)
	redirect(w, r, p.BaseURL+a.returnPath)
	return nil
}

// session returns the request's valid session, or nil.
func (p *people) session(r *http.Request) (*store.Pass, error) {
	// There are two where another hub on this host has a shorter base path.
	const mostCookies = 2
	cookies := r.CookiesNamed(sessionCookie)
	for _, cookie := range cookies[:min(len(cookies), mostCookies)] {
		if pass, err := p.passes.find(r.Context(), sessionPrefix, cookie.Value); err != nil || pass != nil && p.stillAllows(pass.Holder) {
			return pass, err
		}
	}
	return nil, nil
}

func (p *people) setCookie(w http.ResponseWriter, name, value, path string, lifetime time.Duration) {
	address, _ := url.Parse(p.BaseURL + path) // the base URL has been checked
	http.SetCookie(w, &http.Cookie{           //nolint:gosec // Secure unless the hub itself is served without TLS
		Name: name, Value: value, Path: address.EscapedPath(), MaxAge: int(lifetime.Seconds()),
		Secure: address.Scheme == "https", HttpOnly: true, SameSite: http.SameSiteLaxMode,
	})
}
