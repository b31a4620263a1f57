package catalog

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"example.com/hubd/internal/compare"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store"
)

// A Story is an event, with what a reader wants to know of it.
type Story struct {
	model.Event
	Curated bool
	// Package is nil in the story of a source.
	Package *model.PackageSummary
	// Verdict is on the upgrade from Previous. A first or a withdrawn release has neither.
	Previous string
	Verdict  compare.Verdict
}

// News returns the newest stories of a scope, newest first. A first sync has no
// events, so where those are few, the releases that it found make up the number.
func (c *Catalog) News(ctx context.Context, scope Scope, limit int) ([]Story, error) {
	s, err := c.View().selection(scope)
	if err != nil {
		return nil, err
	}
	stored, err := c.store.LastEvents(ctx, s.filter, limit)
	if err != nil {
		return nil, err
	}
	events := s.name(stored)
	if len(events) < limit {
		// Among many operators, one with a long history must not crowd out the rest.
		each := 1
		if scope.Operator != "" {
			each = limit
		}
		earlier, err := c.newestReleases(ctx, s.packages, limit, each)
		if err != nil {
			return nil, err
		}
		events = append(events, earlier...)
	}

	var stories []Story
	told := map[model.Event]bool{}
	for _, e := range events {
		release := model.Event{Type: e.Type, Ref: e.Ref, Version: e.Version}
		if told[release] && e.Type == model.EventPublished {
			continue
		}
		story := Story{Event: e, Curated: s.view.byName[e.Source].Curated}
		if p := s.view.byRef[e.Ref]; p != nil {
			story.Package = &p.PackageSummary
		}
		stories, told[release] = append(stories, story), true
	}
	slices.SortStableFunc(stories, func(a, b Story) int { return b.Time.Compare(a.Time) })
	stories = stories[:min(limit, len(stories))]
	return stories, c.judgeStories(ctx, stories)
}

// newestReleases tells of the highest versions on offer as if they had been published at their dates.
func (c *Catalog) newestReleases(ctx context.Context, packages []*store.ListedPackage, limit, each int) (events []model.Event, err error) {
	slices.SortStableFunc(packages, func(a, b *store.ListedPackage) int {
		return cmp.Or(trueFirst(a.Latest != "", b.Latest != ""), b.Profile.Updated.Compare(a.Profile.Updated))
	})
	for _, listed := range packages[:min(limit, len(packages))] {
		p, err := c.readPackage(ctx, listed)
		if err != nil {
			return nil, err
		}
		offered := slices.DeleteFunc(slices.Clone(p.Releases), func(r model.ReleaseSummary) bool { return r.Withdrawn })
		for _, r := range offered[:min(each, len(offered))] {
			events = append(events, model.Event{Type: model.EventPublished, Time: r.Date, Source: p.Source, Ref: p.Ref, Version: r.Version})
		}
	}
	return events, nil
}

// judgeStories waits for every verdict, since a feed reader looks at an entry only once.
func (c *Catalog) judgeStories(ctx context.Context, stories []Story) error {
	upgrades := map[model.Ref][]*Story{}
	for i, story := range stories {
		if story.Type == model.EventPublished || story.Type == model.EventRepublished {
			upgrades[story.Ref] = append(upgrades[story.Ref], &stories[i])
		}
	}
	var group errgroup.Group
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for ref, stories := range upgrades {
		group.Go(func() error {
			p, err := c.Package(ctx, ref)
			if err != nil {
				return err
			}
			var versions []string
			for _, story := range stories {
				versions = append(versions, story.Version)
			}
			verdicts, err := c.Verdicts(ctx, ref, versions...)
			for i, older := range p.Releases[1:] {
				for _, story := range stories {
					if verdict, judged := verdicts[story.Version]; judged && story.Version == p.Releases[i].Version {
						story.Previous, story.Verdict = older.Version, verdict
					}
				}
			}
			return cmp.Or(err, ctx.Err())
		})
	}
	return group.Wait()
}
