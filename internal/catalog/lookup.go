package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store"
)

// A LookupQuery has exactly one field set.
type LookupQuery struct {
	Image  string // by tag or digest; with neither, at any
	GVK    string // group/version/Kind, or group/Kind
	Digest string // of a chart, a bundle or an image
	Name   string // of a package, a chart or a bundle
}

// keys returns what to look for, the most exact first.
func (q LookupQuery) keys() ([]store.LookupKey, error) {
	if given := slices.DeleteFunc([]string{q.Image, q.GVK, q.Digest, q.Name}, func(s string) bool { return s == "" }); len(given) != 1 {
		return nil, model.Errorf(model.ErrInvalid, "give exactly one of image, gvk, digest and name")
	}
	switch parts := strings.Split(q.GVK, "/"); {
	case q.Image != "" && model.Untagged(q.Image):
		return []store.LookupKey{store.RepositoryKey(q.Image)}, nil
	case q.Image != "":
		return store.ImageKeys(q.Image), nil
	case q.Name != "":
		return []store.LookupKey{store.NameKey(q.Name)}, nil
	case q.Digest != "":
		digest, err := model.ParseDigest(q.Digest)
		return []store.LookupKey{store.DigestKey(digest)}, err
	case len(parts) == 2:
		return []store.LookupKey{store.KindKey(parts[0], "", parts[1])}, nil
	case len(parts) == 3:
		return []store.LookupKey{store.KindKey(parts[0], parts[1], parts[2])}, nil
	}
	return nil, model.Errorf(model.ErrInvalid, "gvk must be written group/version/Kind, as in example.com/v1/Widget")
}

// Lookup returns the releases that have, or in any revision had, what q names:
// curated packages first, and each one's highest version first.
func (c *Catalog) Lookup(ctx context.Context, q LookupQuery) ([]model.Match, error) {
	keys, err := q.keys()
	if err != nil {
		return nil, err
	}
	view := c.View()
	matches := []model.Match{}
	for _, key := range keys {
		found, err := c.store.Lookup(ctx, key)
		if err != nil {
			return nil, fmt.Errorf("look up %s: %w", key, err)
		}
		for _, f := range found {
			if p := view.byID[f.PackageID]; p != nil {
				matches = append(matches, model.Match{Ref: p.Ref, Version: f.Version, Withdrawn: f.Withdrawn})
			}
		}
		if len(matches) > 0 {
			break
		}
	}
	slices.SortFunc(matches, func(a, b model.Match) int {
		if a.Ref == b.Ref {
			return model.CompareVersions(b.Version, a.Version)
		}
		return cmp.Or(trueFirst(view.byName[a.Ref.Source].Curated, view.byName[b.Ref.Source].Curated), cmp.Compare(a.Ref.String(), b.Ref.String()))
	})
	return matches, nil
}
