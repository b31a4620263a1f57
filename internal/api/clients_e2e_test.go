//go:build e2e

package api_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/textproto"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/testenv"
)

// documented returns the example in the manual that mentions a text, pointed at h.
func documented(t *testing.T, h *hubtest.Hub, mention string) string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", "integrations.md"))
	for _, block := range regexp.MustCompile("(?s)```\\w+\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		if strings.Contains(block[1], mention) {
			return strings.ReplaceAll(block[1], "https://hub.example.com", h.URL)
		}
	}
	t.Fatalf("no example mentions %q: %v", mention, err)
	return ""
}

// client returns a command that runs in a folder with files. Its proxy fails the
// test if it asks for anything beyond loopback.
func client(t *testing.T, files map[string]string, program string, args ...string) *exec.Cmd {
	t.Helper()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Hostname() == "127.0.0.1" {
			(&httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}}).ServeHTTP(w, r)
			return
		}
		t.Errorf("%s tried to reach %s", program, r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(proxy.Close)
	cmd := testenv.Command(program, args...)
	cmd.Dir = t.TempDir()
	hubtest.WriteFiles(t, cmd.Dir, files)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TMPDIR=" + t.TempDir(), "HTTP_PROXY=" + proxy.URL, "HTTPS_PROXY=" + proxy.URL}
	return cmd
}

// pasted runs a documented command with a tool in the place of its first word.
func pasted(t *testing.T, files map[string]string, tool, command string) (string, error) {
	t.Helper()
	_, args, _ := strings.Cut(command, " ")
	out, err := client(t, files, "sh", "-c", `"$0" `+args, testenv.Tool(t, tool)).CombinedOutput()
	return strings.Join(strings.Fields(string(out)), " "), err
}

func TestHelmFindsAChart(t *testing.T) {
	repository := charttest.Serve(t, charttest.New("backup", "1.0.0"), charttest.New("backup", "1.1.0"), charttest.New("other", "2.0.0"))
	h := hubtest.New(t, model.Source{Name: "s", URL: repository.URL})
	for _, helm := range []string{"helm", "helm4"} {
		command := strings.TrimSpace(documented(t, h, "helm search hub"))
		out, err := pasted(t, nil, helm, command+" --output json")
		var found []struct {
			URL, Version string
			Repository   struct{ URL, Name string }
		}
		if err != nil || json.Unmarshal([]byte(out), &found) != nil {
			t.Fatalf("%s: %v: %s", helm, err, out)
		}
		if got, want := fmt.Sprint(found), fmt.Sprintf("[{%s/operators/backup/s/helm/backup 1.1.0 {%s s}}]", h.URL, repository.URL); got != want {
			t.Errorf("%s finds %s, want %s", helm, got, want)
		}
		if out, err := pasted(t, nil, helm, command+"zzzzzz"); err != nil || out != "No results found" {
			t.Errorf("%s, for what no chart is called: %v: %s", helm, err, out)
		}
	}
}

// topics returns the documented resource, and wrong ones by what is wrong with them.
func topics(t *testing.T, h *hubtest.Hub) (right string, wrong map[string]string) {
	right = documented(t, h, "kind: Topic")
	return right, map[string]string{
		"integer":   strings.Replace(right, "partitions: 3", "partitions: many", 1),
		"partitons": strings.Replace(right, "partitions", "partitons", 1),
		"broker":    strings.Replace(right, "  broker: main\n", "", 1),
	}
}

func TestKubeconformPassesOnlyARightResource(t *testing.T) {
	h := examples(t)
	right, wrong := topics(t, h)
	for _, command := range []string{documented(t, h, "/releases/0.10.0/schemas/"), documented(t, h, "/api/v1/schemas/{{")} {
		command = strings.Replace(command, " ", " -summary ", 1)
		if out, err := pasted(t, map[string]string{"topic.yaml": right}, "kubeconform", command); err != nil || !strings.Contains(out, "Valid: 1,") {
			t.Errorf("%s: %v: %s", command, err, out)
		}
		for fault, topic := range wrong {
			if out, err := pasted(t, map[string]string{"topic.yaml": topic}, "kubeconform", command); err == nil || !strings.Contains(out, "Invalid: 1,") || !strings.Contains(out, fault) {
				t.Errorf("%s misses %q: %s", command, fault, out)
			}
		}
	}
}

