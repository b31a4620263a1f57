// Package site renders the hub's pages, for the server and for a static export.
package site

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-chi/chi/v5"

	"example.com/hubd/internal/catalog"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/reply"
)

// policy lets a page load nothing but the hub's own files, and none inline.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'"

// Options says where a site is, and what it says of the API.
type Options struct {
	// BaseURL is the address at which readers reach the hub, perhaps with a
	// path. A live site without one takes it from each request.
	BaseURL string
	// OpenAPI is the description that the API reference shows.
	OpenAPI []byte
	// AccountPath leads to a reader's account, on a hub with sign-in.
	AccountPath string
}

// A Site serves the pages. It expects paths without the base URL's own.
type Site struct {
	http.Handler
	catalog  *catalog.Catalog
	options  Options
	basePath string
	assets   assets
	renderer *renderer
}

// New returns the live site of a catalog.
func New(c *catalog.Catalog, options Options) (*Site, error) {
	options.BaseURL = strings.TrimRight(options.BaseURL, "/")
	base, err := url.Parse(options.BaseURL)
	if err != nil || options.BaseURL != "" && (!model.IsWebURL(options.BaseURL) || base.RawQuery+base.Fragment != "") {
		return nil, model.Errorf(model.ErrInvalid, "the base URL is %q: use an address such as https://hub.example.com", options.BaseURL)
	}
	s := &Site{catalog: c, options: options, basePath: base.EscapedPath()}
	if s.assets, err = loadAssets(); err != nil {
		return nil, fmt.Errorf("load the site's files: %w", err)
	}
	if s.renderer, err = newRenderer(links{root: s.basePath + "/", assets: s.assets, account: options.AccountPath}); err != nil {
		return nil, err
	}
	s.Handler = s.routes()
	return s, nil
}

func (s *Site) routes() http.Handler {
	r := chi.NewRouter()
	r.Use(s.forgivePaths)
	r.Get("/", s.handle(s.serveHome))
	r.Get("/operators", s.handle(s.serveSearch))
	r.Get("/operators/{slug}", s.handle(s.serveRelease))
	r.Route("/operators/{slug}/{source}/{method}/{name}", func(r chi.Router) {
		r.Get("/", s.handle(s.serveRelease))
		r.Get("/versions", s.handle(s.serveVersions))
		r.Get("/versions/{channel}", s.handle(s.serveVersions))
		r.Get("/compare", s.handle(s.serveComparison))
		r.Get("/compare/{from}/{to}", s.handle(s.serveComparison))
		r.Get("/{version}", s.handle(s.serveRelease))
		r.Get("/{version}/{tab}", s.handle(s.serveRelease))
		r.Get("/{version}/channels/{channel}", s.handle(s.serveRelease))
		r.Get("/{version}/crds/{crd}", s.handle(s.serveCRD))
		r.Get("/{version}/images.txt", s.serveImageList)
	})
	r.Get("/sources", s.handle(s.serveSources))
	r.Get("/sources/{source}", s.handle(s.serveSource))
	r.Get("/lookup", s.handle(s.serveLookup))
	r.Get("/reference", s.handle(s.serveReference))
	r.Get("/sitemap.xml", s.serveSitemap)
	r.Get("/robots.txt", s.serveRobots)
	r.Get("/assets/{name}", s.serveAsset)
	r.Get("/icons/{digest}", s.serveIcon)
	r.NotFound(func(w http.ResponseWriter, r *http.Request) { s.fail(w, r, errNoPage) })
	return r
}

// forgivePaths starts routing afresh, answers HEAD as GET, and passes over a trailing slash.
func (s *Site) forgivePaths(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		route := chi.RouteContext(r.Context())
		route.RoutePath = cmp.Or(strings.TrimRight(r.URL.Path, "/"), "/")
		if r.Method == http.MethodHead {
			route.RouteMethod = http.MethodGet
		}
		next.ServeHTTP(w, r)
	})
}

// handle serves the page that load returns, or a page that explains its error.
func (s *Site) handle(load func(*http.Request) (*page, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p, err := load(r)
		if err == nil {
			err = s.send(w, r, p)
		}
		if err != nil {
			s.fail(w, r, err)
		}
	}
}

func (s *Site) send(w http.ResponseWriter, r *http.Request, p *page) error {
	body, err := s.renderer.render(p, s.baseURL(r))
	if err != nil {
		return err
	}
	if p.volatile {
		reply.NoStore(w)
	}
	w.Header().Set("Content-Security-Policy", policy+"; frame-ancestors 'none'")
	reply.Bytes(w, cmp.Or(p.status, http.StatusOK), "text/html; charset=utf-8", body)
	return nil
}

func (s *Site) baseURL(r *http.Request) string { return reply.BaseURL(r, s.options.BaseURL) }
