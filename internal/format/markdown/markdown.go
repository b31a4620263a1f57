// Package markdown turns publishers' Markdown into HTML that is safe within a
// page: it runs no script, loads nothing, and cannot restyle what surrounds it.
package markdown

import (
	"bytes"
	"html/template"
	"regexp"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	goldmarkhtml "github.com/yuin/goldmark/v2/renderer/html"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// MaxSize is how many bytes of a document are shown.
const MaxSize = 256 << 10

// Options say where a document comes from and where it is shown.
type Options struct {
	// Base is the URL of the folder that relative links start from. Without
	// it, they keep only their text.
	Base string
	// IDPrefix keeps the document's anchors apart from the page's.
	IDPrefix string
}

// frontMatter is what site generators read at the top of a file. It is no part of the text.
var frontMatter = regexp.MustCompile(`\A---\r?\n[\w-]+:.*\n(?:.*\n){0,40}?---\r?\n`)

var (
	reader = parser.New(parser.WithExtensions(extension.NewTableParser(), extension.NewStrikethroughParser(), extension.NewLinkifyParser()))
	// Raw HTML is let through, since the policy has the last word.
	writer = goldmarkhtml.New(goldmarkhtml.WithUnsafe(), goldmarkhtml.WithExtensions(extension.NewTableHTMLRenderer(), extension.NewStrikethroughHTMLRenderer()))
)

var policy = func() *bluemonday.Policy {
	p := bluemonday.NewPolicy()
	p.AllowElements("p", "br", "hr", "div", "span", "blockquote", "pre", "code", "kbd", "samp", "em", "i", "strong", "b",
		"del", "s", "sub", "sup", "ul", "ol", "li", "dl", "dt", "dd", "details", "summary", "h3", "h4", "h5", "h6",
		"table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td")
	p.AllowAttrs("href").OnElements("a")
	p.AllowURLSchemes("http", "https", "mailto")
	p.AllowRelativeURLs(true) // only anchors are left by then
	p.RequireNoFollowOnFullyQualifiedLinks(true)
	p.AllowAttrs("id").OnElements("a", "h3", "h4", "h5", "h6")
	p.AllowAttrs("tabindex").Matching(regexp.MustCompile(`^0$`)).OnElements("pre", "table")
	p.AllowAttrs("colspan", "rowspan", "start").Matching(bluemonday.Integer).OnElements("td", "th", "ol")
	return p
}()

// Render returns source as HTML. Headings start at level three, and images
// become links, since showing one would tell its host who is reading.
func Render(source []byte, options Options) template.HTML {
	source = bytes.TrimPrefix(source, []byte("\uFEFF"))
	source = source[len(frontMatter.Find(source)):]
	notice := ""
	if len(source) > MaxSize {
		source, notice = source[:MaxSize], "<p><em>The rest is too long to show.</em></p>"
	}
	source = bytes.ToValidUTF8(source, []byte("\uFFFD"))
	rewritten, err := convert(source, options)
	if err != nil { // nested too deeply to be shown as anything but text
		rewritten = []byte(`<pre tabindex="0">` + html.EscapeString(string(source)) + "</pre>")
	}
	return template.HTML(string(policy.SanitizeBytes(rewritten)) + notice) //nolint:gosec // just sanitised
}

// convert goes through a tree, which also closes every tag that is left open.
func convert(source []byte, options Options) ([]byte, error) {
	var buffer bytes.Buffer
	if err := writer.Render(&buffer, source, reader.Parse(source)); err != nil {
		return nil, err
	}
	root := &html.Node{Type: html.ElementNode, Data: "div", DataAtom: atom.Div}
	nodes, err := html.ParseFragment(&buffer, root)
	if err != nil {
		return nil, err
	}
	for _, node := range nodes {
		root.AppendChild(node)
	}
	rewrite(root, options)
	buffer.Reset()
	for node := range root.ChildNodes() {
		if err := html.Render(&buffer, node); err != nil {
			return nil, err
		}
	}
	return buffer.Bytes(), nil
}
