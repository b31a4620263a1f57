package site

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"html/template"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"example.com/hubd/internal/model"
	"example.com/hubd/web"
)

// A page is what the layout needs to show a template of web/templates, which
// defines "main" and is given Data.
type page struct {
	template string
	status   int  // 200 when 0
	volatile bool // may change within a generation of the catalog

	Title, Description string
	// Path is the page's canonical one. Search engines leave out a page without.
	Path string
	Icon model.Digest
	// Feed is the path of the feed that follows what the page shows.
	Feed string
	// OwnSearch is true where the page has a search box in place of the layout's.
	OwnSearch bool
	Data      any
}

// A renderer executes the templates, with one way of writing links.
type renderer struct {
	links     links
	templates map[string]*template.Template
}

func newRenderer(l links) (*renderer, error) {
	shared, err := template.New("").Funcs(textFuncs).Funcs(l.funcs()).ParseFS(web.Files, "templates/shared/*.html")
	if err != nil {
		return nil, err
	}
	files, err := fs.Glob(web.Files, "templates/*.html")
	if err != nil {
		return nil, err
	}
	r := &renderer{links: l, templates: map[string]*template.Template{}}
	for _, file := range files {
		t, err := shared.Clone()
		if err != nil {
			return nil, err
		}
		if r.templates[strings.TrimSuffix(path.Base(file), ".html")], err = t.ParseFS(web.Files, file); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *renderer) render(p *page, baseURL string) ([]byte, error) {
	frame := struct {
		Page                     *page
		Canonical, Image, Policy string
	}{Page: p, Policy: policy}
	if absolute := r.links.from(baseURL + "/"); baseURL != "" && p.Path != "" {
		frame.Canonical, frame.Image = absolute.page(p.Path), absolute.icon(p.Icon)
	}
	return r.execute(p.template, "layout", frame)
}

func (r *renderer) execute(file, name string, data any) ([]byte, error) {
	out := bytes.NewBuffer(make([]byte, 0, 16<<10))
	if err := r.templates[file].ExecuteTemplate(out, name, data); err != nil {
		return nil, fmt.Errorf("render %s: %w", file, err)
	}
	return out.Bytes(), nil
}

var textFuncs = template.FuncMap{
	"count":     count,
	"inline":    inline,
	"date":      date,
	"highlight": highlight,
	"join":      strings.Join,
	"method":    methodTitle,
	"sentence":  sentence,
	"initial":   func(name string) string { return strings.ToUpper(fmt.Sprintf("%.1s", name)) },
	"hue":       func(name string) uint32 { return crc32.ChecksumIEEE([]byte(name)) % 6 },
	"short":     func(d model.Digest) string { return fmt.Sprintf("%.12s", d.Hex()) },
}

// count returns "1 image" or "2 images".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// sentence ends text with a full stop, and gives it a capital unless it starts with a name.
func sentence(text string) string {
	if first, _, _ := strings.Cut(text, " "); strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") == "" {
		text = capitalized(text)
	}
	return strings.TrimSuffix(text, ".") + "."
}

func capitalized(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}

// date is never relative, since pages are cached and exported.
func date(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2 Jan 2006")
}

var methodTitles = map[model.Method]string{model.MethodHelm: "Helm", model.MethodOLM: "OLM", model.MethodManifest: "Manifest"}

func methodTitle(m model.Method) string { return methodTitles[m] }

// A choice is one link of a menu.
type choice struct {
	Label, Note, Path string
	Current           bool
}
