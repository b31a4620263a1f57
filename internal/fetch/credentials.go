package fetch

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"

	"example.com/hubd/internal/model"
)

// Credentials are the values behind a source's [model.Auth].
type Credentials struct {
	Username, Password, Token string
	DockerConfig              string // the content of a config.json
}

// String keeps the values out of logs.
func (Credentials) String() string { return "[credentials]" }

func (c Credentials) authorize(req *http.Request) {
	switch {
	case c.Username != "" || c.Password != "":
		req.SetBasicAuth(c.Username, cmp.Or(c.Password, c.Token))
	case c.Token != "":
		req.Header.Set("Authorization", "Bearer "+c.Token)
	}
}

// IsReference reports whether s points at a secret instead of being one.
func IsReference(s string) bool {
	return strings.HasPrefix(s, "env:") || strings.HasPrefix(s, "file:")
}

// Secret returns the value that an "env:NAME" or "file:PATH" reference points at.
func Secret(reference string) (string, error) {
	if name, ok := strings.CutPrefix(reference, "env:"); ok {
		value := strings.TrimSpace(os.Getenv(name))
		if value == "" {
			return "", fmt.Errorf("the environment variable %s is not set", name)
		}
		return value, nil
	}
	if path, ok := strings.CutPrefix(reference, "file:"); ok {
		value, err := os.ReadFile(path)
		return strings.TrimSpace(string(value)), err
	}
	return "", model.Errorf(model.ErrInvalid, "a secret must be a reference: env:NAME or file:PATH")
}

func resolveCredentials(auth *model.Auth) (Credentials, error) {
	if auth == nil {
		return Credentials{}, nil
	}
	c := Credentials(*auth)
	for _, field := range []*string{&c.Username, &c.Password, &c.Token, &c.DockerConfig} {
		if *field == "" || field == &c.Username && !IsReference(*field) {
			continue
		}
		var err error
		if *field, err = Secret(*field); err != nil {
			return Credentials{}, fmt.Errorf("read the source's credentials: %w", err)
		}
	}
	return c, nil
}

// tlsConfig trusts the authorities in caFile beside the system's.
func tlsConfig(caFile string) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if caFile == "" {
		return config, nil
	}
	pem, err := os.ReadFile(caFile)
	if err != nil {
		return nil, fmt.Errorf("read caFile: %w", err)
	}
	if config.RootCAs, err = x509.SystemCertPool(); err != nil {
		return nil, err
	}
	if !config.RootCAs.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("caFile %s holds no PEM certificate", caFile)
	}
	return config, nil
}

// origin returns u's scheme, host and port, in one spelling.
func origin(u *url.URL) string {
	port := cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	return u.Scheme + "://" + net.JoinHostPort(strings.ToLower(u.Hostname()), port)
}
