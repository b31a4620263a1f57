package registry

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/opencontainers/go-digest"
	"github.com/opencontainers/image-spec/specs-go"
	oci "github.com/opencontainers/image-spec/specs-go/v1"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store"
)

const tarBlock = 512

// A layer is a tar archive, as pieces that refer to stored files instead of copying them.
type layer struct {
	pieces  []store.Piece
	pending bytes.Buffer // what comes before the next stored file
	err     error
}

// header writes one with no owner and no time, so that equal files make equal layers.
func (l *layer) header(h tar.Header) {
	h.ModTime = time.Unix(0, 0)
	l.err = errors.Join(l.err, tar.NewWriter(&l.pending).WriteHeader(&h))
}

func (l *layer) addFolder(path string) {
	l.header(tar.Header{Typeflag: tar.TypeDir, Name: path + "/", Mode: 0o755})
}

// addFile copies content only if it is not stored.
func (l *layer) addFile(path string, content []byte, stored model.Digest) {
	l.header(tar.Header{Typeflag: tar.TypeReg, Name: path, Mode: 0o644, Size: int64(len(content))})
	if stored == "" {
		l.pending.Write(content)
	} else {
		l.pieces = append(l.pieces, store.Piece{Data: bytes.Clone(l.pending.Bytes()), File: stored})
		l.pending.Reset()
	}
	l.pending.Write(make([]byte, -len(content)&(tarBlock-1)))
}

func (l *layer) end() {
	l.pending.Write(make([]byte, 2*tarBlock))
	l.pieces = append(l.pieces, store.Piece{Data: l.pending.Bytes()})
}

// gzipped returns data as one gzip member. Members in a row make one gzip file,
// so a package's share of a catalog is compressed only once.
func gzipped(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(data) // a buffer cannot fail
	_ = w.Close()
	return out.Bytes()
}

func join(pieces []store.Piece, files map[model.Digest][]byte) io.Reader {
	var readers []io.Reader
	for _, piece := range pieces {
		readers = append(readers, bytes.NewReader(piece.Data), bytes.NewReader(files[piece.File]))
	}
	return io.MultiReader(readers...)
}

// filesOf reads the stored files that a layer refers to.
func (r *Registry) filesOf(ctx context.Context, pieces []store.Piece) (map[model.Digest][]byte, error) {
	var digests []model.Digest
	for _, piece := range pieces {
		if piece.File != "" {
			digests = append(digests, piece.File)
		}
	}
	return r.store.Contents(ctx, digests)
}

func describe(mediaType string, content io.Reader) (oci.Descriptor, error) {
	hash := sha256.New()
	size, err := io.Copy(hash, content)
	return oci.Descriptor{MediaType: mediaType, Digest: digest.NewDigest(digest.SHA256, hash), Size: size}, err
}

// newImage returns the image with one layer of a media type.
func newImage(mediaType string, pieces []store.Piece, files map[model.Digest][]byte, labels map[string]string) (*store.Image, error) {
	layer, err := describe(mediaType, join(pieces, files))
	if err != nil {
		return nil, err
	}
	unpacked := layer
	if mediaType == oci.MediaTypeImageLayerGzip {
		archive, err := gzip.NewReader(join(pieces, files))
		if err != nil {
			return nil, err
		}
		if unpacked, err = describe(oci.MediaTypeImageLayer, archive); err != nil {
			return nil, err
		}
	}
	config, err := json.Marshal(oci.Image{
		// Nothing in the image runs, but the format demands a platform.
		Platform: oci.Platform{OS: "linux", Architecture: "amd64"},
		Config:   oci.ImageConfig{Labels: labels},
		RootFS:   oci.RootFS{Type: "layers", DiffIDs: []digest.Digest{unpacked.Digest}},
	})
	if err != nil {
		return nil, err
	}
	manifest, err := json.Marshal(oci.Manifest{
		Versioned: specs.Versioned{SchemaVersion: 2},
		MediaType: oci.MediaTypeImageManifest,
		Config:    oci.Descriptor{MediaType: oci.MediaTypeImageConfig, Digest: digest.FromBytes(config), Size: int64(len(config))},
		Layers:    []oci.Descriptor{layer},
	})
	return &store.Image{
		Digest:  model.DigestOf(manifest),
		Content: store.ImageContent{Manifest: manifest, Config: config, Layer: pieces, LayerDigest: model.Digest(layer.Digest)},
	}, err
}
