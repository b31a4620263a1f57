package registry

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math"

	"github.com/klauspost/compress/gzip"
)

// gzipped returns data as one gzip member. Members in a row make one gzip file,
// so a package's share of a catalog is compressed only once.
func gzipped(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(data) // a buffer cannot fail
	_ = w.Close()
	return out.Bytes()
}

// frame writes content as gzip without compressing it, since some clients take
// no other layer. A library would not do: its output may change with its version,
// and these bytes have digests that must not.
func frame(w io.Writer, content io.Reader) error {
	const header, blockHeader = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff", 5
	if _, err := io.WriteString(w, header); err != nil {
		return err
	}
	var checksum, size uint32
	block := make([]byte, blockHeader+math.MaxUint16)
	for block[0] == 0 {
		n, err := io.ReadFull(content, block[blockHeader:])
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			block[0] = 1 // the last one
		} else if err != nil {
			return err
		}
		binary.LittleEndian.PutUint16(block[1:], uint16(n))
		binary.LittleEndian.PutUint16(block[3:], ^uint16(n))
		checksum, size = crc32.Update(checksum, crc32.IEEETable, block[blockHeader:][:n]), size+uint32(n)
		if _, err := w.Write(block[:blockHeader+n]); err != nil {
			return err
		}
	}
	return binary.Write(w, binary.LittleEndian, [2]uint32{checksum, size})
}
