package store

import (
	"context"
	"fmt"
	"slices"

	"example.com/hubd/internal/model"
)

// An EventFilter names the packages, and the sources, whose own events are wanted.
type EventFilter struct {
	Packages, Sources []int64
}

// An Event has only the ids of what it is about.
type Event struct {
	model.Event
	SourceID, PackageID int64

	wanted bool
}

const (
	eventIsWanted = `(e.package_id = ANY ($1) OR e.package_id IS NULL AND e.source_id = ANY ($2)) IS TRUE`
	eventColumns  = `e.id, e.type, e.at, e.source_id, coalesce(e.package_id, 0), coalesce(e.version, ''), coalesce(e.message, '""'), ` + eventIsWanted
)

func eventFields(e *Event) []any {
	return []any{&e.ID, &e.Type, &e.Time, &e.SourceID, &e.PackageID, &e.Version, (*jsonString)(&e.Message), &e.wanted}
}

// EventsAfter returns the events that follow an id, oldest first. f was made at a
// generation, so they stop short of one that f could not have known to ask for.
func (s *Store) EventsAfter(ctx context.Context, f EventFilter, generation, after int64, limit int) ([]Event, error) {
	events, err := collect(ctx, s.pool, eventFields, `
		SELECT `+eventColumns+` FROM events e JOIN sources s ON s.id = e.source_id LEFT JOIN listings l USING (package_id)
		WHERE e.id > $4 AND (`+eventIsWanted+` OR s.generation > $3
			OR e.package_id IS NOT NULL AND coalesce(l.generation > $3, (SELECT relist FROM hub)))
		ORDER BY e.id LIMIT $5`, f.Packages, f.Sources, generation, after, limit)
	if err != nil {
		return nil, fmt.Errorf("read events: %w", err)
	}
	if i := slices.IndexFunc(events, func(e Event) bool { return !e.wanted }); i >= 0 {
		return events[:i], nil
	}
	return events, nil
}

// LastEvents returns the newest events, newest first.
func (s *Store) LastEvents(ctx context.Context, f EventFilter, limit int) ([]Event, error) {
	events, err := collect(ctx, s.pool, eventFields,
		`SELECT `+eventColumns+` FROM events e WHERE `+eventIsWanted+` ORDER BY e.id DESC LIMIT $3`, f.Packages, f.Sources, limit)
	if err != nil {
		return nil, fmt.Errorf("read events: %w", err)
	}
	return events, nil
}
