package server

import (
	"bytes"
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/gzhttp"
	"github.com/klauspost/compress/gzip"
)

// An answer is a whole response. It is written through [http.ResponseWriter].
type answer struct {
	status int
	header http.Header
	body   []byte
	etag   string
	route  string
}

func (a *answer) Header() http.Header    { return a.header }
func (a *answer) WriteHeader(status int) { a.status = cmp.Or(a.status, status) }

func (a *answer) Write(p []byte) (int, error) {
	a.body = append(a.body, p...)
	return len(p), nil
}

func (a *answer) reusable() bool {
	return a.status == http.StatusOK && a.header.Get("Cache-Control") != "no-store" && a.header.Get("Set-Cookie") == ""
}

// record returns next's answer to r, with an ETag that is the same on every replica.
func record(next http.Handler, r *http.Request, mayGzip bool) *answer {
	a := &answer{header: http.Header{}}
	next.ServeHTTP(a, r)
	a.status = cmp.Or(a.status, http.StatusOK)
	if a.status == http.StatusOK {
		if a.header.Get("ETag") == "" {
			a.header.Set("ETag", `W/"`+strconv.FormatUint(xxhash.Sum64(a.body), 36)+`"`)
		}
		a.etag = strings.TrimPrefix(a.header.Get("ETag"), "W/")
	}
	if a.header.Get("Cache-Control") == "" {
		a.header.Set("Cache-Control", "no-cache")
	}
	if len(a.body) >= gzhttp.DefaultMinSize && compressible(a.header) {
		a.header.Add("Vary", "Accept-Encoding")
		if mayGzip {
			a.body = gzipped(a.body)
			a.header.Set("Content-Encoding", "gzip")
		}
	}
	a.header.Set("Content-Length", strconv.Itoa(len(a.body)))
	return a
}

func compressible(header http.Header) bool {
	mediaType, _, _ := strings.Cut(header.Get("Content-Type"), ";")
	return header.Get("Content-Encoding") == "" && (strings.HasPrefix(mediaType, "text/") ||
		strings.HasSuffix(mediaType, "json") || strings.HasSuffix(mediaType, "jsonl") ||
		strings.HasSuffix(mediaType, "xml") || strings.HasSuffix(mediaType, "yaml"))
}

func acceptsGzip(acceptEncoding string) bool {
	for coding := range strings.SplitSeq(acceptEncoding, ",") {
		if name, weight, weighted := strings.Cut(coding, ";"); strings.TrimSpace(name) == "gzip" {
			return !weighted || strings.Trim(weight, " q=0.") != ""
		}
	}
	return false
}

var gzipWriters = sync.Pool{New: func() any {
	w, _ := gzip.NewWriterLevel(nil, 2) // the level is valid
	return w
}}

func gzipped(body []byte) []byte {
	out := bytes.NewBuffer(make([]byte, 0, len(body)/4))
	w, _ := gzipWriters.Get().(*gzip.Writer)
	defer gzipWriters.Put(w)
	w.Reset(out)
	_, _ = w.Write(body) // a buffer cannot fail
	_ = w.Close()
	return out.Bytes()
}
