package github

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	gh "github.com/google/go-github/v94/github"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/plain"
)

const (
	publicHost = "github.com"
	publicAPI  = "api." + publicHost
	perPage    = 100
	maxPages   = 200
)

// The paths of a repository in the API and on the web.
var (
	apiPath = regexp.MustCompile(`^(.*)/repos/([\w.-]+)/([\w.-]+?)(?:/releases)?/?$`)
	webPath = regexp.MustCompile(`^()/([\w.-]+)/([\w.-]+?)(?:\.git)?(?:/releases(?:/.*)?)?/?$`)
)

// Names reports whether address can only mean a repository's releases.
func Names(address *url.URL) bool {
	_, _, _, ok := locate(address)
	isAPI := address.Host == publicAPI || strings.HasPrefix(address.Path, "/api/v3/")
	return ok && (isAPI || strings.HasSuffix(strings.TrimSuffix(address.Path, "/"), "/releases"))
}

// locate returns the root of the API that serves the repository at address.
func locate(address *url.URL) (root *url.URL, owner, name string, ok bool) {
	root = &url.URL{Scheme: address.Scheme, Host: address.Host}
	match := apiPath.FindStringSubmatch(address.Path)
	if match != nil {
		root.Path = match[1] + "/"
	} else if match = webPath.FindStringSubmatch(address.Path); match == nil {
		return nil, "", "", false
	} else if address.Host == publicHost {
		root = &url.URL{Scheme: "https", Host: publicAPI, Path: "/"}
	} else {
		root.Path = "/api/v3/"
	}
	return root, match[2], match[3], true
}

// An api asks GitHub about one repository.
type api struct {
	env    *source.Env
	client *fetch.Client
	github *gh.Client
	cache  *source.Cache
	host   string // the API's
	name   string
	path   string // the repository's, below the API's root
	// borrowed is true where the token is the host's, and not the source's own.
	borrowed bool
}

func newAPI(env *source.Env) (*api, error) {
	invalid := model.Problemf(model.CodeInvalidSource, fetch.Redact(env.Source.URL), "the address names no GitHub repository").
		WithFix("write it like https://github.com/OWNER/REPOSITORY/releases")
	address, err := url.Parse(env.Source.URL)
	if err != nil || !model.IsWebURL(env.Source.URL) {
		return nil, invalid
	}
	root, owner, name, ok := locate(address)
	if !ok {
		return nil, invalid
	}
	a := &api{env: env, cache: source.NewCache(env, "github"), host: root.Host, name: name, path: "repos/" + owner + "/" + name}
	credentials := env.Client.Credentials()
	if token := env.Client.Policy().GitHubToken; env.Source.Auth == nil && token != "" && root.Host == publicAPI && root.Scheme == "https" {
		credentials, a.borrowed = fetch.Credentials{Token: token}, true
	}
	a.client = env.Client.As(root, credentials)
	a.github, err = gh.NewClient(gh.WithTransport(limited{a.client, env.Limits.File}), gh.WithURLs(new(root.String()), nil))
	return a, err
}

// limited bounds each reply, which the GitHub library would read to any length.
type limited struct {
	http.RoundTripper
	limit int64
}

func (l limited) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := l.RoundTripper.RoundTrip(req)
	if err == nil {
		resp.Body = http.MaxBytesReader(nil, resp.Body, l.limit)
	}
	return resp, err
}

// A page is one reply, as it is kept for the next conditional request.
type page[T any] struct {
	ETag  string
	Next  int
	Value *T
}

func get[T any](ctx context.Context, a *api, path string) (page[T], error) {
	var kept, fresh page[T]
	req, err := a.github.NewRequest(ctx, http.MethodGet, path, nil)
	if err != nil {
		return kept, err
	}
	address := req.URL.String()
	if a.cache.Decode(address, &kept) && kept.ETag != "" {
		req.Header.Set("If-None-Match", kept.ETag)
	}
	resp, err := a.github.Do(req, &fresh.Value)
	if resp != nil && resp.StatusCode == http.StatusNotModified && kept.ETag != "" {
		return kept, nil
	}
	if err != nil {
		return kept, a.explain(err, resp, address)
	}
	if fresh.Value == nil { // the library takes an empty reply for a whole one
		return kept, fetch.Explain(io.ErrUnexpectedEOF, address)
	}
	fresh.ETag, fresh.Next = resp.Header.Get("ETag"), resp.NextPage
	return fresh, a.cache.Encode(address, fresh)
}

func (a *api) explain(err error, resp *gh.Response, address string) model.Problem {
	if resp == nil || resp.StatusCode == http.StatusOK {
		return fetch.Explain(err, address)
	}
	until := limitedUntil(resp.Response, err)
	if until.IsZero() {
		return fetch.ExplainStatus(resp.StatusCode, address)
	}
	a.client.Pause(a.host, until)
	return model.Problemf(model.CodeRateLimited, fetch.Redact(address), "GitHub's rate limit is used up until %s", until.UTC().Format(time.RFC3339)).
		WithFix("the hub waits until then; a token raises the limit").AsTransient()
}

