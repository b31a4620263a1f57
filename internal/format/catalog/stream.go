package catalog

import (
	"bufio"
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"

	"github.com/dustin/go-humanize"

	"example.com/hubd/internal/model"
)

const (
	byteOrderMark = "\uFEFF"
	bufferSize    = 64 << 10
	// maxFaults ends the search for good objects in a file of something else.
	maxFaults = 100
)

// A document is the text of one object, or what kept it from being read.
type document struct {
	text []byte // valid until the next document
	line int    // where it starts
	err  error
}

// documents cuts a stream of JSON objects or of YAML documents apart. It holds
// one at a time, of at most limit bytes.
func documents(stream io.Reader, limit int64, yield func(document)) {
	in := bufio.NewReaderSize(stream, bufferSize)
	head, _ := in.Peek(bufferSize) // an error comes again with the first read
	if bytes.HasPrefix(head, []byte(byteOrderMark)) {
		_, _ = in.Discard(len(byteOrderMark)) // it is buffered
	}
	if isJSON(head) {
		jsonDocuments(in, limit, yield)
	} else {
		yamlDocuments(in, limit, yield)
	}
}

func isJSON(head []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(head, byteOrderMark+" \t\r\n"), []byte("{"))
}

func tooLarge(limit int64) error {
	return model.Problemf(model.CodeTooLarge, "", "an object is larger than the limit of %s", humanize.IBytes(uint64(limit)))
}

func yamlDocuments(in *bufio.Reader, limit int64, yield func(document)) {
	current, line, atLineStart := document{line: 1}, 1, true
	for {
		piece, err := in.ReadSlice('\n')
		if atLineStart && bytes.HasPrefix(piece, []byte("---")) && (len(piece) == 3 || piece[3] <= ' ') {
			yield(current)
			current = document{text: current.text[:0], line: line}
		}
		if int64(len(current.text)+len(piece)) > limit {
			current.err = tooLarge(limit)
		} else if current.err == nil {
			current.text = append(current.text, piece...)
		}
		if atLineStart = err == nil; atLineStart {
			line++
		} else if !errors.Is(err, bufio.ErrBufferFull) {
			if !errors.Is(err, io.EOF) {
				current.err = err
			}
			yield(current)
			return
		}
	}
}

// jsonDocuments goes on after a broken object, at the next line that starts with a brace.
func jsonDocuments(in *bufio.Reader, limit int64, yield func(document)) {
	lines := 0
	for range maxFaults {
		allowance := &io.LimitedReader{R: in}
		counted := &lineCounter{Reader: allowance, lines: lines}
		decoder := jsontext.NewDecoder(counted, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		var text []byte
		var err error
		for err == nil {
			allowance.N = limit
			if text, err = decoder.ReadValue(); err == nil {
				yield(document{text: text, line: counted.before(decoder.UnreadBuffer()) - bytes.Count(text, []byte("\n")) + 1})
			}
		}
		if allowance.N == 0 {
			err = tooLarge(limit)
		} else if errors.Is(err, io.EOF) {
			return
		}
		lines = counted.before(decoder.UnreadBuffer())
		in = bufio.NewReaderSize(io.MultiReader(bytes.NewReader(decoder.UnreadBuffer()), in), bufferSize)
		start, skipped, more := skipObject(in)
		yield(document{line: lines + start + 1, err: err})
		if lines += skipped; !more {
			return
		}
	}
}

// skipObject reads past some content, up to a line that starts with a brace. It
// returns the number of lines before that content, and in all.
func skipObject(in *bufio.Reader) (start, skipped int, more bool) {
	for inContent, previous := false, byte(0); ; {
		c, err := in.ReadByte()
		switch {
		case err != nil:
			return start, skipped, false
		case c == '{' && previous == '\n' && inContent:
			return start, skipped, in.UnreadByte() == nil
		case c == '\n':
			skipped++
		case c > ' ' && !inContent:
			start, inContent = skipped, true
		}
		previous = c
	}
}

// A lineCounter counts the lines that pass through it.
type lineCounter struct {
	io.Reader
	lines int
}

func (c *lineCounter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p[:min(len(p), 4096)]) // what is read ahead is counted again for each object
	c.lines += bytes.Count(p[:n], []byte("\n"))
	return n, err
}

// before returns the number of lines ahead of what a decoder has buffered.
func (c *lineCounter) before(buffered []byte) int {
	return c.lines - bytes.Count(buffered, []byte("\n"))
}
