package cluster

import (
	"context"
	"path"
	"slices"
	"strings"

	"example.com/hubd/internal/identity"
	"example.com/hubd/internal/model"
)

// maxSharing is how many operators may run one image before it identifies none.
// Two may be a fork and its origin; more share a helper.
const maxSharing = 2

// narrow keeps the matches that pass a test, unless none does.
func narrow(matches []model.Match, keep func(model.Match) bool) []model.Match {
	kept := slices.DeleteFunc(slices.Clone(matches), func(m model.Match) bool { return !keep(m) })
	if len(kept) == 0 {
		return matches
	}
	return kept
}

// sameVersion allows for a leading v, and for OCI's spelling of a plus sign.
func sameVersion(a, b string) bool {
	plain := func(v string) string { return strings.ReplaceAll(strings.TrimPrefix(v, "v"), "_", "+") }
	return plain(a) == plain(b)
}

// byRecord returns the releases that a record may stand for. A match without a
// version is a package of that name that has no such release.
func (s *survey) byRecord(ctx context.Context, r *record) ([]model.Match, error) {
	if r.bundle != "" {
		matches, err := s.lookup(ctx, "name", r.bundle)
		matches = slices.DeleteFunc(slices.Clone(matches), func(m model.Match) bool {
			return m.Ref.Method != r.method || r.Version != "" && !sameVersion(m.Version, r.Version)
		})
		if err != nil || len(matches) > 0 {
			return narrow(matches, func(m model.Match) bool { return m.Ref.Name == r.Name }), err
		}
	}
	if r.Name == "" {
		return nil, nil
	}
	named, err := s.lookup(ctx, "name", r.Name)
	if err != nil {
		return nil, err
	}
	named = slices.DeleteFunc(slices.Clone(named), func(m model.Match) bool { return m.Ref.Method != r.method })
	matches := slices.DeleteFunc(slices.Clone(named), func(m model.Match) bool { return !sameVersion(m.Version, r.Version) })
	if len(matches) == 0 {
		return packagesOf(named), nil
	}
	return s.byChart(ctx, r, narrow(matches, func(m model.Match) bool { return m.Version == r.Version }))
}

// packagesOf returns a match without a version for each package among matches.
func packagesOf(matches []model.Match) (packages []model.Match) {
	for _, m := range matches {
		if bare := (model.Match{Ref: m.Ref}); !slices.Contains(packages, bare) {
			packages = append(packages, bare)
		}
	}
	return packages
}

// byChart tells charts of one name and version apart by what else is recorded.
func (s *survey) byChart(ctx context.Context, r *record, matches []model.Match) ([]model.Match, error) {
	address := func(url string) string { return strings.Trim(url[strings.Index(url, "://")+1:], "/") }
	var alike []model.Match
	for _, m := range matches {
		release, err := s.release(ctx, m)
		switch {
		case err != nil:
			return nil, err
		case r.Evidence == FromArgoCD:
			if release.Helm != nil && address(release.Helm.Repository) == address(r.repository) {
				alike = append(alike, m)
			}
		case r.Evidence != FromHelm, release.AppVersion == r.AppVersion && sameStart(release.Description, r.description):
			alike = append(alike, m)
		}
	}
	if len(alike) > 0 {
		return alike, nil
	}
	r.note("only the chart's name and version match the hub's; it may be a copy, or another chart")
	return matches, nil
}

// sameStart allows for the hub's shortening of a description, and for one that
// it took from elsewhere because the chart has none.
func sameStart(shown, written string) bool {
	const length = 40
	return written == "" || model.OneLine(shown, length) == model.OneLine(written, length)
}

// byImages returns the releases whose controller a workload runs, or else the
// packages whose controller it runs at a tag that none of their releases has.
func (s *survey) byImages(ctx context.Context, w workload) ([]model.Match, error) {
	var all []model.Match
	for _, image := range w.images {
		if model.Untagged(image) {
			image += ":latest" // to the hub, no tag means any
		}
		matches, err := s.byImage(ctx, image)
		if err != nil {
			return nil, err
		}
		// A second image narrows the first one's matches, or else adds its own.
		if both := func(m model.Match) bool { return slices.Contains(matches, m) }; slices.ContainsFunc(all, both) {
			all = narrow(all, both)
		} else {
			all = append(all, matches...)
		}
	}
	if len(all) == 0 {
		return s.byRepositories(ctx, w)
	}
	return narrow(all, func(m model.Match) bool {
		return m.Ref.Method == model.MethodHelm && w.chart == strings.ReplaceAll(m.Ref.Name+"-"+m.Version, "+", "_")
	}), nil
}

func (s *survey) byRepositories(ctx context.Context, w workload) ([]model.Match, error) {
	var all []model.Match
	for _, image := range w.images {
		repository := model.ParseImage(image).Repository
		if !namedLikeController(repository) {
			continue // a chart may run nginx, but not every nginx is that chart
		}
		matches, err := s.byImage(ctx, repository)
		if err != nil {
			return nil, err
		}
		all = append(all, matches...)
	}
	return packagesOf(all), nil
}

func (s *survey) byImage(ctx context.Context, image string) ([]model.Match, error) {
	matches, err := s.lookup(ctx, "image", image)
	if err != nil {
		return nil, err
	}
	var own []model.Match
	runs := map[model.Ref]bool{}
	operators, names := map[string]bool{}, map[string]bool{}
	for _, m := range matches {
		if _, asked := runs[m.Ref]; !asked {
			release, err := s.release(ctx, m)
			if err != nil {
				return nil, err
			}
			if runs[m.Ref] = isController(&release.Release, model.ParseImage(image)); runs[m.Ref] {
				pkg, err := s.pkg(ctx, m.Ref)
				if err != nil {
					return nil, err
				}
				operators[pkg.Operator], names[pkg.Name] = true, true
			}
		}
		if min(len(operators), len(names)) > maxSharing {
			return nil, nil
		}
		if runs[m.Ref] {
			own = append(own, m)
		}
	}
	return own, nil
}

// isController tells an operator's own image from its sidecars, and from the
// software that it manages, which also runs without it.
func isController(r *model.Release, image model.Image) bool {
	if len(r.Workloads) == 0 { // a catalog's entry lists images without their use
		return namedLikeController(image.Repository)
	}
	var evidence identity.Evidence
	evidence.Add(r)
	// A mirror has another repository, but the same digest.
	return slices.Contains(evidence.Controllers, image.Repository) || image.Digest != "" && slices.ContainsFunc(r.Images, func(shipped string) bool {
		original := model.ParseImage(shipped)
		return original.Digest == image.Digest && slices.Contains(evidence.Controllers, original.Repository)
	})
}

func namedLikeController(repository string) bool {
	name := path.Base(repository)
	return strings.Contains(name, "operator") || strings.Contains(name, "controller")
}
