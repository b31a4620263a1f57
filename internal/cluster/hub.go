package cluster

import (
	"context"

	"golang.org/x/sync/errgroup"

	"example.com/hubd/internal/compare"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
)

// A Hub is the part of a hub's API that a status needs. It is called concurrently.
type Hub interface {
	// Lookup finds releases by "name" or by "image".
	Lookup(ctx context.Context, by, value string) ([]model.Match, error)
	Package(ctx context.Context, ref model.Ref) (*model.Package, error)
	Release(ctx context.Context, ref model.Ref, version string) (*model.ReleaseDetail, error)
	Compare(ctx context.Context, ref model.Ref, from, to string) (*compare.Report, error)
}

// questionsAtOnce hides a distant hub's delay, without crowding out its other readers.
const questionsAtOnce = 6

// A survey asks a hub each question once. It is safe for concurrent use.
type survey struct {
	hub      Hub
	lookups  source.Memo[[2]string, []model.Match]
	packages source.Memo[model.Ref, *model.Package]
	releases source.Memo[model.Match, *model.ReleaseDetail]
	reports  source.Memo[[3]string, *compare.Report]
}

func (s *survey) lookup(ctx context.Context, by, value string) ([]model.Match, error) {
	return s.lookups.Get([2]string{by, value}, func() ([]model.Match, error) { return s.hub.Lookup(ctx, by, value) })
}

func (s *survey) pkg(ctx context.Context, ref model.Ref) (*model.Package, error) {
	return s.packages.Get(ref, func() (*model.Package, error) { return s.hub.Package(ctx, ref) })
}

func (s *survey) release(ctx context.Context, m model.Match) (*model.ReleaseDetail, error) {
	return s.releases.Get(m, func() (*model.ReleaseDetail, error) { return s.hub.Release(ctx, m.Ref, m.Version) })
}

func (s *survey) compare(ctx context.Context, ref model.Ref, from, to string) (*compare.Report, error) {
	return s.reports.Get([3]string{ref.String(), from, to}, func() (*compare.Report, error) { return s.hub.Compare(ctx, ref, from, to) })
}

// forEach calls do with each index below count, several at once, until one fails.
func forEach(ctx context.Context, count int, do func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(questionsAtOnce)
	for i := range count {
		group.Go(func() error { return do(ctx, i) })
	}
	return group.Wait()
}
