// Package olmcatalog reads a file-based catalog from a folder, a URL or an
// image. It lists each bundle from the catalog, then reads the bundle's image.
package olmcatalog

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"os"
	"path"
	"strings"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/format/catalog"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/spool"
	"example.com/hubd/internal/source/tree"
)

// headSize is how much of a file shows whether it is part of a catalog.
const headSize = 4096

// List is the [source.Reader] of catalogs.
func List(ctx context.Context, env *source.Env, cursor string) (*source.Listing, error) {
	switch address := env.Source.URL; {
	case strings.HasPrefix(address, fetch.OCIScheme):
		return newReader(env).listImage(ctx, address, cursor)
	case model.IsWebURL(address):
		return newReader(env).listURL(ctx, address, cursor)
	}
	return newReader(env).listFolder(cursor)
}

// ListTree lists the catalog in a folder of t.
func ListTree(env *source.Env, t *tree.Tree, dir string) *source.Listing {
	r := newReader(env)
	r.addFiles(t.Under(dir), func(f tree.File) (io.ReadCloser, error) {
		data, err := t.Read(f)
		return io.NopCloser(bytes.NewReader(data)), err
	})
	return r.listing()
}

// ListImage lists a catalog image, named with or without oci://.
func ListImage(ctx context.Context, env *source.Env, image string) (*source.Listing, error) {
	return newReader(env).listImage(ctx, image, "")
}

// Holds reports whether a file that starts with head is part of a catalog.
func Holds(head []byte) bool { return catalog.Holds(head) }

func (r *reader) listFolder(cursor string) (*source.Listing, error) {
	root, err := tree.LocalPath(r.env.Source)
	if err != nil {
		return nil, err
	}
	only := path.Clean(r.env.Source.Path)
	if info, err := os.Stat(root); err == nil && info.Mode().IsRegular() {
		root, only = path.Split(root)
	}
	t, err := tree.FromDir(root, r.env.Limits.File)
	if err != nil {
		return nil, err
	}
	files := t.Under(only)
	if file, ok := t.Find(only); ok {
		files = []tree.File{file}
	}
	stamp := tree.Stamp(files)
	if stamp == cursor && len(t.Gaps) == 0 {
		return &source.Listing{Unchanged: true, Cursor: cursor}, nil
	}
	for _, gap := range t.Gaps {
		r.catalog.Lose(gap)
	}
	// One file may hold the whole catalog, so it is streamed, not read through the tree.
	r.addFiles(files, func(f tree.File) (io.ReadCloser, error) {
		file, err := os.OpenInRoot(root, f.Path)
		if err != nil {
			_, err = t.Read(f) // in words that keep the folder's place to themselves
			return io.NopCloser(strings.NewReader("")), err
		}
		return file, nil
	})
	return r.wholeListing(stamp, only)
}

func (r *reader) listURL(ctx context.Context, address, cursor string) (*source.Listing, error) {
	file, err := spool.New(r.env.CacheDir)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	document, err := r.env.Client.PollInto(ctx, file, address, cursor, r.env.Limits.Index)
	if err != nil {
		return nil, err
	}
	if document.Unchanged {
		return &source.Listing{Unchanged: true, Cursor: document.Cursor}, nil
	}
	r.catalog.Add(fetch.Redact(address), file.Section(0, r.env.Limits.Index))
	return r.wholeListing(document.Cursor, fetch.Redact(address))
}

type opener func(tree.File) (io.ReadCloser, error)

func (r *reader) addFiles(files []tree.File, open opener) {
	rules := map[string][]byte{}
	for _, f := range files {
		if path.Base(f.Path) == catalog.IgnoreFile {
			r.withFile(f, open, func(content io.Reader) (err error) {
				rules[f.Path], err = io.ReadAll(content)
				return err
			})
		}
	}
	ignored := catalog.Ignored(rules)
	for _, f := range files {
		if ignored(f.Path) {
			continue
		}
		r.withFile(f, open, func(content io.Reader) error {
			// OLM reads a file of any name, but a README is no reason to distrust the rest.
			buffered := bufio.NewReaderSize(content, headSize)
			if head, _ := buffered.Peek(headSize); tree.IsDocument(f.Path) || Holds(head) {
				r.catalog.Add(f.Path, buffered)
			}
			return nil
		})
	}
}

// withFile has use read f, as far as the limit for the whole catalog allows.
func (r *reader) withFile(f tree.File, open opener, use func(io.Reader) error) {
	if r.room.N == 0 {
		return
	}
	content, err := open(f)
	if err == nil {
		defer content.Close()
		r.room.R = content
		err = use(&r.room)
	}
	if r.room.N == 0 {
		err = fetch.TooLarge(f.Path, r.env.Limits.Index).WithFix("the limit is for the whole catalog: split it into several sources")
	}
	if err != nil {
		r.catalog.Lose(model.AsProblem(err, model.CodeInvalidCatalog, f.Path))
	}
}

// wholeListing is the listing of a source that is nothing but a catalog.
func (r *reader) wholeListing(cursor, place string) (*source.Listing, error) {
	if r.catalog.Objects == 0 {
		p := model.Problemf(model.CodeInvalidCatalog, place, "it holds no object of a file-based catalog").AsTransient()
		if len(r.catalog.Problems) > 0 {
			p.Message += ": " + model.OneLine(r.catalog.Problems[0].Message, 200)
		}
		return nil, p.WithFix("point the source at what opm render writes")
	}
	listing := r.listing()
	listing.Cursor = cursor
	return listing, nil
}
