package model

import (
	"path"
	"slices"
)

// EventTypes lists every type of event.
var EventTypes = []EventType{EventPublished, EventRepublished, EventWithdrawn, EventSourceFailing}

// A Subscription is an endpoint that the host wants told of events.
type Subscription struct {
	Name string `json:"name"`
	// URL is an http(s) address, or an "env:" or "file:" reference to one.
	URL string `json:"url"`
	// Secret refers to the signing secrets, which spaces separate.
	Secret string `json:"secret"`
	CAFile string `json:"caFile,omitempty"`
	// Each of these three narrows the events, unless it is empty.
	Events   []EventType `json:"events,omitempty"`
	Sources  []string    `json:"sources,omitempty"`  // globs over source names
	Packages []string    `json:"packages,omitempty"` // globs over package names
	// Restricted lets the endpoint hear of sources that are [Source.Restricted].
	Restricted bool `json:"restricted,omitempty"`
}

// Wants reports whether s is to be told of e, which happened in source.
func (s Subscription) Wants(e Event, source Source) bool {
	if source.Restricted() && !s.Restricted || len(s.Events) > 0 && !slices.Contains(s.Events, e.Type) || !selects(s.Sources, source.Name) {
		return false
	}
	return e.Type == EventSourceFailing || source.Admits(e.Ref.Name) && selects(s.Packages, e.Ref.Name)
}

func selects(globs []string, name string) bool {
	return len(globs) == 0 || slices.ContainsFunc(globs, func(glob string) bool {
		ok, _ := path.Match(glob, name) // globs are checked when the file is read
		return ok
	})
}
