package pgserver

import (
	"strings"

	"github.com/rs/zerolog"
)

const tailLines = 8

// output logs what a program prints, and keeps the last lines to explain a failure.
type output struct {
	log  zerolog.Logger
	last []string
}

// Write relies on Postgres writing each message in one piece.
func (o *output) Write(p []byte) (int, error) {
	for line := range strings.Lines(string(p)) {
		if line = strings.TrimSpace(line); line != "" {
			o.log.Debug().Str("from", "postgres").Msg(line)
			o.last = append(o.last[max(0, len(o.last)-tailLines+1):], line)
		}
	}
	return len(p), nil
}

func (o *output) tail() string { return strings.Join(o.last, "\n") }
