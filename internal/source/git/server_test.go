package git_test

import (
	"encoding/pem"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/git"
	"example.com/hubd/internal/source/git/gittest"
	"example.com/hubd/internal/source/sourcetest"
)

func oneBundle(t *testing.T) *gittest.Repo {
	repo := gittest.New(t)
	repo.AllowFilter()
	repo.Commit(bundle("bundle", "widget", "1.0.0"))
	return repo
}

func serve(t *testing.T, handler http.HandlerFunc) (repositoryURL string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL + "/repo.git"
}

func TestPrivateRepository(t *testing.T) {
	const secret = "s3cret"
	t.Setenv("SECRET", secret)
	repo := oneBundle(t)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user == "" || password != secret {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		repo.Handler.ServeHTTP(w, r)
	}))
	defer server.Close()
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	dir := sourcetest.Write(t, t.TempDir(), files{"ca.pem": string(authority), "token": secret + "\n"})

	src := model.Source{URL: server.URL + "/repo.git"}
	if p := failure(t, sourcetest.Env(t, src)); p.Code != model.CodeCertificate {
		t.Errorf("without caFile: %v", p)
	}
	src.CAFile = filepath.Join(dir, "ca.pem")
	if p := failure(t, sourcetest.Env(t, src)); p.Code != model.CodeUnauthorized {
		t.Errorf("without auth: %v", p)
	}
	for _, src.Auth = range []*model.Auth{{Username: "hub", Password: "env:SECRET"}, {Token: "file:" + filepath.Join(dir, "token")}} {
		env := sourcetest.Env(t, src)
		expect(t, sourcetest.ReadAll(t, git.List, env), "olm/widget 1.0.0")
		err := filepath.WalkDir(env.CacheDir, func(path string, _ fs.DirEntry, err error) error {
			if data, _ := os.ReadFile(path); strings.Contains(string(data), secret) {
				t.Errorf("%s holds the secret", path)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestRedirectTakesNoCredentials(t *testing.T) {
	t.Setenv("SECRET", "s3cret")
	repo := oneBundle(t)
	moved := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the credentials went to another origin")
		}
		repo.Handler.ServeHTTP(w, r)
	})
	old := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, moved+strings.TrimPrefix(r.RequestURI, "/repo.git"), http.StatusMovedPermanently)
	})
	expect(t, read(t, model.Source{URL: old, Auth: &model.Auth{Token: "env:SECRET"}}), "olm/widget 1.0.0")
}

func TestProxyCarriesAllOfIt(t *testing.T) {
	repo := oneBundle(t)
	proxy, _ := url.Parse(serve(t, repo.Handler.ServeHTTP))
	src := model.Source{Curated: true, URL: serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a request went past the proxy") })}
	policy := sourcetest.Policy()
	policy.Offline, policy.Proxy = false, http.ProxyURL(proxy) // an offline hub uses no proxy
	client, err := fetch.NewClient(policy, src)
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	env := sourcetest.Env(t, src)
	env.Client = client
	expect(t, sourcetest.ReadAll(t, git.List, env), "olm/widget 1.0.0")
}

func TestServerWithoutProtocolVersion2(t *testing.T) {
	repo := oneBundle(t)
	repo.Tag("v1.0.0")
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("Git-Protocol")
		repo.Handler.ServeHTTP(w, r)
	})
	expect(t, read(t, model.Source{URL: address}), "olm/widget 1.0.0")
}

// Whichever reply is cut in half, the sync fails or is whole, and the next one is whole.
func TestReplyCutShort(t *testing.T) {
	repo := oneBundle(t)
	repo.Tag("v1.0.0")
	var countdown atomic.Int64
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		reply := httptest.NewRecorder()
		repo.Handler.ServeHTTP(reply, r)
		if countdown.Add(-1) == 0 {
			reply.Body.Truncate(reply.Body.Len() / 2)
		}
		w.Header().Set("Content-Type", reply.Header().Get("Content-Type"))
		_, _ = reply.Body.WriteTo(w)
	})
	failures := 0
	for cut := int64(1); countdown.Load() <= 0; cut++ {
		env := sourcetest.Env(t, model.Source{URL: address})
		countdown.Store(cut)
		listing, err := git.List(t.Context(), env, "")
		if err != nil {
			if failures++; !model.AsProblem(err, "", "").Transient {
				t.Errorf("reply %d: %v is not retried", cut, err)
			}
			expect(t, sourcetest.ReadAll(t, git.List, env), "olm/widget 1.0.0")
		} else if listing.Close(); len(listing.Items) != 1 || listing.Items[0].Key != "v1.0.0:bundle" {
			t.Errorf("reply %d: listed %+v", cut, listing)
		}
	}
	if failures < 4 {
		t.Errorf("only %d cuts were noticed", failures)
	}
}

func TestWebPageIsNoRepository(t *testing.T) {
	env := sourcetest.Env(t, model.Source{URL: serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>")) })})
	if is, err := git.IsRepository(t.Context(), env); is || err != nil || failure(t, env).Code != model.CodeInvalidSource {
		t.Error(is, err)
	}
}
