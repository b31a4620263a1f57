package store

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"
)

// A backup is a zstd stream of MIME parts: a manifest in JSON, and then each
// table's rows in COPY's text format, which every version of Postgres reads.
// Both layers can go through a pipe, and both notice a missing end.

// archiveFormat starts the boundary between the parts. The rest of it is random, so
// that no row can pass for it.
const archiveFormat = "hubd-backup-1-"

// A Manifest says what a backup holds.
type Manifest struct {
	Taken     time.Time     `json:"taken"`
	Schema    schemaVersion `json:"schema"`
	Tables    []table       `json:"tables"`
	Sequences []sequence    `json:"sequences"`
}

type table struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
}

type sequence struct {
	Name string `json:"name"`
	Last int64  `json:"last"`
}

// writeArchive has rows write the part of each of the manifest's tables.
func writeArchive(w io.Writer, manifest *Manifest, rows func(table, io.Writer) error) (err error) {
	// Most of the bytes are compressed already, and only spelled in hex.
	packed, err := zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, packed.Close()) }()
	parts := multipart.NewWriter(packed)
	if err := parts.SetBoundary(archiveFormat + rand.Text()); err != nil {
		return err
	}
	part, err := parts.CreateFormField("manifest")
	if err != nil {
		return err
	}
	if err := json.NewEncoder(part).Encode(manifest); err != nil {
		return err
	}
	for _, t := range manifest.Tables {
		if part, err = parts.CreateFormField(t.Name); err != nil {
			return err
		}
		if err := rows(t, part); err != nil {
			return err
		}
	}
	return parts.Close()
}

// An Archive is a backup that is being read.
type Archive struct {
	Manifest

	unpacked *zstd.Decoder
	parts    *multipart.Reader
}

// OpenArchive reads the start of a backup.
func OpenArchive(r io.Reader) (*Archive, error) {
	const maxWindow, maxBoundary, maxManifest = 128 << 20, 80, 1 << 20
	unpacked, err := zstd.NewReader(r, zstd.WithDecoderMaxWindow(maxWindow))
	if err != nil {
		return nil, err
	}
	a := &Archive{unpacked: unpacked}
	buffered := bufio.NewReader(unpacked)
	head, err := buffered.Peek(maxBoundary)
	first, _, _ := strings.Cut(string(head), "\r")
	if !strings.HasPrefix(first, "--"+archiveFormat) {
		a.Close()
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, damaged(err)
		}
		return nil, errors.New("this is not a file from hubd backup")
	}
	a.parts = multipart.NewReader(buffered, first[len("--"):])
	part, err := a.parts.NextRawPart()
	if err == nil {
		err = json.NewDecoder(io.LimitReader(part, maxManifest)).Decode(&a.Manifest)
	}
	if err != nil {
		a.Close()
		return nil, damaged(err)
	}
	return a, nil
}

// Close frees what reading took.
func (a *Archive) Close() { a.unpacked.Close() }

// read gives rows the part of each table. Only once it has returned nil is what
// they held known to be whole and unchanged.
func (a *Archive) read(rows func(table, io.Reader) error) error {
	var failure error
	for _, t := range a.Tables {
		part, err := a.parts.NextRawPart()
		if err != nil {
			return damaged(err)
		}
		if failure == nil {
			lent := &loan{Reader: part}
			failure = rows(t, lent)
			lent.end()
		}
	}
	// Read on even after a failure: if the checksum is wrong, that is its cause.
	if _, err := a.parts.NextRawPart(); err != io.EOF { // a wrapped EOF is a missing end
		return damaged(err)
	}
	if _, err := io.Copy(io.Discard, a.unpacked); err != nil {
		return damaged(err)
	}
	return failure
}

// A loan is a reader that can be taken back. The driver reads in a goroutine of
// its own, which outlives a copy that is interrupted.
type loan struct {
	io.Reader
	mu sync.Mutex
}

func (l *loan) Read(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.Reader == nil {
		return 0, io.ErrClosedPipe
	}
	return l.Reader.Read(p)
}

func (l *loan) end() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.Reader = nil
}

func damaged(cause error) error { return fmt.Errorf("the backup is cut short or damaged (%w)", cause) }
