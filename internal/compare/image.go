package compare

import (
	"strings"

	"example.com/hubd/internal/model"
)

// imagesByRepository lists the tags and digests in use of each repository.
func imagesByRepository(r *model.Release) map[string][]string {
	versions := map[string][]string{}
	for _, reference := range r.Images {
		image := model.ParseImage(reference)
		versions[image.Repository] = append(versions[image.Repository], strings.Trim(image.Tag+"@"+string(image.Digest), "@"))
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
