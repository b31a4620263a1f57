package catalog

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/singleflight"

	"example.com/hubd/internal/compare"
	"example.com/hubd/internal/model"
)

// compareEdition is raised when compare's rules change, to retire stored verdicts.
const compareEdition = "1"

// Compare returns what changes from one release of a package to another.
func (c *Catalog) Compare(ctx context.Context, ref model.Ref, from, to string) (compare.Report, error) {
	older, err := c.Release(ctx, ref, from)
	if err != nil {
		return compare.Report{}, err
	}
	newer, err := c.Release(ctx, ref, to)
	if err != nil {
		return compare.Report{}, err
	}
	return compare.Releases(ctx, &older.Release, &newer.Release, c.File)
}

// A judge works out verdicts in the background, for as long as the catalog lives.
type judge struct {
	ctx      context.Context // the catalog's lifetime, which outlasts any request
	packages singleflight.Group
	slots    chan struct{}
}

func (j *judge) start(ctx context.Context) {
	j.ctx, j.slots = ctx, make(chan struct{}, runtime.GOMAXPROCS(0))
}

// A step is the upgrade to a release from the one before it.
type step struct{ from, to string }

// Verdicts returns, by version, the verdict on each release against the one
// before it. Each is worked out once and stored. When ctx's deadline passes it
// returns those that are ready, and the work goes on. If versions are given,
// only those are judged.
func (c *Catalog) Verdicts(ctx context.Context, ref model.Ref, versions ...string) (map[string]compare.Verdict, error) {
	unhurried := context.WithoutCancel(ctx)
	p, err := c.Package(unhurried, ref)
	if err != nil {
		return nil, err
	}
	steps := map[string]step{}
	for i, newer := range p.Releases[:len(p.Releases)-1] {
		if len(versions) > 0 && !slices.Contains(versions, newer.Version) {
			continue
		}
		older := p.Releases[i+1]
		// With the ref, since what a channel file declares is not in the digests.
		pair := model.DigestOf(fmt.Append(nil, compareEdition, p.Ref, older.Version, older.Digest, newer.Version, newer.Digest))
		steps[pair.Hex()] = step{older.Version, newer.Version}
	}
	verdicts, missing, err := c.storedVerdicts(unhurried, steps)
	if err != nil || len(missing) == 0 {
		return verdicts, err
	}
	select {
	case result := <-c.judge.packages.DoChan(fmt.Sprint(p.Ref, versions), func() (any, error) { return nil, c.judgeAll(p.Ref, steps, missing) }):
		if result.Err != nil {
			return nil, result.Err
		}
	case <-ctx.Done():
	}
	verdicts, _, err = c.storedVerdicts(unhurried, steps)
	return verdicts, err
}

// storedVerdicts also returns the steps that have none, the newest first.
func (c *Catalog) storedVerdicts(ctx context.Context, steps map[string]step) (verdicts map[string]compare.Verdict, missing []string, err error) {
	stored, err := c.store.Verdicts(ctx, slices.Collect(maps.Keys(steps)))
	if err != nil {
		return nil, nil, fmt.Errorf("read verdicts: %w", err)
	}
	verdicts = map[string]compare.Verdict{}
	for pair, s := range steps {
		if verdict, ok := stored[pair]; ok {
			verdicts[s.to] = compare.Verdict(verdict)
		} else {
			missing = append(missing, pair)
		}
	}
	slices.SortFunc(missing, func(a, b string) int { return model.CompareVersions(steps[b].to, steps[a].to) })
	return verdicts, missing, nil
}

func (c *Catalog) judgeAll(ref model.Ref, steps map[string]step, pairs []string) error {
	for _, pair := range pairs {
		// A slot for each step, so that a long history does not hold up a short one.
		c.judge.slots <- struct{}{}
		report, err := c.Compare(c.judge.ctx, ref, steps[pair].from, steps[pair].to)
		<-c.judge.slots
		if err == nil {
			err = c.store.SaveVerdict(c.judge.ctx, pair, string(report.Verdict))
		}
		if err != nil {
			return fmt.Errorf("compare %s %s with %s: %w", ref, steps[pair].from, steps[pair].to, err)
		}
	}
	return nil
}
