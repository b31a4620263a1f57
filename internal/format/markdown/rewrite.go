package markdown

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"example.com/hubd/internal/model"
)

var headingLevels = map[atom.Atom]int{atom.H1: 1, atom.H2: 2, atom.H3: 3, atom.H4: 4, atom.H5: 5, atom.H6: 6}

type rewriter struct {
	Options
	anchors map[string]int // how often each was asked for
}

// rewrite fits a document's headings, links and images to the page.
func rewrite(root *html.Node, options Options) {
	r := rewriter{Options: options, anchors: map[string]int{}}
	nodes := slices.Collect(root.Descendants())
	top := len(headingLevels)
	for _, node := range nodes {
		top = min(top, cmp.Or(headingLevels[node.DataAtom], top))
	}
	var links []*html.Node
	for _, node := range nodes {
		switch level := headingLevels[node.DataAtom]; {
		case level > 0:
			node.Data, node.Attr = "h"+strconv.Itoa(min(level-top+3, 6)), r.anchor(textOf(node))
		case node.DataAtom == atom.Pre, node.DataAtom == atom.Table: // they scroll, so the keyboard must reach them
			node.Attr = []html.Attribute{{Key: "tabindex", Val: "0"}}
		case node.DataAtom == atom.Img && !inLink(node):
			links = append(links, node)
			replaceImage(node, "a")
		case node.DataAtom == atom.Img:
			replaceImage(node, "span")
		case node.DataAtom == atom.A:
			links = append(links, node)
			name := cmp.Or(attribute(node, "name"), attribute(node, "id"))
			node.Attr = append(r.anchor(name), html.Attribute{Key: "href", Val: attribute(node, "href")})
		}
	}
	// Only now are all anchors known.
	for _, link := range links {
		href := &link.Attr[len(link.Attr)-1]
		if href.Val = r.resolve(href.Val); href.Val == "" || strings.TrimSpace(textOf(link)) == "" {
			link.Attr = link.Attr[:len(link.Attr)-1]
		}
	}
}

// anchor returns the id that a code host would give a heading, if it has one.
func (r rewriter) anchor(text string) []html.Attribute {
	name := anchorName(text)
	if name == "" {
		return nil
	}
	if r.anchors[name]++; r.anchors[name] > 1 {
		return r.anchor(name + "-" + strconv.Itoa(r.anchors[name]-1))
	}
	return []html.Attribute{{Key: "id", Val: r.IDPrefix + name}}
}

func anchorName(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-', r == '_', unicode.IsLetter(r), unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return -1
	}, strings.TrimSpace(text))
}

// resolve returns where a link leads, or "" if that cannot be known.
func (r rewriter) resolve(href string) string {
	target, err := url.Parse(strings.TrimSpace(href))
	switch {
	case err != nil:
		return ""
	case target.Scheme == "mailto", model.IsWebURL(target.String()):
		return target.String()
	case target.IsAbs():
		return ""
	case target.Host != "":
		return "https:" + target.String()
	case target.Path == "":
		if name := anchorName(target.Fragment); r.anchors[name] > 0 {
			return "#" + r.IDPrefix + name
		}
		return ""
	}
	// A leading slash means the top of a repository, which Base does not tell.
	base, err := url.Parse(r.Base)
	if err != nil || !model.IsWebURL(r.Base) || strings.HasPrefix(target.Path, "/") {
		return ""
	}
	return base.JoinPath("/").ResolveReference(target).String()
}

func replaceImage(image *html.Node, tag string) {
	image.AppendChild(&html.Node{Type: html.TextNode, Data: cmp.Or(strings.TrimSpace(attribute(image, "alt")), "image")})
	image.Data, image.Attr = tag, []html.Attribute{{Key: "href", Val: attribute(image, "src")}}
}

func inLink(node *html.Node) bool {
	for ancestor := range node.Ancestors() {
		if ancestor.DataAtom == atom.A {
			return true
		}
	}
	return false
}

func attribute(node *html.Node, key string) string {
	for _, a := range node.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}

func textOf(node *html.Node) string {
	var text strings.Builder
	for n := range node.Descendants() {
		if n.Type == html.TextNode {
			text.WriteString(n.Data)
		}
	}
	return text.String()
}