// limitedUntil returns when a request that was refused for its rate may be made
// again, and zero for any other refusal.
func limitedUntil(resp *http.Response, err error) time.Time {
	if resp.StatusCode != http.StatusForbidden && resp.StatusCode != http.StatusTooManyRequests {
		return time.Time{}
	}
	if seconds, err := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 31); err == nil {
		return time.Now().Add(time.Duration(seconds) * time.Second)
	}
	// The library also gives this error unasked, once a reply has said that none remain.
	if exhausted, ok := errors.AsType[*gh.RateLimitError](err); ok && !exhausted.Rate.Reset.IsZero() {
		return exhausted.Rate.Reset.Time
	}
	if reset, err := strconv.ParseInt(resp.Header.Get("X-Ratelimit-Reset"), 10, 64); err == nil && resp.Header.Get("X-Ratelimit-Remaining") == "0" {
		return time.Unix(reset, 0)
	}
	if resp.StatusCode == http.StatusTooManyRequests || strings.Contains(err.Error(), "rate limit") {
		return time.Now().Add(time.Minute)
	}
	return time.Time{}
}

func (a *api) repository(ctx context.Context) (*gh.Repository, error) {
	reply, err := get[gh.Repository](ctx, a, a.path)
	switch {
	// The host's token is for the rate limit. It must not show anyone what only the host may see.
	case a.borrowed && reply.Value.GetPrivate():
		return nil, fetch.ExplainStatus(http.StatusNotFound, a.github.BaseURL()+a.path)
	// The repository only adds a description. Whether it exists is for its releases to tell.
	case !a.borrowed && isNotFound(err):
		return &gh.Repository{}, nil
	}
	return reply.Value, err
}

func isNotFound(err error) bool {
	return err != nil && model.AsProblem(err, "", "").Code == model.CodeNotFound
}

// releases reads every page: their order is not promised, and an old release can be edited.
func (a *api) releases(ctx context.Context) ([]*gh.RepositoryRelease, error) {
	var all []*gh.RepositoryRelease
	for number := 1; number <= maxPages; number++ {
		path := fmt.Sprintf("%s/releases?per_page=%d&page=%d", a.path, perPage, number)
		reply, err := get[[]*gh.RepositoryRelease](ctx, a, path)
		if err != nil {
			return nil, err
		}
		// A full page that is unchanged may have gained a next one.
		if all = append(all, *reply.Value...); reply.Next == 0 && len(*reply.Value) < perPage {
			return all, nil
		}
	}
	return nil, model.Problemf(model.CodeTooLarge, "", "the repository has over %d pages of releases", maxPages)
}

func (a *api) readme(ctx context.Context) (model.Digest, error) {
	reply, err := get[gh.RepositoryContent](ctx, a, a.path+"/readme")
	if isNotFound(err) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	text, err := reply.Value.GetContent()
	if err != nil || text == "" {
		return "", err
	}
	return a.env.Files.Put([]byte(text)), nil
}

// download gets an asset from its public address, which the rate limit does not
// count, or, with the source's credentials, through the API.
func (a *api) download(ctx context.Context, asset *gh.ReleaseAsset, limit int64) (plain.File, error) {
	file := plain.File{Path: fetch.Redact(asset.GetBrowserDownloadURL()), URL: asset.GetBrowserDownloadURL()}
	address, client := file.URL, a.env.Client
	if a.env.Source.Auth != nil {
		address, client, file.URL = asset.GetURL(), a.client, ""
	}
	resp, err := client.Get(ctx, address, http.Header{"Accept": {"application/octet-stream"}}, limit)
	if err != nil {
		return file, err
	}
	defer resp.Body.Close()
	// An asset is read again only when it changes, so a proxy's page must not pass for it.
	if file.Data, err = io.ReadAll(resp.Body); err == nil && asset.GetSize() > 0 && len(file.Data) != asset.GetSize() {
		err = model.Problemf(model.CodeUnreachable, file.Path, "the server sent %d bytes, but the asset has %d", len(file.Data), asset.GetSize()).AsTransient()
	}
	return file, err
}

// Serves reports whether the source's address is a repository on a server with GitHub's API.
func Serves(ctx context.Context, env *source.Env) (bool, error) {
	a, invalid := newAPI(env)
	if invalid != nil {
		return false, nil //nolint:nilerr // an address of another shape is no failure here
	}
	_, err := get[[]*gh.RepositoryRelease](ctx, a, a.path+"/releases?per_page=1")
	return err == nil, err
}
