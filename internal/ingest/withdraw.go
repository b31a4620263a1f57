package ingest

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/store"
)

// manyReleases is how many releases may go at once, whatever their share.
const manyReleases = 10

type releaseName struct {
	store.PackageName
	version string
}

// settleDuplicates makes the first item with each version the one that is
// listed, reports the others that differ, and returns the source's releases.
func (u *update) settleDuplicates(ctx context.Context) ([]store.Holding, error) {
	firsts := make(map[releaseName]*source.Item, len(u.listed))
	for _, key := range slices.Sorted(maps.Keys(u.listed)) {
		item := u.known[key]
		name := releaseName{item.Package, item.Version}
		if first, taken := firsts[name]; !taken {
			firsts[name] = u.listed[key]
		} else if item.Version != "" && item.Digest != u.known[first.Key].Digest {
			u.problems = append(u.problems, source.Duplicate(key, first.Key, name.Name, name.version))
		}
	}
	holdings, err := u.lease.Holdings(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the source's releases: %w", err)
	}
	var heirs []*source.Item
	for _, h := range holdings {
		if first, ok := firsts[releaseName{h.Package, h.Version}]; ok && first.Key != h.ItemKey {
			heirs = append(heirs, first)
		}
	}
	if len(heirs) == 0 {
		return holdings, nil
	}
	u.total += len(heirs)
	if err := u.store(ctx, byGroup(heirs), u.read); err != nil {
		return nil, err
	}
	return u.lease.Holdings(ctx)
}

// withdraw stops offering the releases whose item has left a complete listing,
// and offers again those whose item is back.
func (u *update) withdraw(ctx context.Context, holdings []store.Holding) error {
	var gone, back []store.Holding
	offered := 0
	for _, h := range holdings {
		switch listed := u.listed[h.ItemKey] != nil; {
		case !u.lease.Config.Admits(h.Package.Name):
		case h.Withdrawn == "":
			if offered++; !listed && !slices.Contains(u.listing.Kept, h.ItemKey) {
				gone = append(gone, h)
			}
		case h.Withdrawn == store.WithdrawnGone && listed && u.known[h.ItemKey].Version != "":
			back = append(back, h)
		}
	}
	u.noteEmptiness(len(holdings))
	if err := u.changeEach(ctx, back, u.restoreRelease); err != nil {
		return err
	}
	if u.listing.Partial || u.hold(gone, offered) {
		return nil
	}
	err := u.changeEach(ctx, gone, func(p *store.Package, r *store.Release) { u.withdrawRelease(p, r, store.WithdrawnGone) })
	if err != nil {
		return err
	}
	left := slices.DeleteFunc(slices.Collect(maps.Keys(u.known)), func(key string) bool { return u.listed[key] != nil })
	return u.lease.ForgetItems(ctx, left)
}

func (u *update) noteEmptiness(releases int) {
	switch {
	case releases > 0:
	case slices.ContainsFunc(u.problems, isError) || u.failures > 0:
		u.nothingReadable = true
	case len(u.problems) == 0 && len(u.lease.Config.Include)+len(u.lease.Config.Exclude) > 0:
		u.problems = append(u.problems, model.Warningf(model.CodeNothingFound, "", "no package of the source passes include and exclude").
			WithFix("they are globs over package names, not over folders"))
	case len(u.listed) == 0 && len(u.problems) == 0:
		u.problems = append(u.problems, model.Warningf(model.CodeNothingFound, "", "the source holds no bundle, chart or manifest").
			WithFix("check its URL, path and kind"))
	}
}

func isError(p model.Problem) bool { return !p.Warning }

// hold reports whether a removal is so large that it must be confirmed first.
func (u *update) hold(gone []store.Holding, offered int) bool {
	names := make([]string, len(gone))
	for i, h := range gone {
		names[i] = string(h.Package.Method) + "/" + h.Package.Name + "@" + h.Version
	}
	slices.Sort(names)
	removal := source.Stamp(names...)
	memory := &u.lease.Memory
	// What this sync added must not make the removal look small, now or next time.
	large := len(gone) > manyReleases && (2*len(gone) > offered-u.report.Added || memory.Held != "")
	if len(gone) == 0 || !large && len(gone) < offered || removal == u.lease.Confirmed {
		memory.Held = ""
		return false
	}
	memory.Held = removal
	u.problems = append(u.problems, model.Problemf(model.CodeRemovalHeld, "",
		"%d of the source's %d releases have left it, %s among them; they stay offered until that is confirmed", len(gone), offered, names[0],
	).WithFix("put them back, or confirm with: hubd source confirm %s", u.lease.Config.Name))
	return true
}

// changeEach applies change to releases, in one transaction for each package.
func (u *update) changeEach(ctx context.Context, holdings []store.Holding, change func(*store.Package, *store.Release)) error {
	versions := map[store.PackageName][]string{}
	for _, h := range holdings {
		versions[h.Package] = append(versions[h.Package], h.Version)
	}
	for name := range versions {
		slices.SortFunc(versions[name], model.CompareVersions)
		err := u.changePackage(ctx, name, func(p *store.Package) {
			for _, version := range versions[name] {
				if release := p.Releases[version]; release != nil {
					change(p, release)
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