func TestTheYAMLLanguageServerMarksOnlyAWrongResource(t *testing.T) {
	h := examples(t)
	server := client(t, nil, "node", testenv.NodeModule(t, "yaml-language-server/bin/yaml-language-server"), "--stdio")
	in, _ := server.StdinPipe() // they fail only once it has started
	out, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = server.Process.Kill(), server.Wait() }()

	type object = map[string]any
	send := func(message object) {
		message["jsonrpc"] = "2.0"
		body, _ := json.Marshal(message)
		fmt.Fprintf(in, "Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	replies := textproto.NewReader(bufio.NewReader(out))
	diagnose := func(uri, text string) string {
		send(object{"method": "textDocument/didOpen", "params": object{"textDocument": object{"uri": uri, "languageId": "yaml", "version": 1, "text": text}}})
		for {
			header, err := replies.ReadMIMEHeader()
			if err != nil {
				t.Fatal(err)
			}
			length, _ := strconv.ParseInt(header.Get("Content-Length"), 10, 64)
			body, _ := io.ReadAll(io.LimitReader(replies.R, length))
			var note struct {
				Params struct {
					URI         string
					Diagnostics []struct{ Message string }
				}
			}
			if json.Unmarshal(body, &note) == nil && note.Params.URI == uri {
				return fmt.Sprint(note.Params.Diagnostics)
			}
		}
	}
	// Without "initialized", it does not fetch the public list of schemas.
	send(object{"id": 1, "method": "initialize", "params": object{"capabilities": object{}}})
	right, wrong := topics(t, h)
	if got := diagnose("file:///right.yaml", right); got != "[]" {
		t.Errorf("the right resource has %s", got)
	}
	for fault, topic := range wrong {
		if got := diagnose("file:///"+fault+".yaml", topic); !strings.Contains(got, fault) {
			t.Errorf("it misses %q: %s", fault, got)
		}
	}
}

func TestRenovateFindsUpdates(t *testing.T) {
	h := examples(t)
	files := map[string]string{"renovate.json": documented(t, h, "customDatasources"), "operators.yaml": documented(t, h, "# hubd: bundles")}
	renovate := client(t, files, testenv.Tool(t, "node24"), testenv.NodeModule(t, "renovate/dist/renovate.js"),
		"--platform=local", "--enabled-managers=custom.regex", "--report-type=file", "--report-path=report.json")
	out, err := renovate.CombinedOutput()
	text, _ := os.ReadFile(filepath.Join(renovate.Dir, "report.json"))
	var report struct {
		Repositories map[string]struct {
			PackageFiles map[string][]struct {
				Deps []struct {
					CurrentValue string
					Updates      []struct{ NewValue string }
				}
			}
		}
	}
	if err != nil || json.Unmarshal(text, &report) != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if got := fmt.Sprint(report.Repositories["local"].PackageFiles["regex"]); got != "[{[{0.9.0 [{0.10.0}]} {0.3.0 [{0.4.0}]}]}]" {
		t.Errorf("Renovate finds %s\n%s\n%s", got, out, text)
	}
}

const readFeedScript = `
const parser = new (require(process.argv[1]))({strict: true});
parser.on("data", item => console.log([item.meta["#type"], item.date.getFullYear() > 2000, new URL(item.link).protocol, item.categories].join(" ")));
process.stdin.pipe(parser);`

func TestAFeedParserReadsTheFeeds(t *testing.T) {
	h, source := eventful(t)
	for _, path := range []string{model.HubFeedPath, model.SourceFeedPath(source.Name), model.OperatorFeedPath("op-0")} {
		_, feed := h.Get(path)
		parser := client(t, nil, "node", "-e", readFeedScript, testenv.NodeModule(t, "feedparser"))
		parser.Stdin = strings.NewReader(string(feed))
		out, err := parser.CombinedOutput()
		lines := strings.Split(strings.TrimSpace(string(out)), "\n")
		if entries, _ := readFeed(t, h, path); err != nil || len(lines) != len(entries) || !slices.Contains(lines, "atom true http: release.published,breaking") {
			t.Errorf("%s: %v: %s", path, err, out)
		}
	}
}
