// Package githubtest serves releases on loopback as GitHub Enterprise's REST API
// is documented to: in pages, with ETags and rate limits, and with assets that
// redirect to another host.
package githubtest

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/hubd/internal/model"
)

// A Release is one release of a repository.
type Release struct {
	Tag, Notes        string
	Draft, Prerelease bool
	// Assets holds content by file name. An empty one is still being uploaded.
	Assets map[string]string
}

// A Server holds any number of repositories, all of the owner "example". Set
// its fields only between requests.
type Server struct {
	URL string
	// Token, if set, makes the repositories private.
	Token string
	// Remaining is how many more API requests are answered before Reset.
	Remaining int
	Reset     time.Time
	// Intercept, if set, may answer an API request instead, and reports whether it did.
	Intercept func(http.ResponseWriter, *http.Request) bool

	mu       sync.Mutex
	storage  string
	releases map[string][]Release // by repository, newest first
	contents map[string]string    // of assets, by ID
	log      []string
}

// Serve starts a server, and stops it when the test ends.
func Serve(t testing.TB) *Server {
	t.Helper()
	s := &Server{Remaining: 5000, Reset: time.Now().Add(time.Hour), releases: map[string][]Release{}, contents: map[string]string{}}
	const repository = "GET /api/v3/repos/example/{repo}"
	mux := http.NewServeMux()
	mux.Handle(repository, s.api(s.repository))
	mux.Handle(repository+"/readme", s.api(s.readme))
	mux.Handle(repository+"/releases", s.api(s.page))
	mux.Handle(repository+"/releases/assets/{id}", s.api(s.asset))
	mux.HandleFunc("GET /example/{repo}/releases/download/{id}/{name}", s.download)
	front := httptest.NewServer(mux)
	t.Cleanup(front.Close)
	storage := httptest.NewServer(http.HandlerFunc(s.stored))
	t.Cleanup(storage.Close)
	s.URL, s.storage = front.URL, storage.URL
	return s
}

// Publish adds releases, or replaces those with the same tags, and returns the
// address of the repository's releases page.
func (s *Server) Publish(repository string, releases ...Release) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := append([]Release{}, s.releases[repository]...)
	for _, r := range releases {
		all = slices.Insert(slices.DeleteFunc(all, func(old Release) bool { return old.Tag == r.Tag }), 0, r)
	}
	s.releases[repository] = all
	return s.URL + "/example/" + repository + "/releases"
}

// Requests returns the status and last path element of each request since the
// last call, with "download" for an asset's content.
func (s *Server) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	log := s.log
	s.log = nil
	return log
}

// api answers with what handle returns, as JSON, unless that is nil.
func (s *Server) api(handle func(http.ResponseWriter, *http.Request) any) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.Intercept != nil && s.Intercept(w, r) {
			return
		}
		status, value := http.StatusOK, any(nil)
		switch _, exists := s.releases[r.PathValue("repo")]; {
		case s.Remaining == 0:
			status, value = http.StatusForbidden, map[string]string{"message": "API rate limit exceeded"}
		case !exists || s.Token != "" && r.Header.Get("Authorization") != "Bearer "+s.Token:
			status, value = http.StatusNotFound, map[string]string{"message": "Not Found"}
		default:
			if value = handle(w, r); value == nil {
				return
			}
		}
		body, _ := json.Marshal(value) // plain data
		etag := `W/"` + model.DigestOf(body).Hex() + `"`
		if status == http.StatusOK && r.Header.Get("If-None-Match") == etag {
			status = http.StatusNotModified
		}
		if status != http.StatusNotModified || s.Token == "" {
			s.Remaining = max(s.Remaining-1, 0)
		}
		s.log = append(s.log, fmt.Sprint(status, " ", r.URL.Path[strings.LastIndex(r.URL.Path, "/")+1:]))
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		w.Header().Set("ETag", etag)
		w.Header().Set("X-Ratelimit-Limit", "5000")
		w.Header().Set("X-Ratelimit-Remaining", strconv.Itoa(s.Remaining))
		w.Header().Set("X-Ratelimit-Reset", strconv.FormatInt(s.Reset.Unix(), 10))
		w.WriteHeader(status)
		_, _ = w.Write(body) // the client reports what it lacks
	}
}

