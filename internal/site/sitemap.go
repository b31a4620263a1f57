package site

import (
	"encoding/xml"
	"net/http"
	"time"

	"example.com/hubd/internal/catalog"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/reply"
)

// maxSitemap is the protocol's limit.
const maxSitemap = 50_000

func sitemap(view *catalog.View, absolute links) ([]byte, error) {
	type entry struct {
		Location string `xml:"loc"`
		Modified string `xml:"lastmod,omitempty"`
	}
	entries := []entry{{Location: absolute.page("/")}, {Location: absolute.page("/sources")}}
	for _, operator := range view.Operators() {
		entries = append(entries, entry{absolute.page(model.OperatorPage(operator.Slug)), operator.Updated.UTC().Format(time.DateOnly)})
	}
	set, err := xml.Marshal(struct {
		XMLName xml.Name `xml:"http://www.sitemaps.org/schemas/sitemap/0.9 urlset"`
		Entries []entry  `xml:"url"`
	}{Entries: entries[:min(len(entries), maxSitemap)]})
	return append([]byte(xml.Header), set...), err
}

func (s *Site) serveSitemap(w http.ResponseWriter, r *http.Request) {
	data, err := sitemap(s.catalog.View(), links{root: s.baseURL(r) + "/"})
	if err != nil {
		s.fail(w, r, err)
		return
	}
	reply.Bytes(w, http.StatusOK, "application/xml", data)
}

// robots keeps crawlers from pages that are without number, or costly.
func (s *Site) robots(baseURL string) []byte {
	return []byte("User-agent: *\nDisallow: " + s.basePath + "/*?\nDisallow: " + s.basePath + "/*/compare/\nSitemap: " + baseURL + "/sitemap.xml\n")
}

func (s *Site) serveRobots(w http.ResponseWriter, r *http.Request) {
	reply.Bytes(w, http.StatusOK, "text/plain; charset=utf-8", s.robots(s.baseURL(r)))
}
