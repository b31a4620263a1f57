package site

import (
	"html/template"
	"net/url"
	"strings"

	"example.com/hubd/internal/model"
)

// Paths within the site start with a slash, and are the same for the live site
// and an export. Only links turns them into addresses.

// segment returns a publisher's text as one safe part of a path.
func segment(text string) string {
	if model.ValidName(text) {
		return text
	}
	return "_" + model.DigestOf([]byte(text)).Hex()[:12]
}

func withQuery(path string, params url.Values) string {
	return strings.TrimSuffix(path+"?"+params.Encode(), "?")
}

// links writes addresses.
type links struct {
	root    string // the address of the site's top, with its slash
	assets  assets
	static  bool
	account string // a path, or ""
	// icons holds their paths in an export, where a file's name tells its type.
	icons map[model.Digest]string
}

func (l links) from(root string) links {
	l.root = root
	return l
}

func (l links) funcs() template.FuncMap {
	return template.FuncMap{
		"page": l.page, "file": l.file, "icon": l.icon, "api": l.api,
		"asset":        func(name string) string { return l.file(l.assets.paths[name]) },
		"static":       func() bool { return l.static },
		"accountPath":  func() string { return l.account },
		"operatorPath": model.OperatorPage, "sourcePath": model.SourcePage,
	}
}

func (l links) file(path string) string { return l.root + path[1:] }

func (l links) page(path string) string {
	if l.static {
		return l.file(staticPage(path))
	}
	return l.file(path)
}

func (l links) api(path string) string {
	if l.static {
		return l.file(APIFile(path))
	}
	return l.file(path)
}

func (l links) icon(d model.Digest) string {
	if d == "" {
		return ""
	}
	if !l.static {
		return l.file(iconPath(d))
	}
	if path := l.icons[d]; path != "" {
		return l.file(path)
	}
	return ""
}

// staticPage returns the path at which a static host serves a page: a folder
// for the home page, the list of operators and an operator, else a file.
func staticPage(path string) string {
	if path == "/" || strings.HasPrefix(path, "/?") {
		return path
	}
	if strings.HasPrefix(path, "/operators") && strings.Count(path, "/") <= 2 {
		return path + "/"
	}
	return path + ".html"
}

// APIFile returns the path at which an export holds the API's JSON for a path.
// It needs a suffix, since the same path may have others below it.
func APIFile(path string) string { return path + ".json" }
