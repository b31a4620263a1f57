package footprint

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

// podSpecs says where each kind of workload keeps its pod's spec.
var podSpecs = map[string][]string{
	"Pod":                   {"spec"},
	"Deployment":            {"spec", "template", "spec"},
	"DeploymentConfig":      {"spec", "template", "spec"},
	"StatefulSet":           {"spec", "template", "spec"},
	"DaemonSet":             {"spec", "template", "spec"},
	"ReplicaSet":            {"spec", "template", "spec"},
	"ReplicationController": {"spec", "template", "spec"},
	"Job":                   {"spec", "template", "spec"},
	"CronJob":               {"spec", "jobTemplate", "spec", "template", "spec"},
}

// A PodSpec is the part of a pod's spec that a footprint needs.
type PodSpec struct {
	ServiceAccountName, ServiceAccount string
	Containers, InitContainers         []Container
}

// A Container is the part of a container that a footprint needs.
type Container struct {
	Name, Image string
	Args        []string
	Env         []struct{ Name, Value string }
}

func (b *Builder) addIfWorkload(o manifest.Object) {
	keys, ok := podSpecs[o.Kind]
	// Helm installs no test hook.
	if !ok || strings.HasPrefix(yamldoc.Text(o.Node, "metadata", "annotations", "helm.sh/hook"), "test") {
		return
	}
	var pod PodSpec
	b.decode(o, &pod, keys, model.AreaWorkloads, model.AreaImages)
	b.AddWorkload(o.Kind, o.Name, pod)
	for key, value := range yamldoc.Fields(yamldoc.Get(o.Node, "metadata", "annotations")) {
		b.AddImagesNamedIn(key.Value, value.Value)
	}
}

// AddWorkload takes in a workload, with the images that it runs and names.
func (b *Builder) AddWorkload(kind, name string, pod PodSpec) {
	w := model.Workload{Kind: kind, Name: name, ServiceAccount: cmp.Or(pod.ServiceAccountName, pod.ServiceAccount, "default")}
	for i, c := range slices.Concat(pod.Containers, pod.InitContainers) {
		w.Containers = append(w.Containers, model.Container{Name: c.Name, Image: strings.TrimSpace(c.Image), Init: i >= len(pod.Containers)})
		b.AddImage(c.Image)
		for _, variable := range c.Env {
			b.AddImagesNamedIn(variable.Name, variable.Value)
		}
		for _, arg := range c.Args {
			flag, value, _ := strings.Cut(arg, "=")
			b.AddImagesNamedIn(flag, value)
		}
	}
	b.footprint.Workloads = append(b.footprint.Workloads, w)
}

// AddImage takes in an image that is known to be one.
func (b *Builder) AddImage(image string) {
	if image = strings.TrimSpace(image); image != "" {
		b.footprint.Images = append(b.footprint.Images, image)
	}
}

// pinnedImage wants a tag or a digest: without one, a value is more often a
// registry, a prefix or a path than an image.
var pinnedImage = regexp.MustCompile(`^[a-z0-9][\w.-]*(:\d+/[\w.-]+)?(/[\w.-]+)*(:\w[\w.-]*|(:\w[\w.-]*)?@sha256:[0-9a-f]{64})$`)

// AddImagesNamedIn takes in the images in the value of an environment variable,
// flag or annotation whose name speaks of images. The value may be a list, also
// of key=image pairs.
func (b *Builder) AddImagesNamedIn(name, value string) {
	if !strings.Contains(strings.ToLower(name), "image") {
		return
	}
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(" \t\r\n,;=\"'[]{}", r) }) {
		if pinnedImage.MatchString(word) && !strings.HasPrefix(word, "sha256:") {
			b.AddImage(word)
		}
	}
}
