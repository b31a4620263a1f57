// Package channel reads the releases that a hubd.yaml lists, from an HTTP
// address or from a tree of files.
package channel

import (
	"context"
	"encoding/json"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/format/channel"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/bundle"
	"example.com/hubd/internal/source/helmrepo"
	"example.com/hubd/internal/source/tree"
)

// lookups is how many releases are looked up at once.
const lookups = 4

// List is the [source.Reader] of channel files.
func List(ctx context.Context, env *source.Env, cursor string) (*source.Listing, error) {
	r := NewReader(env, bundle.NewReader(env))
	open := r.openURL
	if env.Source.Local() {
		open = r.openLocal
	}
	home, data, err := open(ctx)
	if err != nil {
		return nil, err
	}
	file, problems := channel.Parse(home.file, data)
	if file == nil {
		return nil, problems[0]
	}
	listing := r.list(ctx, home, file, problems, nil)
	listing.Cursor = source.Stamp(string(model.DigestOf(data)), listing.Stamp())
	if listing.Cursor == cursor {
		return &source.Listing{Unchanged: true, Cursor: cursor}, nil
	}
	return listing, nil
}

// A Reader reads the channel files of one sync.
type Reader struct {
	env       *source.Env
	bundles   *bundle.Reader
	charts    *helmrepo.Finder
	catalogs  source.Memo[string, *source.Listing]
	documents *documents
	remote    atomic.Bool
}

// NewReader returns a reader that leaves bundles to the given one.
func NewReader(env *source.Env, bundles *bundle.Reader) *Reader {
	return &Reader{env: env, bundles: bundles, charts: helmrepo.NewFinder(env), documents: newDocuments(env)}
}

// Remote reports whether a file has named an artifact outside its tree, which
// can change while the tree does not.
func (r *Reader) Remote() bool { return r.remote.Load() }

// InTree lists the releases of a channel file in t. tags is nil outside a repository.
func (r *Reader) InTree(ctx context.Context, t *tree.Tree, f tree.File, tags *tree.Tags) *source.Listing {
	data, err := t.Read(f)
	if err != nil {
		return source.Unlisted(model.AsProblem(err, model.CodeUnreachable, f.Path))
	}
	file, problems := channel.Parse(f.Path, data)
	if file == nil {
		return source.Unlisted(problems...)
	}
	return r.list(ctx, place{file: f.Path, tree: t}, file, problems, tags)
}

// openURL takes the source's address as the file's, or as its folder's.
func (r *Reader) openURL(ctx context.Context) (place, []byte, error) {
	base, err := url.Parse(r.env.Source.URL)
	if err != nil {
		return place{}, nil, model.Problemf(model.CodeInvalidSource, "", "the address is malformed")
	}
	if r.env.Source.Path != "" {
		base = base.JoinPath(r.env.Source.Path)
	}
	get := func(u *url.URL) (place, []byte, error) {
		data, err := r.documents.get(ctx, u.String())
		return place{file: fetch.Redact(u.String()), base: u}, data, err
	}
	if tree.IsDocument(base.Path) {
		return get(base)
	}
	home, data, err := get(base.JoinPath(channel.FileName))
	if err != nil && model.AsProblem(err, "", "").Code == model.CodeNotFound && !strings.HasSuffix(base.Path, "/") {
		return get(base)
	}
	return home, data, err
}

func (r *Reader) openLocal(ctx context.Context) (place, []byte, error) {
	dir, err := tree.LocalPath(r.env.Source)
	if err != nil {
		return place{}, nil, err
	}
	name := path.Join(r.env.Source.Path, channel.FileName)
	if tree.IsDocument(dir) {
		dir, name = filepath.Split(dir)
	}
	t, err := tree.FromDir(dir, r.env.Limits.File)
	if err != nil {
		return place{}, nil, err
	}
	home := place{file: name, tree: t}
	data, err := r.content(ctx, home, path.Base(name))
	return home, data, err
}

