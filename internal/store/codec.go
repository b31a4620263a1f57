package store

import (
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"

	"example.com/hubd/internal/model"
)

// Neither constructor can fail with these options.
var (
	compressor, _   = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20))
	decompressor, _ = zstd.NewReader(nil)
)

// The encoder makes room for the whole input, which is ten times what a waiting file needs.
var scratch = sync.Pool{New: func() any { return new([]byte) }}

func compress(data []byte) []byte {
	room := scratch.Get().(*[]byte) // the pool holds nothing else
	defer scratch.Put(room)
	*room = compressor.EncodeAll(data, (*room)[:0])
	return append([]byte{}, *room...)
}

// pack returns value as the compressed JSON of a content column.
func pack(value any) ([]byte, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return compress(data), nil
}

// packed scans a content column into the value that it points at.
type packed struct{ into any }

// ScanBytes implements pgtype.BytesScanner.
func (p packed) ScanBytes(content []byte) error {
	data, err := decompressor.DecodeAll(content, nil)
	if err == nil {
		// Faster than the standard decoder. Raw JSON in the content is a publisher's.
		err = jsonv2.Unmarshal(data, p.into, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	}
	if err != nil {
		return fmt.Errorf("stored content is damaged: %w", err)
	}
	model.FillLists(p.into)
	return nil
}

// problemsOrNull keeps a column NULL unless there is something to report.
func problemsOrNull(problems []model.Problem) *string {
	if len(problems) == 0 {
		return nil
	}
	return new(jsonText(problems))
}

// jsonText is for the plain values whose encoding cannot fail.
func jsonText(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}

// A jsonString scans a json column that holds a string.
type jsonString string

// ScanBytes implements pgtype.BytesScanner.
func (s *jsonString) ScanBytes(data []byte) error { return json.Unmarshal(data, (*string)(s)) }
