package registry

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"hash"
	"io"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/opencontainers/go-digest"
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

// writeLayer writes a layer's blob, which is always gzip.
func writeLayer(w io.Writer, content store.ImageContent, files map[model.Digest][]byte) error {
	if content.Plain {
		return frame(w, join(content.Layer, files))
	}
	_, err := io.Copy(w, join(content.Layer, files))
	return err
}

// unpackLayer returns a layer's tar archive.
func unpackLayer(content store.ImageContent, files map[model.Digest][]byte) (io.Reader, error) {
	if content.Plain {
		return join(content.Layer, files), nil
	}
	return gzip.NewReader(join(content.Layer, files))
}

// A meter measures what is written to it.
type meter struct {
	hash.Hash
	size int64
}

func (m *meter) Write(p []byte) (int, error) {
	m.size += int64(len(p))
	return m.Hash.Write(p)
}

// newImage returns the image with content's layer.
func newImage(content store.ImageContent, files map[model.Digest][]byte, labels map[string]string) (*store.Image, error) {
	archive, err := unpackLayer(content, files)
	if err != nil {
		return nil, err
	}
	unpacked, err := digest.FromReader(archive)
	if err != nil {
		return nil, err
	}
	blob := meter{Hash: sha256.New()}
	if err := writeLayer(&blob, content, files); err != nil {
		return nil, err
	}
	layer := oci.Descriptor{MediaType: oci.MediaTypeImageLayerGzip, Digest: digest.NewDigest(digest.SHA256, blob.Hash), Size: blob.size}
	config, err := json.Marshal(oci.Image{
		// Nothing in the image runs, but the format demands a platform.
		OS: "linux", Architecture: "amd64",
		Config: oci.ImageConfig{Labels: labels},
		RootFS: oci.RootFS{Type: "layers", DiffIDs: []digest.Digest{unpacked}},
	})
	if err != nil {
		return nil, err
	}
	manifest, err := json.Marshal(oci.Manifest{
		SchemaVersion: 2,
		MediaType:     oci.MediaTypeImageManifest,
		Config:        oci.Descriptor{MediaType: oci.MediaTypeImageConfig, Digest: digest.FromBytes(config), Size: int64(len(config))},
		Layers:        []oci.Descriptor{layer},
	})
	content.Manifest, content.Config, content.LayerDigest = manifest, config, model.Digest(layer.Digest)
	return &store.Image{Digest: model.DigestOf(manifest), Content: content}, err
}
