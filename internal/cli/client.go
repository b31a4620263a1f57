package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"example.com/hubd/internal/model"
)

// DefaultHub is where hubd serve listens unless told otherwise.
const DefaultHub = "http://127.0.0.1:8080"

const (
	requestTimeout = time.Minute
	maxReply       = 64 << 20
)

// A Client calls a hub's API.
type Client struct {
	Hub   string // the base URL
	Token string // sent as a bearer token, if set
}

// Get reads the JSON at path, which starts with [model.APIPrefix], into reply.
func (c *Client) Get(ctx context.Context, path string, query url.Values, reply any) error {
	if len(query) > 0 {
		path += "?" + query.Encode()
	}
	return c.Do(ctx, http.MethodGet, path, nil, reply)
}

// Do sends body as JSON and reads the answer into reply; either may be nil. A
// reply of type *[]byte gets the answer as it is. A refusal is an [*APIError].
func (c *Client) Do(ctx context.Context, method, path string, body, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request, err := c.newRequest(ctx, method, path, body)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return fmt.Errorf("cannot reach the hub at %s (start one with hubd serve, or name another with --hub): %w", request.URL.Host, errors.Unwrap(err))
	}
	defer response.Body.Close()
	data, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReply))
	if err != nil {
		return fmt.Errorf("read the hub's reply: %w", err)
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		return refusal(response, data)
	}
	switch reply := reply.(type) {
	case nil:
	case *[]byte:
		*reply = data
	default:
		if err := json.Unmarshal(data, reply); err != nil {
			return fmt.Errorf("%s does not answer as a hub does (check --hub): %w", request.URL.Redacted(), err)
		}
	}
	return nil
}

func (c *Client) newRequest(ctx context.Context, method, path string, body any) (*http.Request, error) {
	if !model.IsWebURL(c.Hub) {
		return nil, model.Errorf(model.ErrInvalid, "--hub needs an http or https address, such as %s", DefaultHub)
	}
	var content []byte
	if body != nil {
		var err error
		if content, err = json.Marshal(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(c.Hub, "/")+path, bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	return request, nil
}

// An APIError is a hub's refusal, from its RFC 9457 problem details.
type APIError struct {
	Status int    `json:"-"`
	Title  string `json:"title"`
	Detail string `json:"detail"`
}

func refusal(response *http.Response, data []byte) *APIError {
	e := &APIError{Status: response.StatusCode}
	if json.Unmarshal(data, e) != nil || e.Title+e.Detail == "" { // from a proxy, or no hub at all
		e.Title = fmt.Sprintf("%s answered %d %s", response.Request.URL.Redacted(), e.Status, http.StatusText(e.Status))
	}
	return e
}

func (e *APIError) Error() string {
	text := line(cmp.Or(e.Detail, e.Title))
	if e.Status == http.StatusUnauthorized {
		text += " (give a token with --token or HUBD_TOKEN)"
	}
	return text
}

// Unwrap returns the cause that the status stands for, such as [model.ErrNotFound].
func (e *APIError) Unwrap() error {
	return map[int]error{
		http.StatusBadRequest:   model.ErrInvalid,
		http.StatusUnauthorized: model.ErrUnauthorized,
		http.StatusForbidden:    model.ErrForbidden,
		http.StatusNotFound:     model.ErrNotFound,
		http.StatusConflict:     model.ErrConflict,
	}[e.Status]
}

// Operator returns the listing with a slug.
func (c *Client) Operator(ctx context.Context, slug string) (*model.Operator, error) {
	return get[model.Operator](ctx, c, model.APIPrefix+"/operators/"+url.PathEscape(slug), nil)
}

// Package returns a package with its channels and history.
func (c *Client) Package(ctx context.Context, ref model.Ref) (*model.Package, error) {
	return get[model.Package](ctx, c, ref.PackagePath(), nil)
}

// Release returns one release of a package.
func (c *Client) Release(ctx context.Context, ref model.Ref, version string) (*model.ReleaseDetail, error) {
	return get[model.ReleaseDetail](ctx, c, ref.ReleasePath(version), nil)
}

func get[T any](ctx context.Context, c *Client, path string, query url.Values) (*T, error) {
	reply := new(T)
	if err := c.Get(ctx, path, query, reply); err != nil {
		return nil, err
	}
	return reply, nil
}
