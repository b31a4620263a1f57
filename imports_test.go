package hubd

import (
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

const module = "example.com/hubd/"

// layers lists the folders of internal/ from the bottom up. A package may import
// its own folder, and those on earlier lines.
var layers = [][]string{
	{"model"},
	{"fetch", "graph", "identity", "search"},
	{"format"},
	{"footprint", "compare", "install"},
	{"source", "guard"},
	{"store", "cluster"},
	{"ingest", "reply", "cli"},
	{"publish", "access", "server", "author"},
	{"catalog"},
	{"notify", "registry", "feed"},
	{"api", "site"},
	{"export"},
	{"hub"},
}

// withoutDatabase are the folders that must work where there is no Postgres.
var withoutDatabase = []string{"source", "author", "cluster", "guard", "cli"}

func forTests(pkg string) bool {
	return slices.ContainsFunc(strings.Split(pkg, "/"), func(name string) bool {
		return strings.HasSuffix(name, "test") || slices.Contains([]string{"testenv", "acceptance", "faults", "bench"}, name)
	})
}

func folderOf(pkg string) string {
	folder, _, _ := strings.Cut(strings.TrimPrefix(pkg, module+"internal/"), "/")
	return folder
}

func layerOf(pkg string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, folderOf(pkg)) })
}

// packages returns a field of go list, such as Imports, by package.
func packages(t *testing.T, field string) map[string][]string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, "./internal/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	listed := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		if words := strings.Fields(line); !forTests(words[0]) {
			listed[words[0]] = words[1:]
		}
	}
	if len(listed) < len(layers) {
		t.Fatalf("go list found only %v", listed)
	}
	return listed
}

func TestImportsGoOneWay(t *testing.T) {
	for pkg, imports := range packages(t, "Imports") {
		if layerOf(pkg) < 0 {
			t.Errorf("%s has no place among the layers", pkg)
		}
		for _, imported := range imports {
			switch {
			case !strings.HasPrefix(imported, module+"internal/"):
			case forTests(imported):
				t.Errorf("%s imports %s, which is for tests", pkg, imported)
			case folderOf(imported) != folderOf(pkg) && layerOf(imported) >= layerOf(pkg):
				t.Errorf("%s imports %s, which is not below it", pkg, imported)
			}
		}
	}
}

func TestOnlyTheStoreSpeaksSQL(t *testing.T) {
	for pkg, imports := range packages(t, "Imports") {
		for _, imported := range imports {
			if (imported == "database/sql" || strings.Contains(imported, "/pgx")) && folderOf(pkg) != "store" {
				t.Errorf("%s imports %s", pkg, imported)
			}
		}
	}
}

func TestToolsNeedNoDatabase(t *testing.T) {
	for pkg, dependencies := range packages(t, "Deps") {
		if slices.Contains(withoutDatabase, folderOf(pkg)) && slices.Contains(dependencies, path.Join(module, "internal/store")) {
			t.Errorf("%s depends on the store", pkg)
		}
	}
}
