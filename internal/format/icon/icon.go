// Package icon recognises the images that publishers give as icons.
package icon

import (
	"bytes"
	"encoding/xml"
	"io"
	"net/http"
	"strings"
)

// SVG is the one media type that can hold script.
const SVG = "image/svg+xml"

// Extension returns the ending by which a web server knows an image's media type.
func Extension(mediaType string) string {
	return "." + strings.NewReplacer("+xml", "", "x-icon", "ico").Replace(strings.TrimPrefix(mediaType, "image/"))
}

// MediaType returns the type of an image by its content, since declared types
// are often wrong. It returns "" for anything else.
func MediaType(data []byte) string {
	if sniffed := http.DetectContentType(data); strings.HasPrefix(sniffed, "image/") {
		return sniffed
	}
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.Strict = false
	// The root's name is ASCII in any encoding that gets this far.
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	for {
		token, err := decoder.RawToken()
		if err != nil {
			return ""
		}
		if root, ok := token.(xml.StartElement); ok {
			if root.Name.Local != "svg" {
				return ""
			}
			return SVG
		}
	}
}