func (r *Reader) list(ctx context.Context, home place, file *channel.File, problems []model.Problem, tags *tree.Tags) *source.Listing {
	listing := &source.Listing{Problems: problems, Partial: slices.ContainsFunc(problems, func(p model.Problem) bool { return !p.Warning })}
	op := &operator{Reader: r, File: file, home: home}
	offers, err := op.offers(ctx, tags)
	if err == nil {
		err = tags.Expect(ctx, op.named(offers))
	}
	if err != nil {
		listing.Add(source.Unlisted(model.AsProblem(err, model.CodeInvalidSource, home.file)))
		return listing
	}
	if len(offers) == 0 && len(problems) == 0 {
		listing.Problems = append(listing.Problems, op.nothingOffered(tags != nil))
	}

	listing.Items = make([]source.Item, len(offers))
	stamp := op.stamp()
	var group errgroup.Group
	group.SetLimit(lookups)
	for i, o := range offers {
		group.Go(func() error {
			listing.Items[i] = op.item(ctx, o, stamp)
			return nil
		})
		declared := model.Declaration{Method: o.method, Name: file.Name, DefaultChannel: file.DefaultChannel, Operator: file.Name}
		if op.inPublishedCatalog(o) {
			declared.DefaultChannel = ""
		}
		if !slices.ContainsFunc(listing.Declarations, func(d model.Declaration) bool { return d.Method == o.method }) {
			listing.Declarations = append(listing.Declarations, declared)
		}
	}
	_ = group.Wait() // a look-up that fails makes an item that fails
	return listing
}

// An operator is one channel file, with the place that it was read from.
type operator struct {
	*Reader
	*channel.File
	home place
}

// named returns the files in the tree that the channel file points at.
func (op *operator) named(offers []offer) []tree.File {
	files := slices.Concat(op.home.files(op.Icon), op.home.files(op.Readme))
	for _, o := range offers {
		files = append(append(files, o.place.files(o.local())...), op.crdFiles(o)...)
	}
	return files
}

// item returns the artifact's item, as the channel file describes it.
func (op *operator) item(ctx context.Context, o offer, fileStamp string) source.Item {
	artifact, err := op.artifact(ctx, o)
	if err != nil {
		artifact.Stamp = "unreachable"
		artifact.Read = func(context.Context) (source.Result, error) { return source.Result{}, err }
	}
	item := source.Item{
		Key:     o.key(op.home.file),
		Stamp:   source.Stamp(fileStamp, artifact.Stamp, asJSON(o.Release), tree.Stamp(op.crdFiles(o))),
		Group:   op.Name + "/" + string(o.method),
		Version: o.Version,
		Read: func(ctx context.Context) (source.Result, error) {
			result, err := artifact.Read(ctx)
			if err != nil {
				return result, op.blame(o, err)
			}
			if result.Release != nil {
				op.describe(o, result.Release)
				result.Problems = append(result.Problems, op.addFiles(ctx, o, result.Release)...)
			}
			return result, nil
		},
	}
	if artifact.Preview != nil {
		item.Preview = func() source.Result {
			result := artifact.Preview()
			op.describe(o, result.Release)
			return result
		}
	}
	if o.tag != "" {
		return tree.AtTag(o.tag, item)
	}
	return item
}

// blame points a problem that has no place of its own at the release's entry.
func (op *operator) blame(o offer, err error) model.Problem {
	p := model.AsProblem(err, model.CodeInvalidField, "")
	if p.Path == "" {
		p.Path, p.Line = op.home.file, o.Line
	}
	return p
}

// stamp covers what the file says of all its releases.
func (op *operator) stamp() string {
	common := *op.File
	common.Releases = nil
	return source.Stamp(asJSON(common), op.home.id(op.Icon), op.home.id(op.Readme))
}

// crdFiles returns the definitions that lie in o's tree.
func (op *operator) crdFiles(o offer) (files []tree.File) {
	for _, crd := range op.CRDs {
		files = append(files, o.place.files(o.expand(crd.URL))...)
	}
	return files
}

func asJSON(v any) string {
	data, _ := json.Marshal(v) // it was decoded from what JSON can hold
	return string(data)
}
