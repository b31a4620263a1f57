package github

import "net/url"

// FileURL returns where a file of the repository's default branch is served.
// Unlike the API, that costs nothing of a rate limit.
func FileURL(address *url.URL, file string) (string, bool) {
	root, owner, name, ok := locate(address)
	if !ok {
		return "", false
	}
	web := &url.URL{Scheme: root.Scheme, Host: root.Host}
	if web.Host == publicAPI {
		web.Host = publicHost
	}
	return web.JoinPath(owner, name, "raw", "HEAD", file).String(), true
}
