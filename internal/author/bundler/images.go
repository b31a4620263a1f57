package bundler

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"example.com/hubd/internal/footprint"
	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

// setImages lists each image that the Deployments run or name, for mirroring.
// It reads the CSV's old Deployments, to tell their images from those that
// people added, so it must come before they are replaced.
func (p *parts) setImages(csv *yaml.Node) {
	var before, after []manifest.Object
	for _, d := range yamldoc.Items(deploymentsOf(csv)) {
		before = append(before, manifest.Object{Kind: kindDeployment, Node: d})
	}
	for _, d := range p.deployments {
		after = append(after, d.Object)
	}
	old, _ := footprint.Of(before) // the validators tell what does not fit
	now, _ := footprint.Of(after)

	unlisted := slices.Clone(now.Images)
	related := slices.Clone(yamldoc.Items(yamldoc.Get(csv, "spec", "relatedImages")))
	for _, entry := range related {
		unlisted = slices.DeleteFunc(unlisted, func(image string) bool { return image == yamldoc.Text(entry, "image") })
	}
	related = slices.DeleteFunc(related, func(entry *yaml.Node) bool {
		image := yamldoc.Text(entry, "image")
		if slices.Contains(now.Images, image) {
			return false
		}
		i := slices.IndexFunc(unlisted, sameRepository(image))
		generated := slices.Contains(old.Images, image) || i >= 0 && yamldoc.Text(entry, "name") == imageName(image)
		if generated && i >= 0 {
			set(entry, unlisted[i], "image")
			unlisted = slices.Delete(unlisted, i, i+1)
		}
		return generated && i < 0
	})
	for _, image := range unlisted {
		name := imageName(image)
		for n := 2; slices.ContainsFunc(related, func(entry *yaml.Node) bool { return yamldoc.Text(entry, "name") == name }); n++ {
			name = fmt.Sprintf("%s-%d", imageName(image), n)
		}
		related = append(related, nodeOf(fields{"name": name, "image": image}))
	}
	replace(csv, listOf(related), "spec", "relatedImages")

	key := annotation("containerImage")
	written := yamldoc.Text(csv, key...)
	switch i := slices.IndexFunc(now.Images, sameRepository(written)); {
	case slices.Contains(now.Images, written):
	case i >= 0:
		set(csv, now.Images[i], key...)
	case written == "" || slices.Contains(old.Images, written):
		replace(csv, controllerImage(now.Workloads), key...)
	}
}

func sameRepository(image string) func(string) bool {
	return func(other string) bool {
		return model.ParseImage(other).Repository == model.ParseImage(image).Repository
	}
}

func imageName(image string) string { return path.Base(model.ParseImage(image).Repository) }

// controllerImage passes over the proxies that some scaffolds put first.
func controllerImage(workloads []model.Workload) string {
	for _, w := range workloads {
		for _, c := range w.Containers {
			if !c.Init && !strings.HasSuffix(imageName(c.Image), "-proxy") {
				return c.Image
			}
		}
	}
	return ""
}
