package scaffold

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"example.com/hubd/internal/author/workspace"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/plain"
	"example.com/hubd/internal/source/tree"
)

// An artifact is a bundle, a chart or an install manifest in the repository.
type artifact struct {
	*model.Release
	path string // from the workspace's root
}

// A search looks for artifacts with the hub's own readers.
type search struct {
	*workspace.Workspace
	tree     *tree.Tree
	found    []artifact
	problems []model.Problem
}

func (s *search) run(ctx context.Context) error {
	listing := s.Finder().List(ctx, s.tree)
	s.problems = slices.DeleteFunc(listing.Problems, func(p model.Problem) bool { return p.Warning })
	taken := s.readAll(ctx, listing.Items, false)
	if slices.ContainsFunc(s.found, isManifest) {
		return ctx.Err()
	}
	// Beside a chart or a bundle, the hub takes only a manifest that is called install.
	rest := workspace.Narrow(s.tree, func(f tree.File) bool {
		return !slices.ContainsFunc(taken, func(dir string) bool { return dir == "." || strings.HasPrefix(f.Path, dir+"/") })
	})
	if len(taken) > 0 {
		s.readAll(ctx, s.Finder().List(ctx, rest).Items, true)
	}
	if !slices.ContainsFunc(s.found, isManifest) {
		// A manifest that does not tell its version is listed at a tag.
		s.Env.Source.Tags = "*"
		tagged, err := s.Finder().ListRepository(ctx, tree.FromMemory(nil), workspace.TagsOn(rest, workspace.NextVersion))
		if err != nil {
			return err
		}
		s.readAll(ctx, tagged.Items, true)
	}
	return ctx.Err()
}

func isManifest(a artifact) bool { return a.Method == model.MethodManifest }

// readAll takes in what items hold, and returns the folders of those that are no manifests.
func (s *search) readAll(ctx context.Context, items []source.Item, again bool) (folders []string) {
	for _, item := range items {
		key := strings.TrimPrefix(item.Key, workspace.NextVersion+":")
		result, err := item.Load(ctx, s.Env.Source)
		r, isFolder := result.Release, len(s.tree.Under(key)) > 0
		_, isChart := s.tree.Find(path.Join(key, "Chart.yaml"))
		_, isBundle := s.tree.Find(path.Join(key, "metadata/annotations.yaml"))
		switch {
		case isChart || isBundle:
			folders = append(folders, key)
			if r != nil && !again {
				s.found = append(s.found, artifact{r, key})
			}
		case r != nil && r.Method == model.MethodManifest:
			if !isFolder {
				key = path.Dir(key) // the version is in the file's name
			}
			s.addManifest(r, key)
		}
		if err == nil || again {
			continue
		}
		if p := model.AsProblem(err, model.CodeInternal, key); p.Code != model.CodeInvalidVersion || isChart || isBundle {
			s.problems = append(s.problems, p)
		}
	}
	return folders
}

// addManifest finds the one file, or else the folder, that r was read from.
func (s *search) addManifest(r *model.Release, dir string) {
	var files []plain.File
	for _, f := range s.tree.Under(dir) {
		if !slices.ContainsFunc(r.Manifest.Files, func(m model.ManifestFile) bool { return m.Path == path.Base(f.Path) }) {
			continue
		}
		data, _ := s.tree.Read(f) // one that cannot be read is not the one
		if slices.ContainsFunc(r.Manifest.Files, func(m model.ManifestFile) bool { return m.Digest == model.DigestOf(data) }) {
			files = append(files, plain.File{Path: f.Path, Data: data})
		}
	}
	if r.Version == workspace.NextVersion {
		if own, err := plain.Read(s.Env, files); err == nil {
			r.Name, r.Version = cmp.Or(own.Release.Name, r.Name), own.Release.Version
		}
	}
	if len(r.Manifest.Files) == 1 {
		dir = slices.MinFunc(files, func(a, b plain.File) int { return len(a.Path) - len(b.Path) }).Path
	}
	s.found = append(s.found, artifact{r, dir})
}

// choose returns the artifacts of the operator that is likeliest to be the
// repository's own, highest version first, and those of any other.
func choose(found []artifact, wanted, repository string) (chosen, others []artifact) {
	rank := func(a artifact) (points int) {
		for _, sign := range []bool{a.Name == wanted, len(a.Workloads) > 0, len(a.CRDs) > 0, a.Name == repository, strings.Contains(a.Name, "operator")} {
			if points *= 2; sign {
				points++
			}
		}
		return points
	}
	slices.SortStableFunc(found, func(a, b artifact) int {
		return cmp.Or(rank(b)-rank(a), model.CompareVersions(b.Version, a.Version), len(a.path)-len(b.path))
	})
	names := map[model.Method]string{}
	for _, a := range found {
		if names[a.Method] == "" && related(a, found[0]) {
			names[a.Method] = a.Name
		}
		if a.Name != names[a.Method] || slices.ContainsFunc(chosen, func(c artifact) bool { return c.Method == a.Method && (c.Version == a.Version || !isVersioned(a)) }) {
			others = append(others, a)
		} else {
			chosen = append(chosen, a)
		}
	}
	slices.SortStableFunc(chosen, func(a, b artifact) int { return model.CompareVersions(b.Version, a.Version) })
	return chosen, others
}

// isVersioned is true of an artifact that lies beside its other versions.
func isVersioned(a artifact) bool {
	return a.Version != "" && strings.Contains(a.path, strings.TrimPrefix(a.Version, "v"))
}

func related(a, b artifact) bool {
	return a.Name == b.Name ||
		slices.ContainsFunc(a.CRDs, func(x model.CRD) bool {
			return slices.ContainsFunc(b.CRDs, func(y model.CRD) bool { return x.Name == y.Name })
		}) ||
		len(a.Images) > 0 && len(b.Images) > 0 && !slices.ContainsFunc(a.Images, func(x string) bool {
			return !slices.ContainsFunc(b.Images, func(y string) bool { return model.ParseImage(x).Repository == model.ParseImage(y).Repository })
		})
}
