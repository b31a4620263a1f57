package source

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"slices"

	"example.com/hubd/internal/model"
)

// Load reads the item and vets its release; see [Item.Read] for the error,
// which is a [model.Problem]. A parser that panics costs only this item.
func (it Item) Load(ctx context.Context, src model.Source) (result Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			debug.PrintStack()
			err = model.Problemf(model.CodeInternal, it.Key, "the hub failed while reading this: %v", cause)
		}
	}()
	if result, err = it.Read(ctx); err != nil {
		return Result{Problems: result.Problems}, model.AsProblem(err, model.CodeInternal, it.Key)
	}
	return it.vet(result, src)
}

// LoadPreview is Load for the item's preview, which must be set.
func (it Item) LoadPreview(src model.Source) (Result, error) { return it.vet(it.Preview(), src) }

// vet holds every reader's releases to the same rules.
func (it Item) vet(result Result, src model.Source) (Result, error) {
	r := result.Release
	switch {
	case r == nil:
		return result, nil
	case !src.Admits(r.Name):
		return Result{}, nil
	case !model.ValidName(r.Name):
		return Result{}, model.Problemf(model.CodeInvalidField, it.Key, "%q cannot be a package's name", r.Name).WithFix(model.NameRule)
	case !model.ValidVersion(r.Version):
		return Result{}, model.Problemf(model.CodeInvalidVersion, it.Key, "%q is not a semantic version", r.Version).WithFix("write it like 1.2.3")
	}
	r.Tidy()
	return result, nil
}

// Duplicate is the problem of a second, different copy of a version.
func Duplicate(key, firstKey, name, version string) model.Problem {
	return model.Problemf(model.CodeDuplicateVersion, key, "%s %s is also at %s, which differs and is the one listed", name, version, firstKey).
		WithFix("remove one copy, or give it its own version")
}

// Contents is a whole source, read into memory.
type Contents struct {
	Cursor       string
	Partial      bool
	Releases     []*model.Release // in the order of their keys
	Declarations []model.Declaration
	Problems     []model.Problem
}

// ReadAll reads a source as a first sync would, for tools that have no database.
func ReadAll(ctx context.Context, read Reader, env *Env) (*Contents, error) {
	listing, err := read(ctx, env, "")
	if err != nil {
		return nil, err
	}
	if listing.Close != nil {
		defer listing.Close()
	}
	c := &Contents{Cursor: listing.Cursor, Partial: listing.Partial, Declarations: listing.Declarations, Problems: listing.Problems}
	type place struct {
		key    string
		digest model.Digest
	}
	firsts := map[string]place{}
	slices.SortStableFunc(listing.Items, func(a, b Item) int { return cmp.Compare(a.Key, b.Key) })
	for _, item := range listing.Items {
		result, err := item.Load(ctx, env.Source)
		c.Problems = append(c.Problems, result.Problems...)
		if err != nil {
			c.Problems = append(c.Problems, model.AsProblem(err, model.CodeInternal, item.Key))
			if item.Preview != nil {
				result, _ = item.LoadPreview(env.Source) // a bad preview adds nothing to the problem above
			}
		}
		r := result.Release
		if r == nil {
			continue
		}
		id := fmt.Sprint(r.Method, "/", r.Name, "/", r.Version)
		if first, taken := firsts[id]; !taken {
			firsts[id] = place{item.Key, r.Digest}
			c.Releases = append(c.Releases, r)
		} else if first.digest != r.Digest {
			c.Problems = append(c.Problems, Duplicate(item.Key, first.key, r.Name, r.Version))
		}
	}
	return c, ctx.Err()
}
