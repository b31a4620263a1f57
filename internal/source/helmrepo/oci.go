package helmrepo

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"golang.org/x/sync/errgroup"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/chart"
	"example.com/hubd/internal/source/signed"
)

const (
	chartConfig = "application/vnd.cncf.helm.config.v1+json"
	// A tag can be pushed again, and only a request for each tag tells. Every
	// poll asks for the newest few; all are asked for after any change, and
	// once in each sweepInterval.
	watchedTags   = 10
	sweepInterval = time.Hour
	resolvers     = 6
)

var chartLayers = []string{"application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"}

// A tag is one version of a chart in a registry.
type tag struct {
	ref      name.Reference
	version  string
	manifest name.Digest
	err      error // why manifest is not known
}

// splitAddress separates an oci:// address from the tag or digest that it may end in.
func splitAddress(address string) (chartURL string, pinned bool) {
	dir, last := path.Split(strings.TrimRight(address, "/"))
	if i := strings.IndexAny(last, ":@"); i >= 0 && dir != fetch.OCIScheme {
		return dir + last[:i], true
	}
	return dir + last, false
}

// taggedAddress gives address the tag of version, unless it has one.
func taggedAddress(address, version string) string {
	if chartURL, pinned := splitAddress(address); !pinned {
		return chartURL + ":" + version
	}
	return address
}

func (r *reader) locate(address string) (*fetch.Registry, name.Reference, error) {
	ref, err := fetch.ParseReference(strings.ReplaceAll(address, "+", "_")) // a tag cannot hold a plus
	if err != nil {
		return nil, nil, err
	}
	registry, err := r.registry()
	return registry, ref, err
}

// versionOf returns the version that a tag stands for. A floating tag such as
// "1.2" or "latest" stands for none, nor does a signature's.
func versionOf(tag string) (string, bool) {
	version := strings.ReplaceAll(tag, "_", "+")
	core, _, _ := strings.Cut(strings.ReplaceAll(version, "+", "-"), "-")
	return version, strings.Count(core, ".") == 2 && model.ValidVersion(version)
}

func (r *reader) listTags(ctx context.Context, address, cursor string, now time.Time) (*source.Listing, error) {
	registry, ref, err := r.locate(address)
	if err != nil {
		return nil, err
	}
	chartURL, pinned := splitAddress(address)
	if !r.env.Source.Admits(path.Base(chartURL)) {
		return &source.Listing{}, nil
	}
	names := []string{ref.Identifier()}
	if !pinned {
		if names, err = registry.Tags(ctx, ref.Context()); err != nil {
			return nil, err
		}
		slices.Sort(names)
		names = slices.Compact(names)
	}
	tags := versionTags(ref.Context(), names)
	if pinned && len(tags) == 0 {
		return nil, model.Problemf(model.CodeInvalidSource, address, "a chart's address may end in a version, but in no other tag or digest").WithFix("use %s", chartURL)
	}
	watched := tags[:min(len(tags), watchedTags)]
	resolveAll(ctx, registry, watched)
	state := append([]string{now.Truncate(sweepInterval).UTC().String()}, names...)
	for _, t := range watched {
		state = append(state, t.manifest.DigestStr())
	}
	listing := &source.Listing{Cursor: source.Stamp(state...)}
	if listing.Unchanged = listing.Cursor == cursor; listing.Unchanged {
		return listing, nil
	}
	resolveAll(ctx, registry, tags[len(watched):])
	for _, t := range tags {
		listing.Items = append(listing.Items, r.tagItem(registry, chartURL, t, tags[0], names))
	}
	return listing, ctx.Err()
}

// versionTags returns the tags that are versions, highest first.
func versionTags(repository name.Repository, names []string) []*tag {
	var tags []*tag
	for _, written := range names {
		if version, ok := versionOf(written); ok {
			tags = append(tags, &tag{ref: repository.Tag(written), version: version})
		}
	}
	slices.SortFunc(tags, func(a, b *tag) int { return model.CompareVersions(b.version, a.version) })
	return tags
}

