package site

import (
	"html/template"
	"net/url"
	"strings"
)

// path names a field from the root, as kubectl explain does.
func (f *field) path() string {
	if f.parent == nil || f.parent.parent == nil {
		return f.name
	}
	return f.parent.path() + "." + f.name
}

// shownOn returns the part that has f's own line.
func (f *field) shownOn() int {
	for above := f.parent; above != nil; above = above.parent {
		if above.part > 0 {
			return above.part
		}
	}
	return 0
}

type schemaWriter struct {
	markup
	part     int
	idPrefix string
	// address returns that of another part, or "" if it has no page.
	address func(part int) string
}

// html returns one part of the schema.
func (s *schema) html(part int, address func(part int) string) template.HTML {
	w := schemaWriter{part: part, idPrefix: "field-", address: address}
	return w.write(s.parts[part])
}

// alone returns the first part, for a page that has no room for more.
func (s *schema) alone(idPrefix string) template.HTML {
	w := schemaWriter{idPrefix: idPrefix, address: func(int) string { return "" }}
	return w.write(s.parts[0])
}

func (w *schemaWriter) write(root *field) template.HTML {
	w.builder.Grow(root.childrenSize())
	for _, f := range root.children {
		w.field(f, root.parent == nil && f.name == "spec")
	}
	return w.html()
}

func (w *schemaWriter) field(f *field, open bool) {
	tag, nested := literal("div"), len(f.children) > 0 && f.part == 0
	if nested {
		tag = "details"
	}
	w.raw("<", tag)
	if f.anchored {
		w.raw(` id="`)
		w.text(w.id(f))
		w.raw(`"`)
	}
	if nested && open {
		w.raw(" open")
	}
	w.raw(">")
	if nested {
		w.raw("<summary>")
	}
	w.element("b", f.name)
	w.raw(" ")
	w.element("i", f.kind)
	if f.required {
		w.raw(" <em>required</em>")
	}
	if nested {
		w.raw("</summary>")
	}
	w.details(f)
	if nested {
		for _, child := range f.children {
			w.field(child, false)
		}
	}
	w.raw("</", tag, ">")
}

func (w *schemaWriter) details(f *field) {
	if f.description != "" {
		w.raw("<p>")
		w.prose(unwrap(f.description))
		w.raw("</p>")
	}
	for _, rule := range f.rules {
		w.raw("<p>")
		w.text(rule.label)
		w.raw(": ")
		w.element("code", rule.value)
		w.raw("</p>")
	}
	switch {
	case f.same != nil:
		w.link(f.same.shownOn(), "#"+w.id(f.same), "Same fields as "+f.same.path())
	case f.part > 0:
		w.link(f.part, "", "Show its "+count(len(f.children), "field"))
	}
}

func (w *schemaWriter) id(f *field) string { return w.idPrefix + url.PathEscape(f.path()) }

func (w *schemaWriter) link(part int, anchor, text string) {
	var address string
	if part != w.part {
		if address = w.address(part); address == "" {
			w.raw("<p>Its fields are too many to show here.</p>")
			return
		}
	}
	w.raw(`<p><a href="`)
	w.text(address + anchor)
	w.raw(`">`)
	w.text(text)
	w.raw("</a></p>")
}

// unwrap joins the lines that a generator copied from a comment, and keeps paragraphs and lists.
func unwrap(text string) string {
	if !strings.Contains(text, "\n") {
		return text
	}
	joined := []byte(text)
	for i := 1; i+1 < len(text); i++ {
		if text[i] == '\n' && text[i-1] != '\n' && strings.IndexByte("\n\t -*", text[i+1]) < 0 {
			joined[i] = ' '
		}
	}
	return string(joined)
}
