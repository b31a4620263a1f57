package model

import "strings"

// An Image is an image reference in one spelling, so that "nginx" equals
// "docker.io/library/nginx:latest".
type Image struct {
	Repository string // with its registry
	Tag        string
	Digest     Digest
}

// ParseImage splits a reference. It is lenient, since manifests name images
// that no registry would accept.
func ParseImage(reference string) Image {
	if _, bare, found := strings.Cut(reference, "://"); found { // as skopeo and a Pod's status write it
		reference = bare
	}
	rest, digest, _ := strings.Cut(strings.TrimSpace(reference), "@")
	image := Image{Repository: rest, Digest: Digest(strings.ToLower(digest))}
	if repository, tag, found := strings.CutLast(rest, ":"); found && !strings.Contains(tag, "/") {
		image.Repository, image.Tag = repository, tag
	}
	if image.Tag == "" && digest == "" {
		image.Tag = "latest"
	}
	registry, path, found := strings.Cut(strings.ToLower(image.Repository), "/")
	if !found || !strings.ContainsAny(registry, ".:") && registry != "localhost" {
		registry, path = "docker.io", strings.ToLower(image.Repository)
	}
	if registry == "docker.io" || strings.HasSuffix(registry, ".docker.io") {
		registry = "docker.io"
		if !strings.Contains(path, "/") {
			path = "library/" + path
		}
	}
	image.Repository = registry + "/" + path
	return image
}

// Untagged reports whether a reference has neither a tag nor a digest.
func Untagged(reference string) bool {
	return !strings.ContainsAny(reference[strings.LastIndex(reference, "/")+1:], ":@")
}
