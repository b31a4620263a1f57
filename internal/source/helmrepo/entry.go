package helmrepo

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/format/helm"
	"example.com/hubd/internal/format/signature"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/source/chart"
	"example.com/hubd/internal/source/signed"
)

// read returns the release that an index entry points at.
func (repo *repository) read(ctx context.Context, e *helm.Entry) (source.Result, error) {
	address, err := repo.resolve(e)
	if err != nil {
		return source.Result{}, err
	}
	promised, _ := model.ParseDigest(e.Digest) // only a hint; what is no digest promises nothing
	subject := signed.Subject{Package: e.Chart, Path: fetch.Redact(address)}
	if newest := repo.newest[e.Chart]; newest != e {
		subject.Newest = func(ctx context.Context) ([]signature.Signature, error) { return repo.signaturesOf(ctx, newest) }
	}
	var result source.Result
	if isOCI(address) {
		result, err = repo.pullAddress(ctx, taggedAddress(address, e.Version), subject)
	} else {
		result, err = repo.download(ctx, address, promised, subject)
	}
	release := result.Release
	if release == nil {
		return result, err
	}
	offerAs(&result, subject.Path, strings.TrimSuffix(fetch.Redact(repo.folder.String()), "/"), e.Chart, e.Version)
	if !e.Created.IsZero() {
		release.Published = e.Created.UTC()
	}
	if promised != "" && promised != release.Digest && !slices.Contains(release.KnownAs, promised) {
		release.KnownAs = append(release.KnownAs, promised)
		result.Problems = append(result.Problems,
			model.Warningf(model.CodeDigestMismatch, subject.Path, "the index gives the digest %s, but the archive has %s", promised, release.Digest).
				WithFix("run helm repo index again").AsTransient())
	}
	return result, nil
}

// resolve returns an entry's address. As in Helm, a relative one inherits the
// repository's query, which may be what opens a bucket.
func (repo *repository) resolve(e *helm.Entry) (string, error) {
	written, err := url.Parse(strings.TrimSpace(e.URL))
	if err != nil || e.URL == "" {
		p := model.Problemf(model.CodeInvalidIndex, fetch.Redact(repo.folder.JoinPath(indexFile).String()), "%s %s has no valid address under urls", e.Chart, e.Version)
		p.Line = e.Line
		return "", p
	}
	address := repo.folder.ResolveReference(written)
	if written.Host == "" {
		address.RawQuery = cmp.Or(address.RawQuery, repo.folder.RawQuery)
	}
	return address.String(), nil
}

func (r *reader) download(ctx context.Context, address string, promised model.Digest, subject signed.Subject) (source.Result, error) {
	archive, err := r.env.Client.Bytes(ctx, address, r.env.Limits.Archive)
	if err != nil {
		return source.Result{}, err
	}
	read, err := chart.Read(ctx, r.env, subject.Path, archive)
	if err != nil {
		p := model.AsProblem(err, model.CodeInvalidChart, subject.Path)
		// Unless these are the very bytes that the index means, the upload may yet be mended.
		p.Transient = p.Transient || p.Code != model.CodeTooLarge && model.DigestOf(archive) != promised
		return source.Result{}, p
	}
	if read.Release != nil {
		subject.Key, subject.Search = read.SignKey, signed.Beside(r.env.Client, address, read.Release.Digest)
		r.signatures.Check(ctx, &read.Result, subject)
	}
	return read.Result, nil
}

// signaturesOf finds an entry's signatures, for counting them only.
func (repo *repository) signaturesOf(ctx context.Context, e *helm.Entry) ([]signature.Signature, error) {
	address, err := repo.resolve(e)
	if err != nil {
		return nil, err
	}
	if !isOCI(address) {
		return signed.Beside(repo.env.Client, address, "")(ctx)
	}
	registry, ref, err := repo.locate(taggedAddress(address, e.Version))
	if err != nil {
		return nil, err
	}
	return signed.Attached(registry, ref)(ctx)
}