func (s *Server) repository(_ http.ResponseWriter, r *http.Request) any {
	name := r.PathValue("repo")
	return map[string]any{
		"name": name, "private": s.Token != "", "description": "Runs " + name + ".", "topics": []string{"kubernetes"},
		"html_url": s.URL + "/example/" + name, "owner": map[string]string{"login": "example"}, "license": map[string]string{"spdx_id": "MIT"},
	}
}

func (s *Server) readme(_ http.ResponseWriter, r *http.Request) any {
	return map[string]string{"encoding": "base64", "content": base64.StdEncoding.EncodeToString([]byte("# " + r.PathValue("repo")))}
}

func (s *Server) page(w http.ResponseWriter, r *http.Request) any {
	// What is no number counts as left out.
	size, _ := strconv.Atoi(r.URL.Query().Get("per_page"))
	number, _ := strconv.Atoi(r.URL.Query().Get("page"))
	size, number = min(cmp.Or(size, 30), 100), max(number, 1)
	repository := r.PathValue("repo")
	releases := s.releases[repository]
	releases = releases[min((number-1)*size, len(releases)):]
	if len(releases) > size {
		releases = releases[:size]
		w.Header().Set("Link", fmt.Sprintf(`<%s%s?per_page=%d&page=%d>; rel="next"`, s.URL, r.URL.Path, size, number+1))
	}
	page := []any{}
	for _, release := range releases {
		page = append(page, map[string]any{
			"tag_name": release.Tag, "body": release.Notes, "draft": release.Draft, "prerelease": release.Prerelease,
			"published_at": "2026-03-01T12:00:00Z", "assets": s.assets(repository, release),
		})
	}
	return page
}

func (s *Server) assets(repository string, release Release) []any {
	assets := []any{}
	for _, name := range slices.Sorted(maps.Keys(release.Assets)) {
		content, state := release.Assets[name], "uploaded"
		if content == "" {
			state = "open"
		}
		// An asset that is uploaded again gets a new ID.
		id, _ := strconv.ParseInt(model.DigestOf([]byte(release.Tag + name + content)).Hex()[:12], 16, 64)
		s.contents[fmt.Sprint(id)] = content
		assets = append(assets, map[string]any{
			"id": id, "name": name, "state": state, "size": len(content),
			"url":                  fmt.Sprintf("%s/api/v3/repos/example/%s/releases/assets/%d", s.URL, repository, id),
			"browser_download_url": fmt.Sprintf("%s/example/%s/releases/download/%d/%s", s.URL, repository, id, name),
		})
	}
	return assets
}

func (s *Server) asset(w http.ResponseWriter, r *http.Request) any {
	if r.Header.Get("Accept") != "application/octet-stream" {
		return map[string]string{"id": r.PathValue("id")}
	}
	s.toStorage(w, r)
	return nil
}

// download takes no token, as the web's addresses do not.
func (s *Server) download(w http.ResponseWriter, r *http.Request) {
	if s.Token != "" {
		http.NotFound(w, r)
		return
	}
	s.toStorage(w, r)
}

func (s *Server) toStorage(w http.ResponseWriter, r *http.Request) {
	http.Redirect(w, r, s.storage+"/"+r.PathValue("id")+"?signature=secret", http.StatusFound)
}

func (s *Server) stored(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.Header.Get("Authorization") != "" {
		http.Error(w, "the address is signed, so the request may not be", http.StatusBadRequest)
		return
	}
	s.log = append(s.log, "download")
	_, _ = w.Write([]byte(s.contents[r.URL.Path[1:]])) // the client reports what it lacks
}
