// Package sitetest checks a site from outside, whether it is live or exported.
package sitetest

import (
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

// A Page is a reply from a site.
type Page struct {
	Status int
	Header http.Header
	// URL is the address after any redirects.
	URL  *url.URL
	Body string
	root *html.Node // empty unless the reply is HTML
}

// Get fetches an address.
func Get(t testing.TB, address string) *Page {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, http.NoBody)
	check(t, err)
	reply, err := http.DefaultClient.Do(request)
	check(t, err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	check(t, err)
	p := &Page{Status: reply.StatusCode, Header: reply.Header, URL: reply.Request.URL, Body: string(body), root: &html.Node{}}
	if strings.HasPrefix(p.Header.Get("Content-Type"), "text/html") {
		p.root, err = html.Parse(strings.NewReader(p.Body))
		check(t, err)
	}
	return p
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Text returns the words of a page, with one space between each two.
func (p *Page) Text() string {
	var words []string
	for node := range p.root.Descendants() {
		if node.Type == html.TextNode {
			words = append(words, strings.Fields(node.Data)...)
		}
	}
	return strings.Join(words, " ")
}

// Shows fails the test for each text that the page lacks.
func (p *Page) Shows(t testing.TB, texts ...string) {
	t.Helper()
	shown := p.Text()
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			t.Errorf("%s (%d) does not show %q in: %.3000s", p.URL, p.Status, text, shown)
		}
	}
}

func (p *Page) hasID(id string) bool {
	for node := range p.root.Descendants() {
		if slices.Contains(node.Attr, html.Attribute{Key: "id", Val: id}) {
			return true
		}
	}
	return false
}

// links returns where a page leads, and fails the test for anything in it that
// would run or load a stranger's content.
func (p *Page) links(t testing.TB) (links []*url.URL) {
	t.Helper()
	for node := range p.root.Descendants() {
		if node.Type == html.ElementNode && slices.Contains([]string{"style", "iframe", "object", "embed", "base"}, node.Data) ||
			node.Type == html.TextNode && node.Parent.Data == "script" {
			t.Errorf("%s holds %.100q", p.URL, node.Data)
		}
		for _, a := range node.Attr {
			if a.Key == "style" || strings.HasPrefix(a.Key, "on") {
				t.Errorf("%s holds the attribute %s", p.URL, a.Key)
			}
			if a.Key != "href" && a.Key != "src" {
				continue
			}
			target, err := p.URL.Parse(a.Val)
			switch {
			case err != nil, !slices.Contains([]string{"http", "https", "mailto"}, target.Scheme), strings.Contains(a.Val, "ZgotmplZ"):
				t.Errorf("%s links to %q", p.URL, a.Val)
			case target.Host == p.URL.Host:
				links = append(links, target)
			case node.Data != "a":
				t.Errorf("%s loads %s", p.URL, target)
			}
		}
	}
	return links
}

// Crawl follows each link within the site at root, which ends in a slash, and
// returns the replies by their paths below it. It fails the test for a broken
// link or anchor, and for anything unsafe in a page.
func Crawl(t testing.TB, root string) map[string]*Page {
	t.Helper()
	pages := map[string]*Page{"": Get(t, root)}
	for queue := []*Page{pages[""]}; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		for _, link := range from.links(t) {
			anchor := link.EscapedFragment()
			if link.Fragment = ""; from.URL.RawQuery != "" && link.RawQuery != "" { // filters combine without end
				continue
			}
			path, within := strings.CutPrefix(link.String(), root)
			if !within {
				t.Errorf("%s leaves the site for %s", from.URL, link)
				continue
			}
			if pages[path] == nil {
				pages[path] = Get(t, link.String())
				if queue = append(queue, pages[path]); pages[path].Status != http.StatusOK {
					t.Errorf("%s links to %s, which answers %d", from.URL, link, pages[path].Status)
				}
			}
			if plain, _ := url.PathUnescape(anchor); anchor != "" && !pages[path].hasID(anchor) && !pages[path].hasID(plain) {
				t.Errorf("%s links to #%s, which %s lacks", from.URL, anchor, link)
			}
		}
	}
	return pages
}
