package site

import (
	"html/template"
	"strings"

	"example.com/hubd/internal/model"
)

// highlight returns YAML or a shell command as HTML, with keys and comment lines marked.
func highlight(text string) template.HTML {
	var out markup
	for line := range strings.Lines(text) {
		rest := strings.TrimLeft(line, " -")
		out.text(line[:len(line)-len(rest)])
		key, value, found := strings.Cut(rest, ":")
		switch {
		case strings.HasPrefix(rest, "#"):
			out.element("i", rest)
		case found && !strings.Contains(key, " ") && strings.TrimSpace(value[:min(len(value), 1)]) == "":
			out.element("b", key)
			out.text(rest[len(key):])
		default:
			out.text(rest)
		}
	}
	return out.html()
}

// inline returns a description as HTML, with the `code` and the addresses in it marked.
func inline(text string) template.HTML {
	var out markup
	out.prose(text)
	return out.html()
}

func (m *markup) prose(text string) {
	for {
		before, rest, _ := strings.Cut(text, "`")
		code, after, closed := strings.Cut(rest, "`")
		if !closed || code == "" {
			m.linked(text)
			return
		}
		m.linked(before)
		m.element("code", code)
		text = after
	}
}

func (m *markup) linked(text string) {
	const scheme = "https://"
	for start := strings.Index(text, scheme); start >= 0; start = strings.Index(text, scheme) {
		address := text[start:]
		if end := strings.IndexAny(address, " \n\t\"'<>()[]"); end >= 0 {
			address = address[:end]
		}
		address = strings.TrimRight(address, ".,;")
		if m.text(text[:start]); model.IsWebURL(address) {
			m.raw(`<a rel="nofollow" href="`)
			m.text(address)
			m.raw(`">`)
			m.text(address)
			m.raw("</a>")
		} else {
			m.text(address)
		}
		text = text[start+len(address):]
	}
	m.text(text)
}

// markup builds HTML where a template would be too slow: for each line of a
// file, or each of a schema's thousands of fields.
type markup struct{ builder strings.Builder }

// A literal is HTML written in this package; text from elsewhere does not convert by itself.
type literal string

// Quotes are escaped too, so that text is safe within a quoted attribute.
var escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&#34;")

func (m *markup) raw(parts ...literal) {
	for _, part := range parts {
		m.builder.WriteString(string(part))
	}
}

func (m *markup) text(text string) {
	_, _ = escaper.WriteString(&m.builder, text) // writing to memory cannot fail
}

func (m *markup) element(tag literal, text string) {
	m.raw("<", tag, ">")
	m.text(text)
	m.raw("</", tag, ">")
}

func (m *markup) html() template.HTML {
	return template.HTML(m.builder.String()) //nolint:gosec // literals and escaped text only
}
