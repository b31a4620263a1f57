package fetch

import (
	"archive/tar"
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

const (
	whiteoutPrefix = ".wh."
	opaqueMarker   = ".wh..wh..opq"
	maxZstdWindow  = 128 << 20
)

// An ImageVisitor is given one regular file of an image. name has no leading slash.
type ImageVisitor func(name string, size int64, content io.Reader) error

// Walk visits the files that a container of the image would see, once each. It
// fails once the layers take more than packed bytes, or unpack to more than unpacked.
func (r *Registry) Walk(ctx context.Context, a *Artifact, packed, unpacked int64, visit ImageVisitor) error {
	left := packed
	for _, layer := range a.Layers {
		if left -= max(layer.Size, 0); left < 0 {
			return TooLarge(OCIScheme+a.Ref.Name(), packed)
		}
	}
	w := imageWalk{visit: visit, hidden: map[string]bool{}, stream: io.LimitedReader{N: unpacked + 1}}
	for _, layer := range slices.Backward(a.Layers) {
		err := r.walkLayer(ctx, a, layer, &w)
		if w.stream.N == 0 {
			return TooLarge(OCIScheme+a.Ref.Name(), unpacked)
		} else if err != nil {
			return explainRegistry(err, a.Ref.Name())
		}
	}
	return nil
}

func (r *Registry) walkLayer(ctx context.Context, a *Artifact, layer v1.Descriptor, w *imageWalk) error {
	body, err := r.open(ctx, a, layer, layer.Size)
	if err != nil {
		return err
	}
	defer body.Close()
	plain, err := decompress(bufio.NewReader(body))
	if err != nil {
		return err
	}
	defer plain.Close()
	w.stream.R = plain
	if err := w.readLayer(); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, &w.stream) // the digest is checked at the end
	return err
}

// decompress goes by content, since media types are often wrong.
func decompress(layer *bufio.Reader) (io.ReadCloser, error) {
	magic, _ := layer.Peek(4) // an error comes again with the first read
	switch {
	case bytes.HasPrefix(magic, []byte{0x1f, 0x8b}):
		return gzip.NewReader(layer)
	case bytes.Equal(magic, []byte{0x28, 0xb5, 0x2f, 0xfd}):
		decoder, err := zstd.NewReader(layer, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	return io.NopCloser(layer), nil
}

// An imageWalk goes from the top layer down.
type imageWalk struct {
	visit  ImageVisitor
	stream io.LimitedReader
	// hidden holds the paths that the layers above replace or delete, with all below them.
	hidden map[string]bool
}

func (w *imageWalk) readLayer() error {
	hides := map[string]bool{}
	defer maps.Copy(w.hidden, hides)
	for entries := tar.NewReader(&w.stream); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		name := path.Clean("/" + header.Name)
		dir, base := path.Split(name)
		switch {
		case header.Typeflag == tar.TypeDir, hides[name], w.isHidden(name):
		case base == opaqueMarker:
			hides[path.Clean(dir)] = true
		case strings.HasPrefix(base, whiteoutPrefix):
			hides[dir+base[len(whiteoutPrefix):]] = true
		default:
			hides[name] = true
			if header.Typeflag == tar.TypeReg {
				if err := w.visit(name[1:], header.Size, entries); err != nil {
					return err
				}
			}
		}
	}
}

func (w *imageWalk) isHidden(name string) bool {
	for ; name != "/"; name = path.Dir(name) {
		if w.hidden[name] {
			return true
		}
	}
	return w.hidden["/"]
}
