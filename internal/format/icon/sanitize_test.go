package icon

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
)

var svgCases = map[string]struct{ in, want string }{
	"drawing":         {`<svg viewBox="0 0 1 1"><path d="M0 0" fill="url(#g)"/></svg>`, ` viewBox="0 0 1 1"><path d="M0 0" fill="url(#g)"></path>`},
	"script":          {`<svg><script>alert(1)</script><g/></svg>`, `><g></g>`},
	"handler":         {`<svg onload="alert(1)"><g ONCLICK="x"/></svg>`, `><g></g>`},
	"foreign object":  {`<svg><foreignObject><iframe src="x"/><g/></foreignObject></svg>`, `>`},
	"link":            {`<svg><a href="javascript:alert(1)"><g/></a></svg>`, `><g></g>`},
	"animation":       {`<svg><g><set attributeName="onclick" to="x"/></g></svg>`, `><g></g>`},
	"outside image":   {`<svg><image href="https://example.com/a.png"/></svg>`, `><image></image>`},
	"nested document": {`<svg><use href="data:image/svg+xml;base64,AA"/></svg>`, `><use></use>`},
	"xlink":           {`<svg xmlns:xlink="http://www.w3.org/1999/xlink"><use xlink:href="#a" href="#b"/></svg>`, `><use href="#a"></use>`},
	"style":           {`<svg><style><![CDATA[g>a{fill:red}]]></style></svg>`, `><style>g&gt;a{fill:red}</style>`},
	"split import":    {`<svg><style>@im<!-- -->port "https://example.com/a";</style></svg>`, `><style></style>`},
	"escaped url":     {`<svg><g style="fill:u\72l(https://example.com)"/></svg>`, `><g></g>`},
	"entity":          {`<!DOCTYPE svg [<!ENTITY s "fill:red">]><svg><g style="&s;"/></svg>`, `><g style="fill:red"></g>`},
	"latin-1":         {"<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?><svg><title>\xe9</title></svg>", `><title>é</title>`},
	"byte order mark": {"\uFEFF<svg>\r\n</svg>", `>&#xA;`},
}

func TestSanitizeSVG(t *testing.T) {
	for name, c := range svgCases {
		got, mediaType, err := Sanitize([]byte(c.in))
		want := `<svg xmlns="http://www.w3.org/2000/svg"` + c.want + `</svg>`
		if err != nil || mediaType != SVG || string(got) != want {
			t.Errorf("%s: got %s, %q, %v; want %s", name, got, mediaType, err, want)
		}
	}
}

func TestSanitizeOthers(t *testing.T) {
	png := []byte("\x89PNG\r\n\x1a\n....")
	if got, mediaType, err := Sanitize(png); err != nil || mediaType != "image/png" || !bytes.Equal(got, png) {
		t.Errorf("a PNG gave %q, %q, %v", got, mediaType, err)
	}
	for _, bad := range []string{"", "<html><script>alert(1)</script></html>", "<svg><g"} {
		if got, _, err := Sanitize([]byte(bad)); err == nil {
			t.Errorf("%q gave %q", bad, got)
		}
	}
}

func FuzzSanitize(f *testing.F) {
	for _, c := range svgCases {
		f.Add([]byte(c.in))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		safe, mediaType, err := Sanitize(data)
		if err != nil || mediaType != SVG {
			return
		}
		for decoder := xml.NewDecoder(bytes.NewReader(safe)); ; {
			token, err := decoder.Token()
			if errors.Is(err, io.EOF) {
				return
			} else if err != nil {
				t.Fatalf("%s is not well formed: %v", safe, err)
			}
			if e, ok := token.(xml.StartElement); ok {
				handler := slices.ContainsFunc(e.Attr, func(a xml.Attr) bool { return strings.HasPrefix(strings.ToLower(a.Name.Local), "on") })
				if handler || !slices.Contains(drawingElements, e.Name.Local) {
					t.Fatalf("%s keeps %v", safe, e)
				}
			}
		}
	})
}
