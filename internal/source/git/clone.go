package git

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/tree"
)

const (
	// Each fetch adds a pack. Past these bounds, cloning again is cheaper than
	// repacking, and also drops what no commit needs any more.
	maxPacks    = 200
	growthRatio = 3
	growthSlack = 64 << 20

	// condemned is the file that marks a damaged clone.
	condemned = "condemned"
)

// A clone is the bare, shallow copy of an origin that is kept between syncs.
type clone struct {
	program
	env    *source.Env
	origin *origin
	relay  *relay // nil for a local origin
	blobs  *blobReader
	lister fileLister
	// fresh is true once the clone has been made anew in this sync.
	fresh bool
	// scratch is the folder to remove at the end, where the source has no cache.
	scratch string
}

func openClone(ctx context.Context, env *source.Env, o *origin) (_ *clone, err error) {
	c := &clone{env: env, origin: o}
	parent := env.CacheDir
	if parent == "" {
		c.scratch, err = os.MkdirTemp("", "hubd-git-")
		parent = c.scratch
	} else {
		parent, err = filepath.Abs(parent)
	}
	if err != nil {
		return nil, source.CacheProblem(err)
	}
	c.program = program{gitDir: filepath.Join(parent, "clone.git"), originURL: o.address}
	c.blobs = &blobReader{clone: c, ctx: ctx}
	if o.client != nil {
		if c.relay, err = startRelay(ctx, o); err == nil {
			c.originURL = c.relay.url
		}
	}
	c.hidden = []string{c.gitDir, strings.TrimPrefix(c.originURL, "file://")}
	if err == nil && !c.usable() {
		err = c.reset(ctx)
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *clone) close() {
	c.blobs.close()
	// Nothing depends on how these end.
	if c.relay != nil {
		_ = c.relay.server.Close()
	}
	if c.scratch != "" {
		_ = os.RemoveAll(c.scratch)
	}
}

// usable reports whether the clone is there, and has not outgrown what it is for.
func (c *clone) usable() bool {
	if _, err := os.Stat(filepath.Join(c.gitDir, condemned)); err == nil {
		return false
	}
	entries, err := os.ReadDir(filepath.Join(c.gitDir, "objects", "pack"))
	var packs, total, largest int64
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			return false
		}
		if total += info.Size(); filepath.Ext(entry.Name()) == ".pack" {
			packs, largest = packs+1, max(largest, info.Size())
		}
	}
	overQuota := !c.env.Source.Curated && total > c.env.Limits.SourceBytes
	return err == nil && packs <= maxPacks && total <= growthRatio*largest+growthSlack && !overQuota
}

func (c *clone) reset(ctx context.Context) error {
	c.fresh = true
	if err := errors.Join(os.RemoveAll(c.gitDir), os.MkdirAll(c.gitDir, 0o700)); err != nil {
		return source.CacheProblem(err)
	}
	args := []string{"init", "--quiet", "--bare", "--template="}
	if c.origin.sha256 {
		args = append(args, "--object-format=sha256")
	}
	return c.run(ctx, nil, nil, args...)
}

// mayBeAtFault reports whether a failure could lie with what an earlier sync left.
func (c *clone) mayBeAtFault(ctx context.Context) bool {
	return !c.fresh && ctx.Err() == nil && c.relay.lastFailure() == nil
}

// condemn has the next sync clone again. What is open on this clone goes on working.
func (c *clone) condemn() {
	_ = os.WriteFile(filepath.Join(c.gitDir, condemned), nil, 0o600) // at worst, the next sync fails as this one did
}

// localName returns the ref under which the clone keeps one of the origin's.
// A flat name cannot clash with what a deleted or renamed ref left behind.
func localName(ref string) string { return "refs/hubd/" + source.Stamp(ref) }

func (c *clone) fetchRefs(ctx context.Context, refs []string) error {
	specs := make([]string, len(refs))
	for i, ref := range refs {
		specs[i] = "+" + ref + ":" + localName(ref)
	}
	return c.fetch(ctx, c.program, specs, "--depth=1")
}

// fetchBlobs gets those of files that the clone lacks, in one request.
func (c *clone) fetchBlobs(ctx context.Context, files []tree.File) error {
	if len(files) == 0 || !c.origin.filters {
		return nil
	}
	wanted := map[string]bool{}
	for _, f := range files {
		wanted[f.ID] = true
	}
	present, err := c.output(ctx, nil, "cat-file", "--batch-all-objects", "--unordered", "--buffer", "--batch-check=%(objectname)")
	if err != nil {
		return err
	}
	for id := range bytes.FieldsSeq(present) {
		delete(wanted, string(id))
	}
	if len(wanted) == 0 {
		return nil
	}
	// With a commit to show, the server would take its files to be here too.
	silent := c.program
	silent.extra = [][2]string{{"fetch.negotiationAlgorithm", "noop"}}
	return c.fetch(ctx, silent, slices.Sorted(maps.Keys(wanted)))
}

func (c *clone) fetch(ctx context.Context, p program, specs []string, options ...string) error {
	args := []string{"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--stdin"}
	if c.relay == nil {
		args = append(args, "--upload-pack="+localUploadPack)
	}
	if c.origin.filters {
		args = append(args, "--filter=blob:none")
	}
	err := p.run(ctx, specs, nil, slices.Concat(args, options, []string{"origin"})...)
	if failure := c.relay.lastFailure(); err != nil && failure != nil {
		return failure
	}
	return err
}
