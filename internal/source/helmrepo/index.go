package helmrepo

import (
	"cmp"
	"context"
	"net/url"
	"strconv"
	"strings"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/format/helm"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/spool"
)

const (
	indexFile = "index.yaml"
	// generatedMark starts the cursor of a repository whose index has had a generated field.
	generatedMark = "generated "
)

// A repository is a Helm repository over HTTP.
type repository struct {
	*reader
	folder *url.URL // ends in a slash
	// newest holds each chart's highest version.
	newest map[string]*helm.Entry
}

func (r *reader) listIndex(ctx context.Context, address, cursor string, admits func(string) bool) (*source.Listing, error) {
	folder, err := url.Parse(address)
	if err != nil || !model.IsWebURL(address) {
		return nil, model.Problemf(model.CodeInvalidSource, fetch.Redact(address), "a Helm repository has an http, https or oci address")
	}
	if strings.HasSuffix(folder.Path, "/"+indexFile) {
		folder = folder.JoinPath("..")
	}
	repo := &repository{reader: r, folder: folder.JoinPath("/"), newest: map[string]*helm.Entry{}}
	indexURL := repo.folder.JoinPath(indexFile).String()
	place := fetch.Redact(indexURL)

	cursor, wasGenerated := strings.CutPrefix(cursor, generatedMark)
	file, err := spool.New(r.env.CacheDir)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	document, err := r.env.Client.PollInto(ctx, file, indexURL, cursor, r.env.Limits.Index)
	if err != nil {
		return nil, err
	}
	if document.Unchanged {
		return &source.Listing{Unchanged: true, Cursor: marked(document.Cursor, wasGenerated)}, nil
	}
	data, err := file.Bytes()
	if err != nil {
		return nil, err
	}
	index, err := helm.ParseIndex(data, admits)
	if err != nil {
		return nil, model.AsProblem(err, model.CodeInvalidIndex, place)
	}
	listing := &source.Listing{Cursor: marked(document.Cursor, wasGenerated || index.Generated), Partial: index.Partial, Problems: index.Problems}
	if seemsCut(index, data, wasGenerated) {
		listing.Partial = true
		listing.Problems = append(listing.Problems, model.Warningf(model.CodeInvalidIndex, "", "the index seems to be cut short, so nothing is withdrawn").
			WithFix("upload it again; a whole index ends with its generated field"))
	}
	repo.addItems(listing, index.Entries)
	for i := range listing.Problems {
		listing.Problems[i].Path = place
	}
	return listing, nil
}

func marked(cursor string, generated bool) string {
	if generated {
		return generatedMark + cursor
	}
	return cursor
}

// seemsCut reports whether an index that a tool wrote lacks the end that tools
// give it. Of one written by hand, nothing can be told.
func seemsCut(index *helm.Index, data []byte, wasGenerated bool) bool {
	byTool := wasGenerated || index.Generated || index.Dated
	return byTool && index.OpenEnded && (!index.Generated || data[len(data)-1] != '\n')
}

func (repo *repository) addItems(listing *source.Listing, entries []helm.Entry) {
	listing.Items = make([]source.Item, 0, len(entries))
	firsts := make(map[string]*helm.Entry, len(entries))
	for i := range entries {
		e := &entries[i]
		key := itemKey(e.Chart, e.Version)
		if first := firsts[key]; first != nil {
			if cmp.Or(first.Digest, first.URL) != cmp.Or(e.Digest, e.URL) {
				p := source.Duplicate("", "line "+strconv.Itoa(first.Line), e.Chart, e.Version)
				p.Line = e.Line
				listing.Problems = append(listing.Problems, p)
			}
			continue
		}
		firsts[key] = e
		if newest := repo.newest[e.Chart]; newest == nil || model.CompareVersions(e.Version, newest.Version) > 0 {
			repo.newest[e.Chart] = e
		}
		listing.Items = append(listing.Items, source.Item{
			Key: key, Stamp: stampOf(e), Group: e.Chart, Version: e.Version,
			Read: func(ctx context.Context) (source.Result, error) { return repo.read(ctx, e) },
		})
	}
}

// stampOf leaves out what changes each time an index is written, a date or a
// signed query, where the digest tells that the archive did not.
func stampOf(e *helm.Entry) string {
	if e.Digest == "" {
		return source.Stamp(e.URL, e.Created.UTC().String())
	}
	address, _, _ := strings.Cut(e.URL, "?")
	return source.Stamp(address, e.Digest)
}
