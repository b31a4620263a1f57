package model

import "time"

// An EventType says what happened.
type EventType string

// The event types.
const (
	EventPublished     EventType = "release.published"
	EventRepublished   EventType = "release.republished"
	EventWithdrawn     EventType = "release.withdrawn"
	EventSourceFailing EventType = "source.failing"
)

// An Event is a change that a sync found. A source's first sync has none.
type Event struct {
	ID      int64     `json:"id"` // rises in the order in which events became visible
	Type    EventType `json:"type"`
	Time    time.Time `json:"time"`
	Source  string    `json:"source"`
	Ref     Ref       `json:"ref,omitzero"`
	Version string    `json:"version,omitempty"`
	Message string    `json:"message,omitempty"`
}
