// Package access keeps a private hub private: people sign in with OpenID
// Connect, and programs send a read token.
package access

import (
	"crypto/subtle"
	"net/http"
	"regexp"
	"strings"

	"github.com/rs/zerolog"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/reply"
	"example.com/hubd/internal/store"
)

// These are matched against the path as it was sent, which is what is routed.
var (
	hookPath   = regexp.MustCompile(`^` + model.APIPrefix + `/hooks/[\w.-]+$`)
	sourcePath = regexp.MustCompile(`^` + model.APIPrefix + `/sources/(\w[\w.-]*)((?:/\w[\w.-]*)*)$`)
)

// Options says whom a gate lets through.
type Options struct {
	Store *store.Store
	// HostToken reads too, if it is set.
	HostToken string
	// Manages reports whether a request carries the named source's own token,
	// which lets it manage that source and no more.
	Manages func(r *http.Request, source string) (bool, error)
	// SignIn is nil if tokens are the only way in.
	SignIn *SignIn
}

// A Gate refuses every request that it has no reason to let through, so a new
// route is private without knowing of it.
type Gate struct {
	options     Options
	passes      *passes
	people      *people // nil without sign-in
	crossOrigin http.CrossOriginProtection
}

// New returns a gate.
func New(options Options) *Gate {
	g := &Gate{options: options, passes: &passes{store: options.Store}}
	if options.SignIn != nil {
		g.people = newPeople(options.SignIn, g.passes)
	}
	return g
}

// Guard puts the gate in front of next.
func (g *Gate) Guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w = &privateWriter{ResponseWriter: w}
		// Browsers add cookies and passwords by themselves, even to another site's forms.
		if g.crossOrigin.Check(r) != nil {
			reply.Problem(w, http.StatusForbidden, "this hub is private, and takes no requests from other sites")
			return
		}
		if g.people != nil && strings.HasPrefix(r.URL.Path, authPath) {
			g.people.ServeHTTP(w, r)
			return
		}
		switch admitted, err := g.admits(r); {
		case err != nil:
			zerolog.Ctx(r.Context()).Error().Err(err).Msg("could not check a reader")
			w.Header().Set("Retry-After", "5")
			reply.Problem(w, http.StatusServiceUnavailable, "the hub cannot check who may read it just now")
		case admitted:
			next.ServeHTTP(w, r)
		default:
			g.refuse(w, r)
		}
	})
}

func (g *Gate) admits(r *http.Request) (bool, error) {
	path := r.URL.EscapedPath()
	if r.Method == http.MethodPost && hookPath.MatchString(path) {
		return true, nil // a hook checks its sender's signature
	}
	if g.people != nil {
		if session, err := g.people.session(r); session != nil || err != nil {
			return session != nil, err
		}
	}
	token := tokenOf(r)
	if token == "" {
		return false, nil
	}
	if subtle.ConstantTimeCompare([]byte(token), []byte(g.options.HostToken)) == 1 {
		return true, nil
	}
	if pass, err := g.passes.find(r.Context(), tokenPrefix, token); pass != nil || err != nil {
		return pass != nil && (pass.Subject == "" || g.people != nil && g.people.stillAllows(pass.Holder)), err
	}
	if source, ok := managed(r.Method, path); ok {
		return g.options.Manages(r, source)
	}
	return false, nil
}

// managed returns the source that a request changes, or whose state it asks for.
// Its content is not included: a source's token outlasts a person's right to read.
func managed(method, path string) (source string, ok bool) {
	match := sourcePath.FindStringSubmatch(path)
	if match == nil {
		return "", false
	}
	reads := method == http.MethodGet || method == http.MethodHead
	return match[1], !reads || match[2] == "" || match[2] == "/registration"
}

// tokenOf returns a bearer token, or the password that clients of registries,
// chart repositories and feeds send instead.
func tokenOf(r *http.Request) string {
	token := ""
	if _, password, ok := r.BasicAuth(); ok {
		token = password
	} else if scheme, rest, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		token = rest
	}
	return strings.TrimSpace(token) // a Secret made from a file ends in a line break
}

// refuse tells each kind of client how to get in, in the way that it understands.
// The answer is the same whether or not anything is at the path.
func (g *Gate) refuse(w http.ResponseWriter, r *http.Request) {
	navigating := r.Method == http.MethodGet && strings.Contains(r.Header.Get("Accept"), "text/html")
	if g.people != nil && navigating {
		g.people.sendToSignIn(w, r, r.URL.RequestURI())
		return
	}
	detail := "this hub is private, and needs a read token"
	if tokenOf(r) != "" {
		detail = "this hub is private, and the token is unknown, expired or revoked"
	}
	// A browser answers a Basic challenge with a password box, which is right
	// only where nobody can sign in.
	if g.people == nil || r.Header.Get("Sec-Fetch-Site") == "" {
		w.Header().Set("WWW-Authenticate", `Basic realm="hubd"`)
	}
	if r.URL.Path != "/v2" && !strings.HasPrefix(r.URL.Path, "/v2/") {
		reply.Problem(w, http.StatusUnauthorized, detail)
		return
	}
	reply.NoStore(w)
	w.Header().Set("Docker-Distribution-Api-Version", "registry/2.0")
	reply.Bytes(w, http.StatusUnauthorized, "application/json", []byte(`{"errors":[{"code":"UNAUTHORIZED","message":"`+detail+`"}]}`+"\n"))
}
