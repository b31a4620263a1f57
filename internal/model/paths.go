package model

import "net/url"

// APIPrefix is where the API lies below the hub's base URL.
const APIPrefix = "/api/v1"

// PackagePath returns the API's path for r.
func (r Ref) PackagePath() string { return APIPrefix + "/packages/" + r.String() }

// ReleasePath returns the API's path for one release of r.
func (r Ref) ReleasePath(version string) string {
	return r.PackagePath() + "/releases/" + url.PathEscape(version)
}

// ManifestsPath returns the API's path for a bundle rendered to plain
// manifests. The namespace is in the path so that a static host can serve it.
func (r Ref) ManifestsPath(version, namespace string) string {
	return r.ReleasePath(version) + "/manifests/" + url.PathEscape(namespace) + ".yaml"
}

// FilePath returns the API's path for a stored file. name is for the client's sake.
func FilePath(d Digest, name string) string {
	return APIPrefix + "/files/" + d.Hex() + "/" + url.PathEscape(name)
}
