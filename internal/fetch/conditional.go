package fetch

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"
	"strings"
	"time"
)

// A Document is content that is polled.
type Document struct {
	// Unchanged is true when the cursor still holds; Data is then nil.
	Unchanged bool
	Data      []byte
	// Cursor is for the next Poll.
	Cursor string
}

// Poll gets address unless it is as it was at cursor: by the server's word, or,
// where that has no validators, by content. Any error is a [model.Problem].
func (c *Client) Poll(ctx context.Context, address, cursor string, limit int64) (Document, error) {
	return c.poll(ctx, address, cursor, limit, io.ReadAll)
}

// PollInto is Poll for content too large to hold: it goes to w, not to Data.
func (c *Client) PollInto(ctx context.Context, w io.Writer, address, cursor string, limit int64) (Document, error) {
	return c.poll(ctx, address, cursor, limit, func(body io.Reader) ([]byte, error) {
		_, err := io.Copy(w, body)
		return nil, err
	})
}

func (c *Client) poll(ctx context.Context, address, cursor string, limit int64, read func(io.Reader) ([]byte, error)) (Document, error) {
	digest, validators, _ := strings.Cut(cursor, "\n")
	etag, modified, _ := strings.Cut(validators, "\n")
	header := http.Header{}
	if etag != "" {
		header.Set("If-None-Match", etag)
	} else if modified != "" {
		header.Set("If-Modified-Since", modified)
	}
	resp, err := c.Get(ctx, address, header, limit)
	if err != nil {
		return Document{}, err
	}
	defer resp.Body.Close()
	if resp.StatusCode == http.StatusNotModified {
		if len(header) == 0 {
			return Document{}, ExplainStatus(resp.StatusCode, address)
		}
		return Document{Unchanged: true, Cursor: cursor}, nil
	}
	sum := sha256.New()
	data, err := read(io.TeeReader(resp.Body, sum))
	if err != nil {
		return Document{}, err
	}
	now := hex.EncodeToString(sum.Sum(nil))
	next := now + "\n" + resp.Header.Get("ETag") + "\n" + settledDate(resp.Header)
	if now == digest {
		return Document{Unchanged: true, Cursor: next}, nil
	}
	return Document{Data: data, Cursor: next}, nil
}

// settledDate returns Last-Modified unless the content could still change
// within that same second, unnoticed.
func settledDate(header http.Header) string {
	modified, errModified := http.ParseTime(header.Get("Last-Modified"))
	served, errServed := http.ParseTime(header.Get("Date"))
	if errModified != nil || errServed != nil || served.Sub(modified) < 2*time.Second {
		return ""
	}
	return header.Get("Last-Modified")
}
