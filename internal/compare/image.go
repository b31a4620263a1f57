package compare

import (
	"strings"

	"github.com/distribution/reference"

	"example.com/hubd/internal/model"
)

// SplitImage returns an image's repository, spelled in full, and what follows
// it: the tag, the digest or both. Text that is no image is all repository.
func SplitImage(image string) (repository, version string) {
	named, err := reference.ParseNormalizedNamed(image)
	if err != nil {
		return image, ""
	}
	full := reference.TagNameOnly(named).String()
	return named.Name(), strings.TrimPrefix(full[len(named.Name()):], ":")
}

func imagesByRepository(r *model.Release) map[string][]string {
	versions := map[string][]string{}
	for _, image := range r.Images {
		repository, version := SplitImage(image)
		versions[repository] = append(versions[repository], version)
	}
	return versions
}

func (d *releaseDiff) images() {
	before, after := imagesByRepository(d.from), imagesByRepository(d.to)
	for _, repository := range keysOfBoth(before, after) {
		was, is := before[repository], after[repository]
		gone, added := without(was, is), without(is, was)
		switch {
		case was == nil && complete(d.from, model.AreaImages):
			d.add(model.AreaImages, Review, repository, "a new image, at %s", enumerate(is))
		case is == nil && complete(d.to, model.AreaImages):
			d.add(model.AreaImages, Safe, repository, "no longer used")
		case was == nil || is == nil:
		case len(gone) > 0 && len(added) > 0:
			d.add(model.AreaImages, Safe, repository, "changed from %s to %s", enumerate(gone), enumerate(added))
		case len(added) > 0:
			d.add(model.AreaImages, Safe, repository, "now also used at %s", enumerate(added))
		case len(gone) > 0:
			d.add(model.AreaImages, Safe, repository, "no longer used at %s", enumerate(gone))
		}
	}
}
