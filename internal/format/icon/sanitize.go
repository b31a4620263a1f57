package icon

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"
)

// Sanitize returns an icon that is safe to serve, with its media type. An SVG
// keeps only what draws: no script, no link, and nothing loaded from elsewhere.
func Sanitize(data []byte) (safe []byte, mediaType string, err error) {
	switch mediaType = MediaType(data); mediaType {
	case "":
		return nil, "", errors.New("not an image")
	case SVG:
		safe, err = sanitizeSVG(data)
		return safe, mediaType, err
	}
	return data, mediaType, nil
}

var drawingElements = strings.Fields(`svg g defs symbol use switch title desc style image
	path rect circle ellipse line polyline polygon text tspan textPath
	linearGradient radialGradient stop pattern clipPath mask marker filter
	feBlend feColorMatrix feComponentTransfer feComposite feDropShadow feFlood feFuncA feFuncB feFuncG feFuncR
	feGaussianBlur feMerge feMergeNode feMorphology feOffset`)

var (
	plainName   = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]*$`)
	localTarget = regexp.MustCompile(`^(#|data:image/(png|jpe?g|gif|webp);base64,)`)
	localURL    = regexp.MustCompile(`(?i)url\(\s*["']?#`)
	// A backslash could spell any of the others.
	loadsOutside = regexp.MustCompile(`(?i)url\(|src\(|image\(|image-set\(|@import|\\`)
	// Drawing programs keep styles in entities. Short, flat ones cannot blow up.
	shortEntity = regexp.MustCompile(`<!ENTITY\s+(\w+)\s+"([^"&<]{0,160})"`)
)

func selfContained(css string) bool {
	return !strings.ContainsAny(css, `(@\`) || !loadsOutside.MatchString(localURL.ReplaceAllString(css, ""))
}

// An svgWriter writes anew what it keeps, so nothing unparsed gets through.
type svgWriter struct {
	bytes.Buffer
	open    []string // the elements read; "" for one whose tags are left out
	dropped int      // the depth within an element that goes with all it holds
	style   []byte
}

func sanitizeSVG(data []byte) ([]byte, error) {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.Strict, decoder.CharsetReader, decoder.Entity = false, charset.NewReaderLabel, map[string]string{}
	var w svgWriter
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil, errors.New("the SVG does not end")
		} else if err != nil {
			return nil, fmt.Errorf("read the SVG: %w", err)
		}
		switch token := token.(type) {
		case xml.Directive:
			for _, entity := range shortEntity.FindAllStringSubmatch(string(token), -1) {
				decoder.Entity[entity[1]] = entity[2]
			}
		case xml.StartElement:
			w.start(token)
		case xml.CharData:
			w.text(token)
		case xml.EndElement:
			if w.end(); len(w.open) == 0 {
				return w.Bytes(), nil
			}
		}
	}
}

func (w *svgWriter) within(name string) bool { return len(w.open) > 0 && w.open[len(w.open)-1] == name }

func (w *svgWriter) start(element xml.StartElement) {
	name := element.Name.Local
	switch {
	case w.dropped > 0, w.within("style"), name != "a" && !slices.Contains(drawingElements, name):
		w.dropped++
		return
	case name == "a":
		w.open = append(w.open, "")
		return
	}
	w.WriteString("<" + name)
	if len(w.open) == 0 {
		w.WriteString(` xmlns="http://www.w3.org/2000/svg"`)
	}
	written := map[string]bool{}
	for _, attribute := range element.Attr {
		if key := attribute.Name.Local; !written[key] && harmless(attribute) {
			written[key] = true
			w.WriteString(" " + key + `="`)
			w.escape([]byte(attribute.Value))
			w.WriteByte('"')
		}
	}
	w.WriteByte('>')
	w.open = append(w.open, name)
}

func harmless(attribute xml.Attr) bool {
	name := strings.ToLower(attribute.Name.Local)
	if name == "href" {
		return attribute.Name.Local == name && localTarget.MatchString(attribute.Value)
	}
	return attribute.Name.Space == "" && name != "xmlns" && !strings.HasPrefix(name, "on") &&
		plainName.MatchString(name) && selfContained(attribute.Value)
}

func (w *svgWriter) text(text []byte) {
	switch {
	case w.dropped > 0, len(w.open) == 0:
	case w.within("style"): // judged whole, since a comment may split a word
		w.style = append(w.style, text...)
	default:
		w.escape(text)
	}
}

func (w *svgWriter) end() {
	if w.dropped > 0 {
		w.dropped--
		return
	}
	if w.within("style") && selfContained(string(w.style)) {
		w.escape(w.style)
	}
	if !w.within("") {
		w.WriteString("</" + w.open[len(w.open)-1] + ">")
	}
	w.open, w.style = w.open[:len(w.open)-1], nil
}

func (w *svgWriter) escape(text []byte) {
	_ = xml.EscapeText(w, text) // writing to memory cannot fail
}
