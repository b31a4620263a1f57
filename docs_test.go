package hubd

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	markdownLink = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	codeBlock    = regexp.MustCompile("(?s)```.*?```|`[^`\n]*\\]\\([^`\n]*`")
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation  = regexp.MustCompile(`[^\w -]`)
	problemCode  = regexp.MustCompile(`Code = "(.*)"`)
)

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func docs() []string {
	pages, _ := filepath.Glob("docs/*.md") // the patterns are valid
	nested, _ := filepath.Glob("docs/*/*.md")
	return append(pages, nested...)
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	for _, page := range append(docs(), "README.md") {
		for _, link := range markdownLink.FindAllStringSubmatch(codeBlock.ReplaceAllString(read(t, page), ""), -1) {
			target, anchor := page, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchors(read(t, target)), anchor) {
				t.Errorf("%s: %s has no heading %s", page, target, anchor)
			}
		}
	}
}

func anchors(page string) (found []string) {
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		found = append(found, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return found
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	readme := read(t, "README.md")
	for _, page := range docs() {
		if !strings.Contains(readme, "("+page+")") {
			t.Errorf("%s is not listed", page)
		}
	}
}

func TestEveryProblemCodeIsExplained(t *testing.T) {
	page, codes := read(t, "docs/problems.md"), problemCode.FindAllStringSubmatch(read(t, "internal/model/problem.go"), -1)
	if len(codes) == 0 {
		t.Fatal("found no codes")
	}
	for _, code := range codes {
		if !strings.Contains(page, "| `"+code[1]+"` |") {
			t.Errorf("%s is not explained", code[1])
		}
	}
}
