package fetch

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"example.com/hubd/internal/model"
)

// OCIScheme starts the address of something in a registry.
const OCIScheme = "oci://"

// Bounds on a repository's listing, which a registry could page without end.
const (
	maxTags     = 200_000
	maxTagPages = 4000
)

// A Registry reads from OCI registries through a [Client], and keeps their
// tokens for as long as it is used. Its errors are [model.Problem] values.
type Registry struct {
	client *Client
	puller *remote.Puller
}

// Registry returns c as a client of registries.
func (c *Client) Registry() (*Registry, error) {
	login, err := c.registryLogin()
	if err != nil {
		return nil, model.AsProblem(err, model.CodeInvalidSource, "")
	}
	puller, err := remote.NewPuller(
		remote.WithTransport(registryTransport{c}),
		remote.WithAuthFromKeychain(login),
		remote.WithRetryBackoff(remote.Backoff{Steps: 1}), // the next sync tries again
		remote.WithRetryStatusCodes(),
		remote.WithJobs(maxConnsPerHost),
	)
	return &Registry{client: c, puller: puller}, err
}

// ParseReference reads an oci:// address or an image's name. Without a tag or a
// digest, it refers to the tag "latest".
func ParseReference(address string) (name.Reference, error) {
	text, isURL := strings.CutPrefix(strings.TrimRight(address, "/"), OCIScheme)
	host, rest, _ := strings.Cut(text, "/")
	var options []name.Option
	if isURL && !strings.ContainsAny(host, ".:") { // in an image's name, that would be a user of Docker Hub
		text, options = rest, append(options, name.WithDefaultRegistry(host))
	}
	if isLoopback(host) {
		options = append(options, name.Insecure)
	}
	ref, err := name.ParseReference(text, options...)
	if err != nil || isURL && rest == "" {
		return nil, model.Problemf(model.CodeInvalidField, Redact(address), "it is not the address of anything in a registry").
			WithFix("write it like registry.example.com/team/name:1.2.3, with the name in lower case")
	}
	return ref, nil
}

// Tags returns all tags of a repository.
func (r *Registry) Tags(ctx context.Context, repository name.Repository) ([]string, error) {
	pages, err := r.puller.Lister(ctx, repository)
	if err != nil {
		return nil, explainRegistry(err, repository.Name())
	}
	var tags []string
	for read := 0; pages.HasNext(); read++ {
		page, err := pages.Next(ctx)
		if err != nil {
			return nil, explainRegistry(err, repository.Name())
		}
		if tags = append(tags, page.Tags...); len(tags) > maxTags || read >= maxTagPages {
			return nil, model.Problemf(model.CodeTooLarge, OCIScheme+repository.Name(), "its list of tags is over the limit of %d tags or %d pages", maxTags, maxTagPages)
		}
	}
	return tags, nil
}

// Resolve returns the digest that ref stands for now. Registries do not count it as a pull.
func (r *Registry) Resolve(ctx context.Context, ref name.Reference) (name.Digest, error) {
	found, err := r.puller.Head(ctx, ref)
	if err != nil {
		// The digest header is optional, and the reply to HEAD gives no reason.
		got, err := r.puller.Get(ctx, ref)
		if err != nil {
			return name.Digest{}, explainRegistry(err, ref.Name())
		}
		found = &got.Descriptor
	}
	return ref.Context().Digest(found.Digest.String()), nil
}

// An Artifact is the manifest of an image, a chart or a signature.
type Artifact struct {
	v1.Manifest
	// Ref is what was asked for, by its digest. That may be an index of images.
	Ref name.Digest
}

// Artifact returns the manifest at ref. Of an index, it takes an image for Linux.
func (r *Registry) Artifact(ctx context.Context, ref name.Reference) (*Artifact, error) {
	if r.client.OutOfReach("https://" + ref.Context().RegistryStr()) {
		return nil, Explain(offline(ref.Context().RegistryStr()), OCIScheme+ref.Name())
	}
	got, err := r.puller.Get(ctx, ref)
	if err != nil {
		return nil, explainRegistry(err, ref.Name())
	}
	a := &Artifact{Ref: ref.Context().Digest(got.Digest.String())}
	if got.MediaType.IsIndex() {
		if got, err = r.imageOf(ctx, ref.Context(), got.Manifest); err != nil {
			return nil, explainRegistry(err, ref.Name())
		}
	}
	if err := json.Unmarshal(got.Manifest, &a.Manifest); err != nil {
		return nil, explainRegistry(err, ref.Name())
	}
	return a, nil
}

func (r *Registry) imageOf(ctx context.Context, repository name.Repository, index []byte) (*remote.Descriptor, error) {
	parsed, err := v1.ParseIndexManifest(bytes.NewReader(index))
	if err != nil {
		return nil, err
	}
	for _, image := range parsed.Manifests {
		// Bundles and catalogs hold the same files on any processor.
		if image.MediaType.IsImage() && (image.Platform == nil || image.Platform.OS == "linux") {
			return r.puller.Get(ctx, repository.Digest(image.Digest.String()))
		}
	}
	return nil, errors.New("the index holds no image for Linux")
}

// Blob returns a layer or the configuration of a, checked against its digest.
func (r *Registry) Blob(ctx context.Context, a *Artifact, blob v1.Descriptor, limit int64) ([]byte, error) {
	body, err := r.open(ctx, a, blob, limit)
	if err != nil {
		return nil, explainRegistry(err, a.Ref.Name())
	}
	defer body.Close()
	data, err := io.ReadAll(body)
	if err != nil {
		return nil, explainRegistry(err, a.Ref.Name())
	}
	return data, nil
}

func (r *Registry) open(ctx context.Context, a *Artifact, blob v1.Descriptor, limit int64) (io.ReadCloser, error) {
	if blob.Size > limit {
		return nil, TooLarge("", limit)
	}
	layer, err := r.puller.Layer(ctx, a.Ref.Context().Digest(blob.Digest.String()))
	if err != nil {
		return nil, err
	}
	body, err := layer.Compressed()
	if err != nil {
		return nil, err
	}
	return http.MaxBytesReader(nil, body, limit), nil
}

// Referrers returns the manifests that are attached to subject.
func (r *Registry) Referrers(ctx context.Context, subject name.Digest) ([]v1.Descriptor, error) {
	index, err := remote.Referrers(subject, remote.Reuse(r.puller), remote.WithContext(ctx))
	if err != nil {
		return nil, explainRegistry(err, subject.Name())
	}
	listed, err := index.IndexManifest()
	if err != nil {
		return nil, explainRegistry(err, subject.Name())
	}
	return listed.Manifests, nil
}

func explainRegistry(err error, ref string) model.Problem {
	if refusal, ok := errors.AsType[*transport.Error](err); ok {
		return ExplainStatus(refusal.StatusCode, OCIScheme+ref) // the library's text may quote a signed URL
	}
	return Explain(err, OCIScheme+ref)
}
