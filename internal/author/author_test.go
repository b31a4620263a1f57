package author_test

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/spf13/cobra"

	"example.com/hubd/internal/author"
	"example.com/hubd/internal/author/bundler"
	"example.com/hubd/internal/author/lint"
	"example.com/hubd/internal/format/helm"
	"example.com/hubd/internal/model"
)

func TestMain(m *testing.M) {
	helm.ServeIfWorker()
	os.Exit(m.Run())
}

//go:embed testdata/install.yaml
var install string

const csvFile = "bundle/manifests/widget-operator.clusterserviceversion.yaml"

type files = map[string]string

// inFolder makes a new working folder that holds the files.
func inFolder(t *testing.T, content files) {
	t.Helper()
	t.Chdir(t.TempDir())
	write(t, content)
}

func write(t *testing.T, content files) {
	t.Helper()
	for name, text := range content {
		check(t, os.MkdirAll(filepath.Dir(name), 0o755))
		check(t, os.WriteFile(name, []byte(text), 0o644))
	}
}

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	check(t, err)
	return string(data)
}

func edit(t *testing.T, name, old, with string) {
	t.Helper()
	write(t, files{name: edited(t, read(t, name), old, with)})
}

func edited(t *testing.T, text, old, with string) string {
	t.Helper()
	contains(t, text, old)
	return strings.Replace(text, old, with, 1)
}

func snapshot(t *testing.T, dir string) files {
	t.Helper()
	content := files{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			content[name] = read(t, filepath.Join(dir, name))
		}
		return err
	}))
	return content
}

func git(t *testing.T, args ...string) {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	output, err := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "maintenance.auto=false"}, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, output)
	}
}

func release(t *testing.T, tag string) {
	t.Helper()
	git(t, "add", "--all")
	git(t, "commit", "--allow-empty", "--message=Release")
	git(t, "tag", tag)
}

func run(t *testing.T, stdin string, args ...string) (string, error) {
	t.Helper()
	root := &cobra.Command{Use: "hubd", SilenceUsage: true, SilenceErrors: true}
	root.AddCommand(author.Commands()...)
	var output bytes.Buffer
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&output)
	root.SetArgs(args)
	err := root.ExecuteContext(t.Context())
	return output.String(), err
}

// runJSON fails the test unless the command's success is as wanted.
func runJSON[T any](t *testing.T, succeeds bool, args ...string) (result T) {
	t.Helper()
	output, err := run(t, "", append(args, "-o", "json")...)
	if (err == nil) != succeeds {
		t.Fatalf("hubd %v: %v\n%s", args, err, output)
	}
	check(t, json.Unmarshal([]byte(output), &result))
	return result
}

func bundle(t *testing.T, args ...string) bundler.Result {
	t.Helper()
	return runJSON[bundler.Result](t, true, append([]string{"bundle"}, args...)...)
}

// refused returns the problems of a bundle command that must fail, and change nothing.
func refused(t *testing.T, args ...string) string {
	t.Helper()
	before := snapshot(t, ".")
	result := runJSON[bundler.Result](t, false, append([]string{"bundle"}, args...)...)
	equal(t, before, snapshot(t, "."))
	return told(result.Problems, false)
}

func linted(t *testing.T, succeeds bool, args ...string) lint.Report {
	t.Helper()
	return runJSON[lint.Report](t, succeeds, append([]string{"lint"}, args...)...)
}

// told returns the warnings, or else the errors, one a line.
func told(problems []model.Problem, warnings bool) string {
	var text strings.Builder
	for _, p := range problems {
		if p.Warning == warnings {
			text.WriteString(p.Error() + "\n")
		}
	}
	return text.String()
}

func listed(packages []lint.Package) (lines []string) {
	for _, p := range packages {
		lines = append(lines, strings.Join(append([]string{string(p.Method), p.Name}, p.Versions...), " "))
	}
	return lines
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is not in:\n%s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Fatalf("%q is in:\n%s", part, text)
		}
	}
}

// chart returns the install as a chart in dir, whose image is a value.
func chart(dir, name, version string) files {
	return files{
		dir + "/Chart.yaml":  "apiVersion: v2\nname: " + name + "\nversion: " + version + "\nappVersion: 1.0.0\ndescription: Runs widgets.\nkubeVersion: '>=1.28-0'\n",
		dir + "/values.yaml": "image: {name: widget-operator, tag: 1.0.0}\n",
		dir + "/templates/all.yaml": strings.NewReplacer("widget-operator:1.0.0", "{{ .Values.image.name }}:{{ .Values.image.tag }}",
			"widget-system", "{{ .Release.Namespace }}").Replace(install),
	}
}
