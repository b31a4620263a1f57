package fetch

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"time"

	"example.com/hubd/internal/model"
)

const (
	userAgent       = "hubd"
	maxConnsPerHost = 6
)

// A Client makes the requests of one sync of one source. It is also an
// [http.RoundTripper], for libraries that take one.
type Client struct {
	*network
	origin      string
	credentials Credentials
}

// NewClient returns a client for source. The zero Source is a stranger's: it
// reaches public addresses only. Credentials are sent to the origin of an
// http(s) source by themselves; a registry's are left to its own protocol.
func NewClient(policy Policy, source model.Source) (*Client, error) {
	address, err := url.Parse(source.URL)
	if err != nil {
		address = &url.URL{} // a local path need not parse
	}
	credentials, err := resolveCredentials(source.Auth)
	if err != nil {
		return nil, err
	}
	config, err := tlsConfig(source.CAFile)
	if err != nil {
		return nil, err
	}
	policy.Stall = cmp.Or(policy.Stall, time.Minute)
	g := guard{Policy: policy, curated: source.Curated}
	if source.Curated {
		g.ownHost = address.Hostname()
	}
	return &Client{network: newNetwork(g, config), origin: origin(address), credentials: credentials}, nil
}

// Policy returns the policy that c applies.
func (c *Client) Policy() Policy { return c.guard.Policy }

// Credentials returns what c sends to its origin.
func (c *Client) Credentials() Credentials { return c.credentials }

// As returns a client that shares c's connections and quota, but sends these
// credentials, to the origin of address only.
func (c *Client) As(address *url.URL, credentials Credentials) *Client {
	return &Client{network: c.network, origin: origin(address), credentials: credentials}
}

// Aside returns a client for what a source can do without, such as an icon. It
// shares c's connections and quota, but a host that asks it to wait, or does not
// answer it, holds up neither c nor the source's next poll.
func (c *Client) Aside() *Client {
	n := *c.network
	n.restraint = c.aside
	return &Client{network: &n, origin: c.origin, credentials: c.credentials}
}

// OutOfReach reports whether address is sure to fail because the hub is offline.
func (c *Client) OutOfReach(address string) bool {
	u, err := url.Parse(address)
	if err != nil || !c.guard.Offline {
		return false
	}
	addr, ok := literal(u.Hostname())
	return !ok || !addr.IsLoopback()
}

// RoundTrip implements [http.RoundTripper]. Since each redirect is a round trip
// of its own, credentials cannot follow one to another origin.
func (c *Client) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Del("Referer") // would repeat a signed query to the next host
	if req.Header.Get("User-Agent") == "" {
		req.Header.Set("User-Agent", userAgent)
	}
	if origin(req.URL) == c.origin && req.Header.Get("Authorization") == "" {
		c.credentials.authorize(req)
	}
	return c.send(req)
}

// HTTP returns c as an [http.Client].
func (c *Client) HTTP() *http.Client { return &http.Client{Transport: c} }

// Get requests address and returns a 200 or 304 response, whose body fails
// past limit bytes. Any error is a [model.Problem].
func (c *Client) Get(ctx context.Context, address string, header http.Header, limit int64) (*http.Response, error) {
	if !model.IsWebURL(address) {
		return nil, model.Problemf(model.CodeAddressRefused, Redact(address), "only http and https addresses can be fetched")
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, http.NoBody)
	if err != nil {
		return nil, Explain(err, address)
	}
	if header != nil {
		req.Header = header
	}
	resp, err := c.HTTP().Do(req)
	if err != nil {
		return nil, Explain(err, address)
	}
	switch {
	case resp.StatusCode != http.StatusOK && resp.StatusCode != http.StatusNotModified:
		err = ExplainStatus(resp.StatusCode, address)
	case resp.ContentLength > limit:
		err = TooLarge(Redact(address), limit)
	}
	if err != nil {
		_ = resp.Body.Close()
		return nil, err
	}
	resp.Body = &explainedBody{ReadCloser: http.MaxBytesReader(nil, resp.Body, limit), address: address}
	return resp, nil
}

// Bytes returns the content at address. Any error is a [model.Problem].
func (c *Client) Bytes(ctx context.Context, address string, limit int64) ([]byte, error) {
	resp, err := c.Get(ctx, address, nil, limit)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	return io.ReadAll(resp.Body)
}

type explainedBody struct {
	io.ReadCloser
	address string
}

func (b *explainedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // a reader ends with the bare one
		err = Explain(err, b.address)
	}
	return n, err
}
