package store

import (
	"encoding/json"
	"fmt"

	"github.com/klauspost/compress/zstd"

	"example.com/hubd/internal/model"
)

// Neither constructor can fail with these options.
var (
	compressor, _   = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20))
	decompressor, _ = zstd.NewReader(nil)
)

func compress(data []byte) []byte { return compressor.EncodeAll(data, []byte{}) }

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
		err = json.Unmarshal(data, p.into)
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
