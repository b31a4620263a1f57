package access

import (
	"net/http"
	"strings"
)

// A privateWriter keeps a reply out of shared caches and other sites' reach,
// whatever its handler asked for.
type privateWriter struct {
	http.ResponseWriter
	started bool
}

func (w *privateWriter) WriteHeader(status int) {
	w.started = true
	header := w.Header()
	for name := range header {
		if strings.HasPrefix(name, "Access-Control-") {
			delete(header, name)
		}
	}
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Cache-Control", privately(header.Get("Cache-Control")))
	w.ResponseWriter.WriteHeader(status)
}

func (w *privateWriter) Write(p []byte) (int, error) {
	if !w.started {
		w.WriteHeader(http.StatusOK)
	}
	return w.ResponseWriter.Write(p)
}

func (w *privateWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// privately leaves what Cache-Control says to the reader's own browser.
func privately(cacheControl string) string {
	kept := []string{"private"}
	for directive := range strings.SplitSeq(cacheControl, ",") {
		directive = strings.TrimSpace(directive)
		switch name, _, _ := strings.Cut(directive, "="); name {
		case "no-store", "no-cache", "max-age", "immutable":
			kept = append(kept, directive)
		}
	}
	return strings.Join(kept, ", ")
}
