package catalog

import (
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store"
)

// These tie what is shown to its rows, for those who keep more about it in the store.

// ID returns the id of the source's row.
func (s *Source) ID() int64 { return s.id }

// Listed returns the package that has, or once had, a ref, with its ids.
func (v *View) Listed(ref model.Ref) (*store.ListedPackage, error) { return v.find(ref) }

// Shows reports whether the package with an id is shown.
func (v *View) Shows(packageID int64) bool { return v.byID[packageID] != nil }
