package helm

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/hubd/internal/model"
)

const (
	endless        = `{{ range until 99999 }}{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}{{ end }}`
	parentVariable = "HUBD_TEST_DOOMED_PARENT"
)

func TestMain(m *testing.M) {
	ServeIfWorker()
	if os.Getenv(parentVariable) != "" {
		abandonWorker()
	}
	os.Exit(m.Run())
}

func chartOf(texts map[string]string) []byte {
	files := Files{ChartFile: []byte("apiVersion: v2\nname: widget\nversion: 1.0.0\n" + texts["+"])}
	for name, text := range texts {
		files[name] = []byte(text)
	}
	archive, err := Pack("widget", files)
	if err != nil {
		panic(err)
	}
	return archive
}

func template(text string) []byte { return chartOf(map[string]string{"templates/a.yaml": text}) }

func newRenderer(t *testing.T, change func(*model.Limits)) *Renderer {
	limits := model.DefaultLimits()
	if change != nil {
		change(&limits)
	}
	r := NewRenderer(limits)
	t.Cleanup(r.Close)
	return r
}

func wantOutput(t *testing.T, r *Renderer, archive []byte, want string) {
	t.Helper()
	if got, err := r.Render(t.Context(), archive); err != nil || string(got["templates/a.yaml"]) != want {
		t.Errorf("got %q, %v; want %q", got["templates/a.yaml"], err, want)
	}
}

func TestRenderOutput(t *testing.T) {
	r := newRenderer(t, nil)
	const apis = `{{ range list "policy/v1" "policy/v1/PodDisruptionBudget" "policy/v1beta1" "apiextensions.k8s.io/v1" }}{{ $.Capabilities.APIVersions.Has . }} {{ end }}`
	for name, test := range map[string]struct{ metadata, text, want string }{
		"release":        {"", `{{ .Release.Name }} {{ .Release.Namespace }} {{ .Release.IsInstall }}`, "widget widget true"},
		"current":        {`kubeVersion: ">=1.25.0-0"`, `{{ .Capabilities.KubeVersion }}`, "v1.34.0"},
		"older":          {`kubeVersion: "<1.22"`, `{{ .Capabilities.KubeVersion.Version }}`, "v1.21.0"},
		"newer":          {`kubeVersion: ">=1.36.2"`, `{{ .Capabilities.KubeVersion.Version }}`, "v1.36.99"},
		"current APIs":   {"", apis, "true true false true "},
		"older APIs":     {`kubeVersion: "<1.21"`, apis, "false false true true "},
		"no cluster":     {"", `{{ lookup "v1" "Secret" "" "" | len }}`, "0"},
		"no DNS":         {"", `[{{ getHostByName "localhost" }}]`, "[]"},
		"no local files": {"", `[{{ .Files.Get "../../etc/hostname" }}]`, "[]"},
		"random text":    {"", `{{ randAlphaNum 4 }} {{ 3 | randAlpha | quote }} {{ print (randInt 2 9) uuidv4 | trunc 3 }} randAlpha`, `0000 "000" 200 randAlpha`},
		"certificates":   {"", `{{ $ca := genCA "x" 1 }}{{ (genSignedCert "y" nil (list "z") 1 $ca).Key }} {{ genPrivateKey "rsa" }}`, "generated generated"},
		"the clock":      {"", `{{ define "d" }}{{ now.Year }}{{ end }}{{ if now }}{{ now | date "2006" }} {{ template "d" now }}{{ end }}`, "2000 2000"},
		"tpl":            {"", `{{ tpl (first .Values.list) . }}`, "00"},
	} {
		t.Run(name, func(t *testing.T) {
			wantOutput(t, r, chartOf(map[string]string{"+": test.metadata, "templates/a.yaml": test.text, ValuesFile: `list: ["{{ randNumeric 2 }}"]`}), test.want)
		})
	}
}

func TestRenderFollowsNoSchemaReference(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the worker fetched the schema") }))
	defer server.Close()
	schema := fmt.Sprintf(`{"allOf": [{"$ref": %q}, {"$ref": "file://%s/absent.json"}]}`, server.URL, t.TempDir())
	wantOutput(t, newRenderer(t, nil), chartOf(map[string]string{SchemaFile: schema, "templates/a.yaml": "a"}), "a")
}

