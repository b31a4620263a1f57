package cluster

import (
	"context"

	"example.com/hubd/internal/compare"
	"example.com/hubd/internal/model"
)

// A Hub is the part of a hub's API that a status needs.
type Hub interface {
	// Lookup finds releases by "name" or by "image".
	Lookup(ctx context.Context, by, value string) ([]model.Match, error)
	Package(ctx context.Context, ref model.Ref) (*model.Package, error)
	Release(ctx context.Context, ref model.Ref, version string) (*model.ReleaseDetail, error)
	Compare(ctx context.Context, ref model.Ref, from, to string) (*compare.Report, error)
}

// A survey asks a hub each question once.
type survey struct {
	hub     Hub
	answers map[[4]string]any
}

func ask[T any](s *survey, question [4]string, fetch func() (T, error)) (T, error) {
	if answer, ok := s.answers[question].(T); ok {
		return answer, nil
	}
	answer, err := fetch()
	if err == nil {
		s.answers[question] = answer
	}
	return answer, err
}

func (s *survey) lookup(ctx context.Context, by, value string) ([]model.Match, error) {
	return ask(s, [4]string{"lookup", by, value}, func() ([]model.Match, error) { return s.hub.Lookup(ctx, by, value) })
}

func (s *survey) pkg(ctx context.Context, ref model.Ref) (*model.Package, error) {
	return ask(s, [4]string{"package", ref.String()}, func() (*model.Package, error) { return s.hub.Package(ctx, ref) })
}

func (s *survey) release(ctx context.Context, m model.Match) (*model.ReleaseDetail, error) {
	return ask(s, [4]string{"release", m.Ref.String(), m.Version}, func() (*model.ReleaseDetail, error) {
		return s.hub.Release(ctx, m.Ref, m.Version)
	})
}

func (s *survey) compare(ctx context.Context, ref model.Ref, from, to string) (*compare.Report, error) {
	return ask(s, [4]string{"compare", ref.String(), from, to}, func() (*compare.Report, error) {
		return s.hub.Compare(ctx, ref, from, to)
	})
}
