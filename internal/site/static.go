package site

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"example.com/hubd/internal/catalog"
	"example.com/hubd/internal/format/icon"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/search"
)

const (
	// directorySize is how many operators one page of a static list holds.
	directorySize = 240
	// unknownAddress stands for the site's own where there is no base URL. The
	// domain is reserved, so a step that is run unchanged fetches nothing.
	unknownAddress = "https://this-site.invalid"
)

// A Put stores a file at a path within the site.
type Put func(path string, data []byte) error

// Static renders the site as files whose links are relative, so that they work
// under any path. It is safe for concurrent use once the icons are written.
type Static struct {
	site  *Site
	icons map[model.Digest]string

	mu        sync.Mutex
	renderers map[string]*renderer // by the address of the site's top
}

// NewStatic returns the static site of a catalog.
func NewStatic(c *catalog.Catalog, options Options) (*Static, error) {
	s, err := New(c, options)
	if err != nil {
		return nil, err
	}
	return &Static{site: s, icons: map[model.Digest]string{}, renderers: map[string]*renderer{}}, nil
}

// BaseURL returns the site's address without a trailing slash, or "".
func (s *Static) BaseURL() string { return s.site.options.BaseURL }

func (s *Static) rendererAt(root string) (r *renderer, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.renderers[root] == nil {
		s.renderers[root], err = newRenderer(links{root: root, assets: s.site.assets, static: true, icons: s.icons})
	}
	return s.renderers[root], err
}

// write puts a page at a path, which need not be its canonical one.
func (s *Static) write(put Put, path string, p *page) error {
	file := staticPage(path)
	if strings.HasSuffix(file, "/") {
		file += "index.html"
	}
	root := "./"
	if depth := strings.Count(file, "/") - 1; depth > 0 {
		root = strings.Repeat("../", depth)
	}
	return s.writeFrom(put, root, file, p)
}

func (s *Static) writeFrom(put Put, root, file string, p *page) error {
	r, err := s.rendererAt(root)
	if err != nil {
		return err
	}
	body, err := r.render(p, s.BaseURL())
	if err != nil {
		return err
	}
	return put(file, body)
}

// WriteIcon returns the icon's path, or "" if it cannot be shown. Pages show
// it once it is passed to [Static.UseIcon].
func (s *Static) WriteIcon(ctx context.Context, put Put, digest model.Digest) (string, error) {
	data, mediaType, err := s.site.readIcon(ctx, digest)
	if errors.Is(err, model.ErrNotFound) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	path := iconPath(digest) + icon.Extension(mediaType)
	return path, put(path, data)
}

// UseIcon tells the pages where an icon is.
func (s *Static) UseIcon(digest model.Digest, path string) { s.icons[digest] = path }

// WriteHub writes all but the operators' own pages.
func (s *Static) WriteHub(ctx context.Context, put Put, view *catalog.View) error {
	reference, err := s.site.referencePage()
	if err != nil {
		return err
	}
	pages := append(directories(view), homePage(view, categoryDirectory), sourcesPage(view), reference)
	for _, source := range view.Sources() {
		p, err := s.site.sourcePage(ctx, view, source.Name)
		if err != nil {
			return err
		}
		pages = append(pages, p)
	}
	var errs []error
	for _, p := range pages {
		errs = append(errs, s.write(put, p.Path, p))
	}
	for path, data := range s.site.assets.content {
		errs = append(errs, put(path, data))
	}
	// A host shows this one at any depth, so its links cannot be relative.
	errs = append(errs, s.writeFrom(put, s.site.basePath+"/", "/404.html", errorPage(http.StatusNotFound, errNoPage.Error(), nil)))
	return errors.Join(append(errs, s.writeSearch(put, view), s.writeSitemap(put, view))...)
}

// writeSearch writes what search.js needs: the index, and every card and facet.
func (s *Static) writeSearch(put Put, view *catalog.View) error {
	r, err := s.rendererAt("./")
	if err != nil {
		return err
	}
	all := search.Query{Limit: len(view.Operators())}
	html, err := r.execute("home", "results", newResults(all, view.Search(all)))
	if err != nil {
		return err
	}
	data, err := json.Marshal(map[string]any{"index": view.Index().Export(), "facets": search.FacetNames, "pageSize": pageSize, "html": string(html)})
	if err != nil {
		return err
	}
	return put("/search.json", data)
}

// writeSitemap does nothing without a base URL, since its addresses are absolute.
func (s *Static) writeSitemap(put Put, view *catalog.View) error {
	if s.BaseURL() == "" {
		return nil
	}
	data, err := sitemap(view, links{root: s.BaseURL() + "/", static: true})
	if err != nil {
		return err
	}
	return errors.Join(put("/sitemap.xml", data), put("/robots.txt", s.site.robots(s.BaseURL())))
}

// A directoryView is one page of a list that needs no script.
type directoryView struct {
	Title, SearchPath string
	Total             int
	Items             []*model.Operator
	Pages             []choice
}

func categoryDirectory(category string) string {
	return "/categories/" + segment(strings.ToLower(strings.NewReplacer(" & ", "-and-", " ", "-", "/", "_").Replace(category)))
}

// directories lists all operators, and those of each category on the home page.
func directories(view *catalog.View) []*page {
	q := search.Query{Sort: search.SortName, Limit: len(view.Operators())}
	all := view.Search(q)
	pages := directory(directoryView{Title: "Operators", SearchPath: "/?sort=name"}, all.Items, "/operators", "/browse")
	for _, category := range topCategories(all) {
		v, path := directoryView{Title: category.Value, SearchPath: categorySearch(category.Value)}, categoryDirectory(category.Value)
		pages = append(pages, directory(v, view.Search(q.Toggle(search.FacetCategory, category.Value)).Items, path, path)...)
	}
	return pages
}

// directory puts the first page at one path, and the rest below another.
func directory(v directoryView, operators []*model.Operator, first, rest string) []*page {
	paths := []string{first}
	for len(paths)*directorySize < len(operators) {
		paths = append(paths, rest+"/"+strconv.Itoa(len(paths)+1))
	}
	pages := make([]*page, len(paths))
	for i := range pages {
		v.Total, v.Items, v.Pages = len(operators), operators[i*directorySize:min((i+1)*directorySize, len(operators))], nil
		for j, path := range paths {
			v.Pages = append(v.Pages, choice{Label: strconv.Itoa(j + 1), Path: path, Current: i == j})
		}
		pages[i] = &page{template: "directory", Title: v.Title, Path: paths[i], Data: v}
	}
	return pages
}