func TestRenderHonoursSubchartConditions(t *testing.T) {
	files := map[string]string{
		"+":                   "dependencies: [{name: used, version: 1.0.0, condition: used.enabled}, {name: unused, version: 1.0.0, condition: unused.enabled}]",
		ValuesFile:            "used: {enabled: true}\nunused: {enabled: false}",
		"crds/own.yaml":       "a",
		"crds/README.md":      "a",
		"templates/NOTES.txt": "a",
		"templates/none.yaml": "{{ if false }}a{{ end }}\n",
	}
	for _, sub := range []string{"used", "unused"} {
		files["charts/"+sub+"/Chart.yaml"] = "apiVersion: v2\nversion: 1.0.0\nname: " + sub
		files["charts/"+sub+"/crds/c.yaml"], files["charts/"+sub+"/templates/t.yaml"] = "a", "a"
	}
	got, err := newRenderer(t, nil).Render(t.Context(), chartOf(files))
	want := []string{"charts/used/crds/c.yaml", "charts/used/templates/t.yaml", "crds/own.yaml"}
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(got))); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestRenderFailsAndGoesOn(t *testing.T) {
	for name, test := range map[string]struct {
		archive []byte
		limit   func(*model.Limits)
		says    string
	}{
		"required":       {template(`{{ required "give a name" .Values.name }}`), nil, "give a name"},
		"no environment": {template(`{{ env "HOME" }}`), nil, `"env" not defined`},
		"no dependency":  {chartOf(map[string]string{"+": "dependencies: [{name: other}]"}), nil, "other is not in"},
		"endless":        {template(endless), func(l *model.Limits) { l.RenderTime = 3 * time.Second }, "longer than the limit of 3s"},
		"one large text": {template(`{{ repeat 400000000 "x" | sha256sum }}`), func(l *model.Limits) { l.RenderMemory = 128 << 20 }, "128 MiB"},
		"growing text":   {template(`{{ $s := "x" }}{{ range until 29 }}{{ $s = cat $s $s }}{{ end }}`), func(l *model.Limits) { l.RenderMemory = 128 << 20 }, "128 MiB"},
		"large output":   {template(`{{ repeat 2000 "x" }}`), func(l *model.Limits) { l.File = 1 << 10 }, "its output is larger"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRenderer(t, test.limit)
			_, err := r.Render(t.Context(), test.archive)
			wantProblem(t, err, model.CodeRenderFailed, test.says)
			wantOutput(t, r, template("fine"), "fine")
		})
	}
}

func idleWorkers(r *Renderer) (pids []int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, p := range r.idle {
		pids = append(pids, p.cmd.Process.Pid)
	}
	return pids
}

func TestWorkersAreFewAndRetire(t *testing.T) {
	r := newRenderer(t, nil)
	var renders sync.WaitGroup
	for i := range 20 {
		renders.Go(func() { wantOutput(t, r, template(fmt.Sprint(i)), fmt.Sprint(i)) })
	}
	renders.Wait()
	workers := idleWorkers(r)
	if len(workers) == 0 || len(workers) > runtime.GOMAXPROCS(0)+1 {
		t.Fatalf("%d workers are kept", len(workers))
	}
	r.idleTime = time.Millisecond
	wantOutput(t, r, template("a"), "a")
	for len(idleWorkers(r)) == len(workers) {
		time.Sleep(time.Millisecond)
	}
	r.Close()
	for _, pid := range workers {
		if err := syscall.Kill(pid, 0); err == nil {
			t.Errorf("worker %d outlives its renderer", pid)
		}
	}
}

func TestOutsideFailuresAreNotTheCharts(t *testing.T) {
	r := newRenderer(t, nil)
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, cancelled := r.Render(ctx, template(endless))
	wantOutput(t, r, template("a"), "a")
	r.idle[0].kill()
	_, killed := r.Render(t.Context(), template("a"))
	time.AfterFunc(100*time.Millisecond, r.Close)
	_, closed := r.Render(t.Context(), template(endless))
	for _, err := range []error{cancelled, killed, closed} {
		if _, blamed := errors.AsType[model.Problem](err); err == nil || blamed {
			t.Errorf("got %#v, want a plain error", err)
		}
	}
}

// abandonWorker starts a worker that shares its standard error, and exits while that renders.
func abandonWorker() {
	worker := exec.Command(os.Args[0])
	worker.Env, worker.Stderr = []string{workerVariable + "=1"}, os.Stderr
	in, _ := worker.StdinPipe()
	out, _ := worker.StdoutPipe()
	requests := gob.NewEncoder(in)
	err := errors.Join(worker.Start(), requests.Encode(model.DefaultLimits()), requests.Encode(template("a")), gob.NewDecoder(out).Decode(new(reply)), requests.Encode(template(endless)))
	if err != nil {
		panic(err)
	}
	os.Exit(0)
}

func TestBusyWorkerEndsWithItsParent(t *testing.T) {
	parent := exec.Command(os.Args[0])
	parent.Env = []string{parentVariable + "=1"}
	said, err := parent.CombinedOutput() // returns once the worker has let go of the pipe too
	if err != nil || !strings.Contains(string(said), "the hub is gone") {
		t.Errorf("got %q, %v", said, err)
	}
}