func resolveAll(ctx context.Context, registry *fetch.Registry, tags []*tag) {
	var group errgroup.Group
	group.SetLimit(resolvers)
	for _, t := range tags {
		group.Go(func() error {
			t.manifest, t.err = registry.Resolve(ctx, t.ref)
			return nil
		})
	}
	_ = group.Wait() // each tag keeps its own error
}

// tagItem returns the item for t. names holds the repository's tags, sorted.
func (r *reader) tagItem(registry *fetch.Registry, chartURL string, t, newest *tag, names []string) source.Item {
	repository, chartName := path.Split(chartURL)
	subject := signed.Subject{Package: chartURL, Path: chartURL + ":" + t.ref.Identifier()}
	if t != newest {
		subject.Newest = signed.Attached(registry, newest.ref)
	}
	stamp := []string{t.manifest.DigestStr()}
	for _, signatureTag := range signed.Tags(t.manifest) {
		if _, present := slices.BinarySearch(names, signatureTag); present {
			stamp, subject.Hinted = append(stamp, signatureTag), true
		}
	}
	read := func(ctx context.Context) (source.Result, error) {
		if t.err != nil {
			return source.Result{}, t.err
		}
		result, err := r.pull(ctx, registry, t.manifest, subject)
		if result.Release != nil {
			offerAs(&result, subject.Path, strings.TrimSuffix(repository, "/"), chartName, t.version)
		}
		return result, err
	}
	return source.Item{Key: itemKey(chartName, t.version), Stamp: source.Stamp(stamp...), Group: chartName, Version: t.version, Read: read}
}

func (r *reader) pullAddress(ctx context.Context, address string, subject signed.Subject) (source.Result, error) {
	registry, ref, err := r.locate(address)
	if err != nil {
		return source.Result{}, err
	}
	return r.pull(ctx, registry, ref, subject)
}

func (r *reader) pull(ctx context.Context, registry *fetch.Registry, ref name.Reference, subject signed.Subject) (source.Result, error) {
	artifact, err := registry.Artifact(ctx, ref)
	if err != nil {
		return source.Result{}, err
	}
	layer := slices.IndexFunc(artifact.Layers, func(l v1.Descriptor) bool { return slices.Contains(chartLayers, string(l.MediaType)) })
	if layer < 0 {
		return source.Result{}, model.Problemf(model.CodeInvalidChart, subject.Path, "it is no Helm chart").WithFix("push charts with helm push, to a repository of their own")
	}
	archive, err := registry.Blob(ctx, artifact, artifact.Layers[layer], r.env.Limits.Archive)
	if err != nil {
		return source.Result{}, err
	}
	read, err := chart.Read(ctx, r.env, subject.Path, archive)
	if read.Release == nil {
		return read.Result, err
	}
	read.Release.KnownAs = []model.Digest{model.Digest(artifact.Ref.DigestStr())}
	read.Release.Published, _ = time.Parse(time.RFC3339, artifact.Annotations["org.opencontainers.image.created"]) // optional
	subject.Key, subject.Search = read.SignKey, signed.InChart(registry, artifact, read.Release.Digest)
	subject.Hinted = subject.Hinted || signed.HoldsProvenance(artifact)
	r.signatures.Check(ctx, &read.Result, subject)
	return read.Result, nil
}

// HoldsCharts reports whether the oci:// address of env's source is a chart's,
// and not an image's.
func HoldsCharts(ctx context.Context, env *source.Env) (bool, error) {
	registry, ref, err := newReader(env).locate(env.Source.URL)
	if err != nil {
		return false, err
	}
	if _, pinned := splitAddress(env.Source.URL); !pinned {
		names, err := registry.Tags(ctx, ref.Context())
		if err != nil {
			return false, err
		}
		if tags := versionTags(ref.Context(), names); len(tags) > 0 {
			ref = tags[0].ref
		}
	}
	artifact, err := registry.Artifact(ctx, ref)
	return err == nil && artifact.Config.MediaType == chartConfig, err
}
