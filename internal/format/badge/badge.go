// Package badge draws the small two-coloured labels that READMEs show.
package badge

import (
	"encoding/xml"
	"fmt"
	"strings"
	"unicode"
)

// A Badge is also the JSON that a shields.io endpoint answers with.
type Badge struct {
	SchemaVersion int    `json:"schemaVersion"`
	Label         string `json:"label"`
	Message       string `json:"message"`
	Color         Color  `json:"color"`
}

// A Color is the ground of a badge's message, in hex.
type Color string

// The colours, each dark enough for white text.
const (
	Blue   Color = "0b62c4"
	Orange Color = "b45309"
	Grey   Color = "6b7280"
)

// New returns a badge.
func New(label, message string, color Color) Badge { return Badge{1, label, message, color} }

const (
	padding = 6
	drawing = `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="20" role="img"><title>%[2]s: %[3]s</title>` +
		`<clipPath id="c"><rect width="%[1]d" height="20" rx="3"/></clipPath>` +
		`<g clip-path="url(#c)"><rect width="%[1]d" height="20" fill="#%[4]s"/><rect width="%[5]d" height="20" fill="#444"/></g>` +
		`<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">` +
		`<text x="%[6]d" y="14" textLength="%[7]d">%[2]s</text><text x="%[8]d" y="14" textLength="%[9]d">%[3]s</text></g></svg>`
)

// SVG draws b.
func (b Badge) SVG() []byte {
	label, message := width(b.Label), width(b.Message)
	left := label + 2*padding
	return fmt.Appendf(nil, drawing, left+message+2*padding, escape(b.Label), escape(b.Message), b.Color, left, padding, label, left+padding, message)
}

func escape(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a builder cannot fail
	return escaped.String()
}

// width is a guess in pixels, which textLength then holds the reader's font to.
func width(text string) (pixels int) {
	for _, r := range text {
		switch {
		case strings.ContainsRune(" .,:;'|!ijl", r):
			pixels += 4
		case strings.ContainsRune("-/()frtI", r):
			pixels += 5
		case strings.ContainsRune("mwMW@+", r) || r > unicode.MaxLatin1:
			pixels += 10
		default:
			pixels += 7
		}
	}
	return pixels
}
