package publish

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/ingest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
)

const (
	looksAtOnce = 4
	// turnTime is short, since a waiting request takes a worker from the site's readers.
	turnTime = time.Second
	// A source that takes longer than probeTime to list is left to its first sync.
	probeTime   = 5 * time.Second
	previewTime = 25 * time.Second

	sampledPackages = 12
	sampleReaders   = 4
	shownProblems   = 20
)

var (
	errSlow = unreadable{model.Problemf(model.CodeUnreachable, "", "it takes longer to read than a request can wait")}
	errBusy = unreadable{model.Problemf(model.CodeRateLimited, "", "the hub is busy with other previews; try again soon")}
)

// newEnv returns what src is read with outside a sync. Its Client must be closed.
func newEnv(syncer *ingest.Syncer, policy fetch.Policy, src model.Source) (*source.Env, error) {
	client, err := fetch.NewClient(policy, src)
	return &source.Env{Source: src, Limits: policy.Limits, Client: client, Files: discard{}, Charts: syncer.Charts.Share()}, err
}

type discard struct{}

func (discard) Put(data []byte) model.Digest { return model.DigestOf(data) }

// look runs read on src for a request that waits, and keeps nothing. Where the
// host must approve a source, it reaches no private address.
func (p *Publisher) look(ctx context.Context, c Caller, src model.Source, patience time.Duration, read func(context.Context, *source.Env) error) error {
	if err := p.spend(ctx, c, looks); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	select {
	case p.looking <- struct{}{}:
		defer func() { <-p.looking }()
	case <-time.After(turnTime):
		return errBusy
	}
	policy := p.syncer.Policy
	if !p.trusts(c) {
		policy.AllowNet = nil
	}
	env, err := newEnv(p.syncer, policy, src)
	if err != nil {
		return err
	}
	defer env.Client.Close()
	if src.Kind == "" {
		env.Source.Kind, err = p.syncer.Detect(ctx, env)
	}
	if err == nil {
		err = read(ctx, env)
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return errSlow
	}
	return unreadable{model.AsProblem(err, model.CodeInvalidSource, "")}
}

// unreadable is the refusal of a source that cannot be listed.
type unreadable struct{ problem model.Problem }

func (e unreadable) Error() string { return "the source cannot be read: " + e.problem.Error() }
func (unreadable) Unwrap() error   { return model.ErrInvalid }

func (p *Publisher) list(ctx context.Context, env *source.Env, use func(*source.Listing)) error {
	listing, err := p.syncer.List(ctx, env, "")
	if err != nil {
		return err
	}
	if listing.Close != nil {
		defer listing.Close()
	}
	use(listing)
	return nil
}

// probe refuses a source that is plainly wrong, and returns its kind if it can tell.
func (p *Publisher) probe(ctx context.Context, c Caller, src model.Source) (kind model.SourceKind, _ error) {
	err := p.look(ctx, c, src, probeTime, func(ctx context.Context, env *source.Env) error {
		kind = env.Source.Kind
		return p.list(ctx, env, func(*source.Listing) {})
	})
	if _, passable := p.passable(c, err); passable {
		return kind, nil
	}
	return kind, err
}

// passable reports whether the error of a look leaves room for the source to be right.
func (p *Publisher) passable(c Caller, err error) (model.Problem, bool) {
	refusal, _ := errors.AsType[unreadable](err)
	code := refusal.problem.Code
	if code == model.CodeAddressRefused && !p.trusts(c) && len(p.syncer.Policy.AllowNet) > 0 {
		return model.Warningf(code, "", "the address is not public, so the hub reads it only once its host has approved it"), true
	}
	return refusal.problem.AsWarning(), errors.Is(err, errSlow) || code == model.CodeNothingFound || code == model.CodeRateLimited
}

// Preview returns what registering would list, from each package's newest release.
func (p *Publisher) Preview(ctx context.Context, c Caller, application model.Application) (*model.Preview, error) {
	src, err := p.vet(ctx, c, application)
	if err != nil {
		return nil, err
	}
	r, err := draft(ctx, p.store.Ledger(), src)
	if err != nil {
		return nil, err
	}
	preview := &model.Preview{Name: r.Config.Name, Kind: src.Kind}
	err = p.look(ctx, c, r.Config, previewTime, func(ctx context.Context, env *source.Env) error {
		preview.Kind = env.Source.Kind
		return p.list(ctx, env, func(listing *source.Listing) { sample(ctx, env.Source, listing, preview) })
	})
	if problem, passable := p.passable(c, err); passable {
		preview.Partial, preview.Problems, err = true, []model.Problem{problem}, nil
	}
	if err == nil {
		src.URL = readURL(src.URL, preview.Kind)
		_, err = vacancy(ctx, p.store.Ledger(), placeOf(src))
	}
	model.FillLists(preview)
	return preview, err
}

func sample(ctx context.Context, src model.Source, listing *source.Listing, preview *model.Preview) {
	newest := map[string]source.Item{}
	for _, item := range listing.Items {
		if best, seen := newest[item.Group]; !seen || model.CompareVersions(item.Version, best.Version) > 0 {
			newest[item.Group] = item
		}
	}
	groups := slices.Sorted(maps.Keys(newest))
	results := make([]source.Result, min(len(groups), sampledPackages))
	var readers errgroup.Group
	readers.SetLimit(sampleReaders)
	for i := range results {
		readers.Go(func() error {
			results[i] = load(ctx, src, newest[groups[i]])
			return nil
		})
	}
	_ = readers.Wait() // none fails

	preview.Releases, preview.Problems = len(listing.Items), listing.Problems
	preview.Partial = listing.Partial || len(groups) > len(results) || ctx.Err() != nil
	for _, result := range results {
		preview.Problems = append(preview.Problems, result.Problems...)
		r := result.Release
		if r == nil || slices.ContainsFunc(preview.Packages, func(p model.PreviewPackage) bool { return p.Method == r.Method && p.Name == r.Name }) {
			continue
		}
		found := model.PreviewPackage{Method: r.Method, Name: r.Name, Version: r.Version, Description: cmp.Or(r.Description, r.DisplayName)}
		for _, crd := range r.CRDs {
			found.Kinds = append(found.Kinds, crd.Kind)
		}
		preview.Packages = append(preview.Packages, found)
	}
	if more := len(preview.Problems) - shownProblems; more > 0 {
		preview.Problems = append(preview.Problems[:shownProblems], model.Warningf(model.CodeTooLarge, "", "%d more problems are not shown", more))
	}
}

// load returns what a sync would offer of an item. Running out of time is not its problem.
func load(ctx context.Context, src model.Source, item source.Item) source.Result {
	result, err := item.Load(ctx, src)
	if err == nil {
		return result
	}
	if item.Preview != nil {
		result, _ = item.LoadPreview(src) // a bad preview adds nothing to err
	}
	if ctx.Err() == nil {
		result.Problems = append(result.Problems, model.AsProblem(err, model.CodeInternal, item.Key))
	}
	return result
}
