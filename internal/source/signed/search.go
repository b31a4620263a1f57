package signed

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/format/signature"
	"example.com/hubd/internal/model"
)

const (
	provenanceLayer     = "application/vnd.cncf.helm.chart.provenance.v1.prov"
	bundlePrefix        = "application/vnd.dev.sigstore.bundle"
	signatureAnnotation = "dev.cosignproject.cosign/signature"
	// maxSignatures bounds the requests for one artifact, in each form.
	maxSignatures = 10
)

// Beside searches for the provenance file next to the chart archive at address.
func Beside(client *fetch.Client, address string, archive model.Digest) Search {
	return func(ctx context.Context) ([]signature.Signature, error) {
		u, err := url.Parse(address)
		if err != nil {
			return nil, err
		}
		u.Path, u.RawPath = u.Path+".prov", u.EscapedPath()+".prov"
		data, err := client.Bytes(ctx, u.String(), maxSize)
		if !signature.IsProvenance(data) {
			return nil, unlessAbsent(err)
		}
		return []signature.Signature{signature.Provenance{File: data, Archive: archive}}, nil
	}
}

// unlessAbsent also passes over a refusal, which is how buckets say "not here".
func unlessAbsent(err error) error {
	if p, ok := errors.AsType[model.Problem](err); ok && (p.Code == model.CodeNotFound || p.Code == model.CodeUnauthorized) {
		return nil
	}
	return err
}

// Tags returns the tags under which a registry may keep a manifest's signatures:
// cosign's own, and the one that stands in for the referrers API.
func Tags(manifest name.Digest) []string {
	tag := strings.Replace(manifest.DigestStr(), ":", "-", 1)
	return []string{tag + ".sig", tag}
}

// HoldsProvenance reports whether a chart was pushed with its provenance file.
func HoldsProvenance(a *fetch.Artifact) bool { return slices.ContainsFunc(a.Layers, isProvenance) }

func isProvenance(layer v1.Descriptor) bool { return layer.MediaType == provenanceLayer }

// InChart searches a chart's own layers, and then as [Attached] does.
func InChart(registry *fetch.Registry, a *fetch.Artifact, archive model.Digest) Search {
	return func(ctx context.Context) ([]signature.Signature, error) {
		var found []signature.Signature
		if i := slices.IndexFunc(a.Layers, isProvenance); i >= 0 {
			data, err := registry.Blob(ctx, a, a.Layers[i], maxSize)
			if err != nil {
				return nil, err
			}
			found = append(found, signature.Provenance{File: data, Archive: archive})
		}
		attached, err := Attached(registry, a.Ref)(ctx)
		return append(found, attached...), err
	}
}

// Attached searches for cosign's signatures of ref, by tag and as referrers.
func Attached(registry *fetch.Registry, ref name.Reference) Search {
	return func(ctx context.Context) ([]signature.Signature, error) {
		subject, pinned := ref.(name.Digest)
		if !pinned {
			var err error
			if subject, err = registry.Resolve(ctx, ref); err != nil {
				return nil, err
			}
		}
		holders := []name.Reference{subject.Context().Tag(Tags(subject)[0])}
		referrers, err := registry.Referrers(ctx, subject)
		if unlessAbsent(err) != nil {
			return nil, err
		}
		for _, referrer := range referrers {
			if len(holders) <= maxSignatures && mayHoldSignature(referrer.ArtifactType) {
				holders = append(holders, subject.Context().Digest(referrer.Digest.String()))
			}
		}
		var found []signature.Signature
		for _, holder := range holders {
			held, err := signaturesIn(ctx, registry, holder, model.Digest(subject.DigestStr()))
			if found = append(found, held...); unlessAbsent(err) != nil {
				return found, err
			}
		}
		return found, nil
	}
}

// mayHoldSignature admits the empty type too: some registries report a
// referrer's configuration in place of its artifact type.
func mayHoldSignature(artifactType string) bool {
	return strings.HasPrefix(artifactType, bundlePrefix) || strings.HasPrefix(artifactType, "application/vnd.dev.cosign.artifact.sig") ||
		artifactType == "application/vnd.oci.empty.v1+json" || artifactType == ""
}

func signaturesIn(ctx context.Context, registry *fetch.Registry, holder name.Reference, subject model.Digest) ([]signature.Signature, error) {
	a, err := registry.Artifact(ctx, holder)
	if err != nil {
		return nil, err
	}
	var found []signature.Signature
	for _, layer := range a.Layers[max(len(a.Layers)-maxSignatures, 0):] { // cosign appends
		detached := layer.Annotations[signatureAnnotation]
		if layer.Size > maxSize || detached == "" && !strings.HasPrefix(string(layer.MediaType), bundlePrefix) {
			continue
		}
		data, err := registry.Blob(ctx, a, layer, maxSize)
		if err != nil {
			return found, err
		}
		if detached != "" {
			found = append(found, signature.SimpleSigning{Payload: data, Signature: detached, Manifest: subject})
		} else if bundle, ok := signature.ParseBundle(data, subject); ok {
			found = append(found, bundle)
		}
	}
	return found, nil
}
