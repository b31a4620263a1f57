package publish_test

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"example.com/hubd/internal/hub"
	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/publish"
	"example.com/hubd/internal/source/chart/charttest"
)

func TestMain(m *testing.M) { os.Exit(hubtest.Main(m)) }

const (
	hostToken = "the-host's-token"
	proofFile = "hubd-owner.txt"
)

type fields = map[string]any

// A testHub syncs only when it is told to, unless it has a background.
type testHub struct {
	*hubtest.Hub
	t *testing.T
}

func start(t *testing.T, configure ...func(*hub.Config, *hub.ServeConfig)) testHub {
	t.Helper()
	return startWith(t, hubtest.Options{}, configure...)
}

func startWith(t *testing.T, options hubtest.Options, configure ...func(*hub.Config, *hub.ServeConfig)) testHub {
	t.Helper()
	t.Parallel()
	options.Configure = func(config *hub.Config, serving *hub.ServeConfig, _ string) {
		config.Publishing = publish.Config{Mode: publish.ModeOpen, AdminToken: hostToken}
		for _, change := range configure {
			change(config, serving)
		}
	}
	return testHub{hubtest.Start(t, options), t}
}

func inMode(mode publish.Mode) func(*hub.Config, *hub.ServeConfig) {
	return func(config *hub.Config, _ *hub.ServeConfig) { config.Publishing.Mode = mode }
}

type answer struct {
	*http.Response
	t    *testing.T
	body string
}

func send(t *testing.T, client *http.Client, method, url string, header http.Header, body io.Reader) answer {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, body)
	must(t, err)
	if header != nil {
		req.Header = header
	}
	resp, err := client.Do(req)
	must(t, err)
	defer resp.Body.Close()
	content, err := io.ReadAll(resp.Body)
	must(t, err)
	return answer{resp, t, string(content)}
}

// call makes a request such as "POST /sources". A body that is no string is sent as JSON.
func (h testHub) call(token, request string, body any) answer {
	h.t.Helper()
	text, isText := body.(string)
	if !isText && body != nil {
		encoded, err := json.Marshal(body)
		must(h.t, err)
		text = string(encoded)
	}
	header := http.Header{}
	if token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	method, path, _ := strings.Cut(request, " ")
	return send(h.t, http.DefaultClient, method, h.URL+model.APIPrefix+path, header, strings.NewReader(text))
}

func (a answer) is(status int, saying ...string) answer {
	a.t.Helper()
	if a.StatusCode != status {
		a.t.Fatalf("%s %s: got %d, want %d: %.1500s", a.Request.Method, a.Request.URL.Path, a.StatusCode, status, a.body)
	}
	for _, part := range saying {
		if !strings.Contains(a.body, part) {
			a.t.Errorf("%s %s: %q is missing from %.3000s", a.Request.Method, a.Request.URL.Path, part, a.body)
		}
	}
	return a
}

func decode[T any](a answer) (value T) {
	a.t.Helper()
	must(a.t, json.Unmarshal([]byte(a.body), &value))
	return value
}

func (h testHub) register(token string, application fields) model.Grant {
	h.t.Helper()
	return decode[model.Grant](h.call(token, "POST /sources", application).is(http.StatusCreated))
}

// listed returns a source, named acme, that has been synced with two releases of widget.
func (h testHub) listed() (*charttest.Repository, model.Grant) {
	h.t.Helper()
	repo := charttest.Serve(h.t, charttest.New("widget", "1.0.0"), charttest.New("widget", "1.1.0"))
	grant := h.register("", fields{"url": repo.URL, "name": "acme"})
	h.Sync()
	return repo, grant
}

func (h testHub) prove(repo *charttest.Repository, grants ...model.Grant) {
	h.t.Helper()
	file := []byte("# Who may publish this.\n")
	for _, grant := range grants {
		file = append(file, grant.Proof.Value+"\n"...)
	}
	repo.SetFile(proofFile, file)
	h.Sync()
}

func (h testHub) show(grant model.Grant) model.RegistrationDetail {
	h.t.Helper()
	return decode[model.RegistrationDetail](h.call(grant.Token, "GET /sources/"+grant.Name+"/registration", nil).is(http.StatusOK))
}

func (h testHub) verified(name string) bool {
	h.t.Helper()
	return hubtest.JSON[model.SourceStatus](h.Hub, "/sources/"+name).Verified
}

// offers checks each listed package's ref and latest version.
func (h testHub) offers(want ...string) {
	h.t.Helper()
	var got []string
	for _, p := range hubtest.JSON[struct{ Items []model.PackageSummary }](h.Hub, "/packages").Items {
		got = append(got, p.Ref.String()+"@"+p.Latest)
	}
	if !slices.Equal(got, want) {
		h.t.Fatalf("the hub offers %v, want %v", got, want)
	}
}

// logged checks the whole audit log, oldest first.
func (h testHub) logged(want ...string) {
	h.t.Helper()
	var got []string
	for _, e := range slices.Backward(decode[struct{ Items []model.AuditEntry }](h.call(hostToken, "GET /audit", nil).is(http.StatusOK)).Items) {
		got = append(got, string(e.Actor)+" "+e.Action)
	}
	if !slices.Equal(got, want) {
		h.t.Errorf("the audit log has %q, want %q", got, want)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
