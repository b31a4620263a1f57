package source

import "example.com/hubd/internal/model"

// Unlisted is the listing of a part of a source that could not be looked into.
func Unlisted(problems ...model.Problem) *Listing { return &Listing{Partial: true, Problems: problems} }

// Stamp changes with any item or problem of l. It is the cursor of a source
// that has no cheaper sign of change.
func (l *Listing) Stamp() string {
	var parts []string
	for _, item := range l.Items {
		parts = append(parts, item.Key, item.Stamp)
	}
	for _, p := range l.Problems {
		parts = append(parts, p.Error())
	}
	return Stamp(parts...)
}
