package testenv

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

// Expect is what reading an ingestion case must give.
type Expect struct {
	// Kind is "helm" (a repository to serve over HTTP), "dir" or "olm-catalog".
	Kind string `json:"kind"`
	Why  string `json:"why"`
	// Packages are all that the source yields.
	Packages        []ExpectPackage `json:"packages"`
	ProblemsAtLeast int             `json:"problemsAtLeast"`
}

// ExpectPackage is one package of a case. Its versions are in no particular order.
type ExpectPackage struct {
	Name     string   `json:"name"`
	Method   string   `json:"method"`
	Versions []string `json:"versions"`
	Latest   string   `json:"latest"`
}

// Case returns a copy of a case's input, which the test may change, and what it must give.
func Case(t testing.TB, name string) (input string, expect Expect) {
	t.Helper()
	input = filepath.Join(t.TempDir(), "input")
	check(t, os.CopyFS(input, os.DirFS(filepath.Join(casesDir(t), name, "input"))))
	return input, expectation(t, name)
}

// Cases names the cases of one kind, or all of them if kind is empty.
func Cases(t testing.TB, kind string) []string {
	t.Helper()
	entries, err := os.ReadDir(casesDir(t))
	check(t, err)
	var names []string
	for _, entry := range entries {
		if entry.IsDir() && (kind == "" || expectation(t, entry.Name()).Kind == kind) {
			names = append(names, entry.Name())
		}
	}
	if len(names) == 0 {
		t.Fatalf("testenv: no case is of kind %q", kind)
	}
	return names
}

func casesDir(t testing.TB) string {
	t.Helper()
	return filepath.Join(Root(t), "internal", "testenv", "testdata", "cases")
}

func expectation(t testing.TB, name string) Expect {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(casesDir(t), name, "expect.json"))
	check(t, err)
	var expect Expect
	check(t, json.Unmarshal(text, &expect))
	return expect
}
