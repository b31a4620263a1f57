package ingest

import (
	"cmp"
	"slices"
	"time"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store"
)

// record adds readings to their package's history, which is never rewritten.
func (u *update) record(p *store.Package, readings []reading) {
	slices.SortFunc(readings, func(a, b reading) int { return cmp.Compare(a.item.Key, b.item.Key) })
	for _, r := range readings {
		switch existing := p.Releases[r.item.Version]; {
		case p.TakenDown(r.item.Version):
			r.item.Problems, r.item.Retry = nil, false
		case r.mismatch:
			if existing != nil && existing.ItemKey == r.item.Key {
				u.withdrawRelease(p, existing, store.WithdrawnMismatch)
			}
		default:
			u.offer(p, r)
		}
		p.Items = append(p.Items, r.item)
	}
}

func (u *update) offer(p *store.Package, r reading) {
	key, version := r.item.Key, r.item.Version
	release := p.Releases[version]
	if release == nil {
		release = &store.Release{Version: version}
		p.Releases[version] = release
	}
	rival := release.ItemKey != key && u.yields(release.ItemKey, r.item.Package, version)
	if rival && release.ItemKey < key {
		return
	}
	// A second copy that this same sync happened to read first was never history.
	premature := rival && (u.lease.LastSuccess == nil || release.Facts.Revised.After(*u.lease.LastSuccess))

	switch {
	case release.Revision == 0:
		release.Revise(key, r.content, time.Now())
		release.Facts.FirstSeen = u.started // the order in which a sync reads releases says nothing of their age
		u.report.Added++
		u.event(p, model.EventPublished, version)
	case r.content.Provisional && !release.Facts.Provisional:
		release.Move(key)
	case release.Facts.Digest == r.content.Digest || release.Facts.Provisional || premature:
		release.Refresh(key, r.content)
	default:
		release.Revise(key, r.content, time.Now())
		u.report.Republished++
		u.event(p, model.EventRepublished, version)
	}
	u.restoreRelease(p, release)

	for _, other := range p.Releases {
		if other != release && other.ItemKey == key && other.Facts.Provisional {
			u.withdrawRelease(p, other, store.WithdrawnMismatch) // the catalog had the version wrong
		}
	}
}

// yields reports whether the item at key is listed, and holds that version.
func (u *update) yields(key string, name store.PackageName, version string) bool {
	item := u.known[key]
	return u.listed[key] != nil && item.Package == name && item.Version == version
}

func (u *update) withdrawRelease(p *store.Package, release *store.Release, reason store.Withdrawal) {
	if release.Withdrawn == "" {
		release.SetWithdrawn(reason)
		u.report.Withdrawn++
		u.event(p, model.EventWithdrawn, release.Version)
	}
}

func (u *update) restoreRelease(p *store.Package, release *store.Release) {
	if release.Withdrawn != "" {
		release.SetWithdrawn("")
		u.report.Added++
		u.event(p, model.EventPublished, release.Version)
	}
}

func (u *update) event(p *store.Package, kind model.EventType, version string) {
	if u.lease.LastSuccess != nil {
		p.Events = append(p.Events, model.Event{Type: kind, Version: version})
	}
}
