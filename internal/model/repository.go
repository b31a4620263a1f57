package model

import (
	"encoding/hex"
	"net/url"
	"regexp"
	"strings"
)

// The top folders of the hub's own OCI repositories.
const (
	CatalogsFolder = "catalogs"
	BundlesFolder  = "bundles"
)

// CatalogTag is the one tag of a catalog's image.
const CatalogTag = "latest"

// RegistryHost returns the host in the names of a hub's images, and whether clusters
// can pull from it: they need HTTPS, and look for a registry at the root of a host.
func RegistryHost(baseURL string) (host string, pullable bool) {
	base, err := url.Parse(baseURL)
	if err != nil || base.Host == "" {
		return "", false
	}
	secure := base.Scheme == "https"
	// Clients take a host with neither a dot nor a port for an account on Docker Hub.
	if host = strings.ToLower(base.Host); !strings.ContainsAny(host, ".:") {
		host += map[bool]string{true: ":443", false: ":80"}[secure]
	}
	return host, secure && strings.Trim(base.Path, "/") == ""
}

// RepositoryName returns the OCI name for a source, or for a source and a package.
func RepositoryName(folder string, names ...string) string {
	for _, name := range names {
		if !repositoryPart.MatchString(name) || strings.HasPrefix(name, spelledOut) {
			name = spelledOut + hex.EncodeToString([]byte(name))
		}
		folder += "/" + name
	}
	return folder
}

// NameIn returns the name that one part of a [RepositoryName] stands for, and
// whether OCI allows that part.
func NameIn(part string) (name string, valid bool) {
	if digits, found := strings.CutPrefix(part, spelledOut); found {
		if raw, err := hex.DecodeString(digits); err == nil {
			return string(raw), repositoryPart.MatchString(part)
		}
	}
	return part, repositoryPart.MatchString(part)
}

// spelledOut starts the hex digits of a name that OCI does not allow, such as one with a capital.
const spelledOut = "0x"

var repositoryPart = regexp.MustCompile(`^[a-z0-9]+((\.|_|__|-+)[a-z0-9]+)*$`)
