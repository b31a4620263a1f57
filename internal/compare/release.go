package compare

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/model"
)

// An Opener returns a stored file. It must be safe for concurrent use.
type Opener = func(context.Context, model.Digest) ([]byte, error)

// Releases tells what upgrading from one release to another changes. A file
// that is missing or malformed makes its part unknown; any other failure to
// open one is an error, since another try may succeed.
func Releases(ctx context.Context, from, to *model.Release, open Opener) (Report, error) {
	return ReleasesWith(ctx, from, to, open, new(manifest.Reader).Parse)
}

// ReleasesWith is [Releases] with a parser that may remember schemas from one call to the next.
func ReleasesWith(ctx context.Context, from, to *model.Release, open Opener, parse manifest.ParseFunc) (Report, error) {
	d := releaseDiff{from: from, to: to, open: open, parse: parse}
	if from.Digest != "" && from.Digest == to.Digest {
		return d.report(), nil
	}
	d.unknowns()
	d.permissions()
	d.images()
	d.kubernetes()
	d.installModes()
	if err := errors.Join(d.crds(ctx), d.values(ctx)); err != nil {
		return Report{}, fmt.Errorf("compare %s with %s: %w", from.Version, to.Version, err)
	}
	d.webhooks()
	return d.report(), nil
}

type releaseDiff struct {
	changes
	from, to *model.Release
	open     Opener
	parse    manifest.ParseFunc
}

func (d *releaseDiff) unknowns() {
	for _, area := range []model.Area{model.AreaCRDs, model.AreaPermissions, model.AreaImages, model.AreaWebhooks} {
		before, after := d.from.WhyUnknown(area), d.to.WhyUnknown(area)
		if before != "" && before == after {
			d.add(area, Unknown, string(area), "not fully known in either release: %s", after)
			continue
		}
		if before != "" {
			d.add(area, Unknown, string(area), "not fully known in the old release: %s", before)
		}
		if after != "" {
			d.add(area, Unknown, string(area), "not fully known in the new release: %s", after)
		}
	}
}

// complete reports whether what a release lacks in an area is truly absent.
func complete(r *model.Release, area model.Area) bool { return r.WhyUnknown(area) == "" }

func (d *releaseDiff) crds(ctx context.Context) error {
	index := func(r *model.Release) map[string]*model.CRD {
		byName := make(map[string]*model.CRD, len(r.CRDs))
		for i, crd := range r.CRDs {
			byName[crd.Name] = &r.CRDs[i]
		}
		return byName
	}
	before, after := index(d.from), index(d.to)
	known := len(d.changes)
	// CRDs that share their files are compared together, so that each file is
	// parsed once and few are in memory at a time.
	byFiles := map[[2]model.Digest][]string{}
	for _, name := range keysOfBoth(before, after) {
		switch a, b := before[name], after[name]; {
		case a == nil && (complete(d.from, model.AreaCRDs) || len(before) > 0):
			d.add(model.AreaCRDs, Safe, name, crdAdded)
		case b == nil && complete(d.to, model.AreaCRDs):
			d.add(model.AreaCRDs, Breaking, name, crdRemoved)
		case b == nil && len(after) > 0:
			d.add(model.AreaCRDs, Breaking, name, "the CRD is no longer shipped or declared")
		case a == nil || b == nil: // one side tells nothing, and has said so
		case a.File == "" || b.File == "":
			d.declared(a, b)
		case a.File != b.File:
			files := [2]model.Digest{a.File, b.File}
			byFiles[files] = append(byFiles[files], name)
		}
	}
	var sides [2]crdFile
	for _, files := range sortedPairs(byFiles) {
		var group sync.WaitGroup
		for i := range sides {
			group.Go(func() { sides[i].load(ctx, d.open, d.parse, files[i]) })
		}
		group.Wait()
		if err := errors.Join(ctx.Err(), sides[0].failure, sides[1].failure); err != nil {
			return err
		}
		for _, name := range byFiles[files] {
			switch a, b := sides[0].crds[name], sides[1].crds[name]; {
			case a == nil:
				d.add(model.AreaCRDs, Unknown, name, "the old definition cannot be read: %v", sides[0].fault)
			case b == nil:
				d.add(model.AreaCRDs, Unknown, name, "the new definition cannot be read: %v", sides[1].fault)
			default:
				crdDiff{&d.changes, name}.compare(a, b)
			}
		}
	}
	if len(d.changes) > known && d.to.Helm != nil && d.to.Helm.HasCRDsDir {
		d.add(model.AreaCRDs, Safe, "crds/", "helm upgrade leaves the CRDs in this folder as they are; apply them first")
	}
	return nil
}

// sortedPairs puts side by side the pairs that share a file, as when one
// release has all of its CRDs in one.
func sortedPairs(byFiles map[[2]model.Digest][]string) [][2]model.Digest {
	pairs := keysOfBoth(byFiles, nil)
	slices.SortFunc(pairs, func(a, b [2]model.Digest) int { return slices.Compare(a[:], b[:]) })
	return pairs
}

// declared compares what is known of a CRD whose definition one side lacks.
func (d *releaseDiff) declared(a, b *model.CRD) {
	d.add(model.AreaCRDs, Unknown, a.Name, "its schemas cannot be compared without both definitions")
	if a.Scope != "" && b.Scope != "" && a.Scope != b.Scope {
		d.add(model.AreaCRDs, Breaking, a.Name, "the scope changed from %s to %s", a.Scope, b.Scope)
	}
	for _, was := range a.Versions {
		if len(b.Versions) > 0 && was.Served && !slices.ContainsFunc(b.Versions, func(is model.CRDVersion) bool { return is.Name == was.Name }) {
			// A declaration need not list every version that is served.
			severity := Unknown
			if b.File != "" {
				severity = Breaking
			}
			d.add(model.AreaCRDs, severity, a.Name, "version %s is no longer listed", was.Name)
		}
	}
}

// A crdFile is the file of CRDs that one side has parsed last.
type crdFile struct {
	digest  model.Digest
	crds    map[string]object
	fault   error // why a CRD may be missing from crds
	failure error
}

func (f *crdFile) load(ctx context.Context, open Opener, parse manifest.ParseFunc, digest model.Digest) {
	if f.digest == digest {
		return
	}
	*f = crdFile{digest: digest}
	data, err := open(ctx, digest)
	switch {
	case errors.Is(err, model.ErrNotFound):
		f.fault = err
	case err != nil:
		f.failure = err
	default:
		if f.crds, f.fault = definitionsIn(data, parse); f.fault == nil {
			f.fault = errors.New("its file does not hold it")
		}
	}
}

func (d *releaseDiff) installModes() {
	if d.from.OLM == nil || d.to.OLM == nil || d.to.Provisional && len(d.to.OLM.InstallModes) == 0 {
		return
	}
	for _, mode := range without(d.from.OLM.InstallModes, d.to.OLM.InstallModes) {
		d.add(AreaInstallModes, Breaking, mode, "no longer supported; OLM cannot upgrade an operator that is installed this way")
	}
}
