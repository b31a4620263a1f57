package registry

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"strings"
	"testing"
)

func TestFramedContentIsGzip(t *testing.T) {
	for _, size := range []int{0, 1, 65534, 65535, 65536, 2 * 65535, 200000} {
		content := bytes.Repeat([]byte("abcdefg"), size)[:size]
		var framed bytes.Buffer
		if err := frame(&framed, bytes.NewReader(content)); err != nil {
			t.Fatal(err)
		}
		r, err := gzip.NewReader(&framed)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, content) {
			t.Errorf("%d bytes come back as %d: %v", size, len(got), err)
		}
	}
}

// Any other bytes would break each bundle digest that a hub has served.
func TestTheFrameNeverChanges(t *testing.T) {
	var framed bytes.Buffer
	err := frame(&framed, strings.NewReader(strings.Repeat("a", 65536)))
	got := fmt.Sprintf("%x %x", framed.Bytes()[:15], framed.Bytes()[15+65535:framed.Len()-8])
	if want := "1f8b08000000000000ff00ffff0000 010100feff61"; err != nil || got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
