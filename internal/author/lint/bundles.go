package lint

import (
	"cmp"
	"context"
	"path"
	"strings"
	"sync"

	"example.com/hubd/internal/author/validate"
	"example.com/hubd/internal/format/olm"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/tree"
)

// A bundleChecker runs the OLM validators on the bundles that lie on disk.
type bundleChecker struct {
	validator validate.Validator
	// folders maps a CSV's name and digest to its folder, which a release does not name.
	folders sync.Map
}

// watch returns t, noting each CSV that is read from it.
func (c *bundleChecker) watch(t *tree.Tree) *tree.Tree {
	watched := *t
	watched.Read = func(f tree.File) ([]byte, error) {
		data, err := t.Read(f)
		if olm.MayHoldCSV(data) {
			c.folders.Store(model.File{Path: path.Base(f.Path), Digest: model.DigestOf(data)}, path.Dir(f.Path))
		}
		return data, err
	}
	return &watched
}

func (c *bundleChecker) check(ctx context.Context, stored *source.MemoryFiles, releases []*model.Release) (problems []model.Problem, err error) {
	for _, r := range releases {
		folder, onDisk := c.folderOf(r)
		if !onDisk {
			continue
		}
		var files []validate.File
		for _, f := range r.OLM.Files {
			if name, isManifest := strings.CutPrefix(f.Path, "manifests/"); isManifest {
				data, err := stored.Open(ctx, f.Digest)
				if err != nil {
					return nil, err
				}
				files = append(files, validate.File{Path: path.Join(folder, name), Data: data})
			}
		}
		problems = append(problems, c.validator.Bundle(cmp.Or(r.OLM.Package, r.Name), files)...)
	}
	return problems, ctx.Err()
}

func (c *bundleChecker) folderOf(r *model.Release) (folder string, found bool) {
	if r.OLM == nil {
		return "", false
	}
	for _, f := range r.OLM.Files {
		if noted, ok := c.folders.Load(model.File{Path: path.Base(f.Path), Digest: f.Digest}); ok {
			folder, found = noted.(string)
		}
	}
	return folder, found
}
