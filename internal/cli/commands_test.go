package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"example.com/hubd/internal/install"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/search"
)

const unruly = "Runs\x1b[2J widgets\u009b\u202e.\necho ran"

// widgetHub answers as the API does, for one operator with a chart and a bundle.
func widgetHub(t *testing.T) string {
	t.Helper()
	op := &model.Operator{Slug: "widget", Name: "widget", Summary: unruly, Curated: true, Methods: []model.Method{model.MethodHelm, model.MethodOLM}}
	mux := http.NewServeMux()
	answer := func(path string, reply func(*http.Request) any) {
		mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			if err := json.NewEncoder(w).Encode(reply(r)); err != nil {
				t.Error(err)
			}
		})
	}
	for i, release := range []model.Release{
		{Helm: &model.HelmChart{Repository: "https://charts.example.com", Chart: "widget", ValuesNote: unruly}},
		{OLM: &model.OLMBundle{CatalogImage: "registry.example.com/catalog:1", InstallModes: []string{"OwnNamespace"}}},
	} {
		ref := model.Ref{Source: "main", Method: op.Methods[i], Name: "widget"}
		pkg := &model.Package{
			Ref: ref, Method: ref.Method, Operator: op.Slug, Latest: "v2.0.0",
			Channels: []model.Channel{{Name: "old", Head: "v1.0.0", Entries: []model.ChannelEntry{{Version: "v1.0.0"}}}},
			Releases: []model.ReleaseSummary{{Version: "v2.0.0"}, {Version: "v1.0.0", Deprecation: unruly}, {Version: "v0.1.0", Withdrawn: true}},
		}
		op.Packages = append(op.Packages, &pkg.PackageSummary)
		answer(ref.PackagePath(), func(*http.Request) any { return pkg })
		release.Description, release.Images = unruly, []string{unruly}
		release.MarkUnknown("it registers its own", model.AreaCRDs)
		for _, summary := range pkg.Releases {
			detail := &model.ReleaseDetail{Ref: ref, Release: release, Withdrawn: summary.Withdrawn}
			detail.Version = summary.Version
			answer(ref.ReleasePath(detail.Version), func(*http.Request) any { return detail })
			answer(ref.ReleasePath(detail.Version)+"/install", func(r *http.Request) any {
				request := install.Request{Ref: ref, Package: pkg, Release: detail, Channel: r.FormValue("channel"), Namespace: r.FormValue("namespace")}
				return map[string]any{"options": install.Options(request)}
			})
		}
	}
	answer(operatorsPath+"/widget", func(*http.Request) any { return op })
	answer(model.APIPrefix+"/packages", func(*http.Request) any { return map[string]any{"items": op.Packages} })
	answer(operatorsPath, func(r *http.Request) any {
		query, err := search.ParseQuery(r.URL.Query())
		if err != nil {
			t.Error(err)
		}
		result := search.New([]*model.Operator{op}, nil).Search(query)
		var items []any
		for _, op := range result.Items {
			items = append(items, map[string]any{"slug": op.Slug, "summary": op.Summary, "methods": op.Methods, "packages": []model.Ref{op.Packages[0].Ref}})
		}
		return map[string]any{"total": result.Total, "items": items, "facets": result.Facets}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

// execute runs a command line in which the last word, as in completion, may be empty.
func execute(t *testing.T, hub, commandLine string) (stdout, stderr string, err error) {
	t.Helper()
	root := &cobra.Command{Use: "hubd", SilenceUsage: true}
	root.AddCommand(Commands()...)
	var out, notes strings.Builder
	root.SetOut(&out)
	root.SetErr(&notes)
	root.SetArgs(strings.Split(strings.Replace(commandLine, "HUB", "--hub="+hub, 1), " "))
	err = root.ExecuteContext(t.Context())
	if all := out.String() + notes.String(); strings.ContainsAny(all, "\x1b\u009b\u202e") || strings.Contains(all, "\necho ran") {
		t.Errorf("%s lets a publisher steer the terminal:\n%q", commandLine, all)
	}
	return out.String(), notes.String(), err
}

func TestCommands(t *testing.T) {
	hub := widgetHub(t)
	for _, test := range []struct{ commandLine, stdout, stderr string }{
		{"search HUB widgt --method olm", "widget    helm,olm", ""},
		{"search HUB widget --verified", "", "No operator matches"},
		{"search HUB -o json", `widgets\u009b\u202e`, ""},
		{"show HUB widget", "CRDs: unknown: it registers its own", ""},
		{"show HUB widget", "Webhooks: none", ""},
		{"show HUB widget@0.1.0", "Withdrawn:", ""},
		{"show HUB widget --method olm -o json", `"catalogImage"`, ""},
		{"install HUB widget", "--version v2.0.0", "main/helm/widget v2.0.0, with Helm"},
		{"install HUB widget --channel old -n toys", "--version v1.0.0 --namespace toys", "flux, argocd"},
		{"install HUB widget", "helm upgrade --install", "Other packages of this operator: main/olm/widget v2.0.0"},
		{"install HUB widget@1.0.0", "helm upgrade --install", "Deprecated: Runs"},
		{"install HUB widget --tool olm-v0", "kind: Subscription", "main/olm/widget"},
		{"install HUB main/helm/widget --uninstall", "helm uninstall widget", "custom resources first"},
		{"install HUB widget --upgrade", "helm upgrade widget", ""},
		{"install HUB widget --upgrade --tool flux", "kind: HelmRelease", "new version"},
		{"install HUB widget -o json", `"tool": "argocd"`, ""},
		{"__complete install HUB wi", "widget\n:", ""},
		{"__complete show HUB main/o", "main/olm/widget\n:", ""},
		{"__complete install HUB widget --version ", "v2.0.0\nv1.0.0\n:", ""},
		{"__complete diff HUB widget v1.0.0 v2", "v2.0.0\n:", ""},
		{"__complete diff HUB ./", ":0\n", ""},
		{"__complete search HUB --method ", "helm\nolm\n:", ""},
	} {
		stdout, stderr, err := execute(t, hub, test.commandLine)
		if err != nil || !strings.Contains(stdout, test.stdout) || !strings.Contains(stderr, test.stderr) {
			t.Errorf("%s: %v, want %q in:\n%s\nand %q in:\n%s", test.commandLine, err, test.stdout, stdout, test.stderr, stderr)
		}
	}
}

func TestCommandsSayWhatIsWrong(t *testing.T) {
	hub := widgetHub(t)
	for commandLine, want := range map[string]string{
		"search HUB --limit 501":             "from 1 to 500",
		"search HUB -o xml":                  "text or json",
		"search --hub hub.example.com":       "http or https",
		"show HUB widgte":                    "did you mean widget?",
		"show HUB a/b":                       "source/method/name",
		"show HUB widget --version 3":        "it has v2.0.0, v1.0.0",
		"install HUB widget --channel new":   "it has old",
		"install HUB widget --version 0.1.0": "withdrawn",
		"install HUB widget --tool olm-v1":   "all namespaces",
		"install HUB widget --tool apt":      "use one of helm",
	} {
		if stdout, _, err := execute(t, hub, commandLine); err == nil || !strings.Contains(err.Error(), want) || stdout != "" {
			t.Errorf("%s: got %v and %q, want an error with %q", commandLine, err, stdout, want)
		}
	}
}

func TestAPipedScriptStopsAtAFailure(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "sh")
	cmd.Stdin = strings.NewReader(script([]install.Step{
		{Title: "One\necho title", Command: "cat <<'EOF'\none\nEOF"},
		{Title: "Two", Command: "false &&\n  echo two"},
		{Title: "Three", Command: "echo three"},
	}))
	if out, err := cmd.Output(); err == nil || string(out) != "one\n" {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestClientErrors(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/base/page":
			fmt.Fprint(w, "<html>")
		case r.Header.Get("Authorization") == "Bearer secret":
			http.Error(w, `{"title":"Conflict","status":409,"detail":"the name is taken"}`, http.StatusConflict)
		default:
			http.Error(w, "<html>", http.StatusUnauthorized)
		}
	}))
	client := Client{Hub: server.URL + "/base/"}
	var reply struct{}
	expect := func(path, want string, cause error) {
		t.Helper()
		if err := client.Get(t.Context(), path, nil, &reply); err == nil || !strings.Contains(err.Error(), want) || cause != nil && !errors.Is(err, cause) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	expect("/page", "does not answer as a hub does", nil)
	expect("/x", "answered 401 Unauthorized (give a token", model.ErrUnauthorized)
	client.Token = "secret"
	expect("/x", "the name is taken", model.ErrConflict)
	server.Close()
	expect("/x", "cannot reach the hub", nil)
}
