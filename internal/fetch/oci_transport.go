package fetch

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"

	"example.com/hubd/internal/model"
)

// A registryTransport adds to a client what only registries need.
type registryTransport struct{ client *Client }

func (t registryTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Scheme != "https" && !isLoopback(req.URL.Host) {
		return nil, errors.New("a registry must use HTTPS, unless it is on loopback")
	}
	resp, err := t.client.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	first := req
	for first.Response != nil && first.Response.Request != nil {
		first = first.Response.Request
	}
	if !strings.Contains(first.URL.Path, "/blobs/sha") { // blobs have limits of their own
		resp.Body = http.MaxBytesReader(nil, resp.Body, t.client.Policy().Limits.File)
	}
	return resp, nil
}

func isLoopback(host string) bool {
	addr, ok := literal((&url.URL{Host: host}).Hostname())
	return ok && addr.IsLoopback()
}

// A registryLogin is the only keychain that the hub has: the machine's own
// Docker configuration and credential helpers are never asked.
type registryLogin struct {
	registry string
	config   authn.AuthConfig
}

func (l registryLogin) Resolve(target authn.Resource) (authn.Authenticator, error) {
	if registryName(target.RegistryStr()) != l.registry || l.config == (authn.AuthConfig{}) {
		return authn.Anonymous, nil
	}
	return authn.FromConfig(l.config), nil
}

func (c *Client) registryLogin() (registryLogin, error) {
	host, isRegistry := strings.CutPrefix(c.origin, OCIScheme)
	if !isRegistry {
		return registryLogin{}, nil
	}
	login := registryLogin{registry: registryName(strings.TrimSuffix(host, ":"))}
	switch secrets := c.credentials; {
	case secrets.Username != "" || secrets.Password != "":
		login.config = authn.AuthConfig{Username: secrets.Username, Password: cmp.Or(secrets.Password, secrets.Token)}
	case secrets.Token != "":
		login.config = authn.AuthConfig{RegistryToken: secrets.Token}
	case secrets.DockerConfig != "":
		var file struct{ Auths map[string]authn.AuthConfig }
		if json.Unmarshal([]byte(secrets.DockerConfig), &file) != nil { // its error could quote a secret
			return login, model.Problemf(model.CodeInvalidSource, "", "dockerConfig is not a valid Docker config.json")
		}
		for server, config := range file.Auths {
			if registryName(server) == login.registry {
				login.config = config
			}
		}
		if login.config == (authn.AuthConfig{}) {
			return login, model.Problemf(model.CodeInvalidSource, "", "dockerConfig holds no login for %s", login.registry).
				WithFix("put the login under auths: credential helpers are not run")
		}
	}
	return login, nil
}

// registryName returns one spelling for the ways in which a registry is written.
func registryName(server string) string {
	if _, rest, hasScheme := strings.Cut(server, "://"); hasScheme {
		server = rest
	}
	host, _, _ := strings.Cut(strings.ToLower(server), "/")
	if host = strings.TrimSuffix(host, ":443"); host == "index.docker.io" || host == "registry-1.docker.io" {
		return "docker.io"
	}
	return host
}
