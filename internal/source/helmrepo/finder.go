package helmrepo

import (
	"context"
	"strings"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
)

// A Finder finds single charts, for a source that names them. It serves one
// sync, in which it fetches each index once. It is safe for concurrent use.
type Finder struct {
	reader  *reader
	indexes source.Memo[string, map[string]source.Item]
}

// NewFinder returns a finder that reads with env.
func NewFinder(env *source.Env) *Finder { return &Finder{reader: newReader(env)} }

// Item returns the item for one version of a chart, with or without its leading
// "v". repository is an http(s) or oci:// address. The error is a [model.Problem].
func (f *Finder) Item(ctx context.Context, repository, chart, version string) (source.Item, error) {
	find := f.inIndex
	if isOCI(repository) {
		find = f.inRegistry
	}
	item, err := find(ctx, strings.TrimRight(repository, "/"), chart, version)
	if err == nil || model.AsProblem(err, "", "").Code != model.CodeNotFound {
		return item, err
	}
	respelled, hadPrefix := strings.CutPrefix(version, "v")
	if !hadPrefix {
		respelled = "v" + version
	}
	if item, other := find(ctx, strings.TrimRight(repository, "/"), chart, respelled); other == nil {
		return item, nil
	}
	return source.Item{}, err
}

func (f *Finder) inIndex(ctx context.Context, repository, chart, version string) (source.Item, error) {
	items, err := f.indexes.Get(repository, func() (map[string]source.Item, error) {
		listing, err := f.reader.listIndex(ctx, repository, "", func(string) bool { return true })
		if err != nil {
			return nil, err
		}
		items := make(map[string]source.Item, len(listing.Items))
		for _, item := range listing.Items {
			items[item.Key] = item
		}
		return items, nil
	})
	item, found := items[itemKey(chart, version)]
	if err == nil && !found {
		err = model.Problemf(model.CodeNotFound, fetch.Redact(repository), "the repository's index has no chart %s at version %s", chart, version).AsTransient()
	}
	return item, err
}

func (f *Finder) inRegistry(ctx context.Context, repository, chart, version string) (source.Item, error) {
	chartURL := repository + "/" + chart
	registry, ref, err := f.reader.locate(chartURL + ":" + version)
	if err != nil {
		return source.Item{}, err
	}
	t := &tag{ref: ref, version: version}
	if t.manifest, err = registry.Resolve(ctx, ref); err != nil {
		return source.Item{}, err
	}
	return f.reader.tagItem(registry, chartURL, t, t, nil), nil
}
