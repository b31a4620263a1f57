package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"example.com/hubd/internal/model"
)

// Content is a release that is ready to be saved.
type Content struct {
	*model.Release
	packed []byte
	keys   []int64
}

// NewContent does the costly part of saving r, so that it can run in parallel.
func NewContent(r *model.Release) (*Content, error) {
	content, err := pack(r)
	return &Content{Release: r, packed: content, keys: lookupKeys(r)}, err
}

// A LookupKey is something that releases are found by.
type LookupKey string

const digestKeyPrefix = "digest "

// ImageKeys returns the keys of an image: by digest first, then by tag.
func ImageKeys(reference string) (keys []LookupKey) {
	image := model.ParseImage(reference)
	if image.Digest != "" {
		keys = append(keys, DigestKey(image.Digest))
	}
	if image.Tag != "" {
		keys = append(keys, LookupKey("image "+image.Repository+":"+image.Tag))
	}
	return keys
}

// RepositoryKey returns the key of an image at any tag or digest.
func RepositoryKey(reference string) LookupKey {
	return LookupKey("repository " + model.ParseImage(reference).Repository)
}

// DigestKey returns the key of an artifact's or an image's digest.
func DigestKey(digest model.Digest) LookupKey { return digestKeyPrefix + LookupKey(digest) }

// KindKey returns the key of a kind that a CRD serves. version may be empty.
func KindKey(group, version, kind string) LookupKey {
	return LookupKey(strings.ToLower("kind " + group + "/" + version + "/" + kind))
}

// NameKey returns the key of a package's or a bundle's name.
func NameKey(name string) LookupKey { return LookupKey("name " + name) }

// hash keeps the index small. 64 bits of SHA-256 do not collide by chance, and
// a publisher who wants a key can simply name it.
func (k LookupKey) hash() int64 {
	sum := sha256.Sum256([]byte(k))
	return int64(binary.BigEndian.Uint64(sum[:]))
}

// digest is empty for a key of another sort.
func (k LookupKey) digest() model.Digest {
	digest, _ := model.ParseDigest(strings.TrimPrefix(string(k), digestKeyPrefix))
	return digest
}

func lookupKeys(r *model.Release) []int64 {
	keys := []LookupKey{DigestKey(r.Digest), NameKey(r.Name)}
	for _, digest := range r.KnownAs {
		keys = append(keys, DigestKey(digest))
	}
	for _, image := range r.Images {
		keys = append(append(keys, RepositoryKey(image)), ImageKeys(image)...)
	}
	for _, crd := range r.CRDs {
		keys = append(keys, KindKey(crd.Group, "", crd.Kind))
		for _, v := range crd.Versions {
			keys = append(keys, KindKey(crd.Group, v.Name, crd.Kind))
		}
	}
	switch {
	case r.OLM != nil:
		keys = append(keys, NameKey(r.Bundle), NameKey(r.OLM.Package))
		if r.OLM.Image != "" {
			keys = append(append(keys, RepositoryKey(r.OLM.Image)), ImageKeys(r.OLM.Image)...)
		}
	case r.Helm != nil:
		keys = append(keys, NameKey(r.Helm.Chart))
	}
	hashes := column(keys, LookupKey.hash)
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

// A Found is a release that has, or once had, a key.
type Found struct {
	PackageID int64
	Version   string
	Withdrawn bool
}

// Lookup returns, in no order, the releases with key in any revision, and those
// whose bundle the hub has served as an image with that digest.
func (s *Store) Lookup(ctx context.Context, key LookupKey) ([]Found, error) {
	return collect(ctx, s.pool, func(f *Found) []any { return []any{&f.PackageID, &f.Version, &f.Withdrawn} }, `
		SELECT package_id, version, withdrawn <> '' FROM releases JOIN (
			SELECT package_id, version FROM revisions WHERE keys @> ARRAY[$1::bigint]
			UNION SELECT package_id, version FROM images WHERE digests @> ARRAY[$2::text] AND digest = $2
		) found USING (package_id, version)`, key.hash(), key.digest())
}

// Release returns a release's current content and its history, or nil.
func (s *Store) Release(ctx context.Context, packageID int64, version string) (*model.ReleaseDetail, error) {
	return readRelease(ctx, s.pool, packageID, version)
}

func readRelease(ctx context.Context, db querier, packageID int64, version string) (*model.ReleaseDetail, error) {
	var (
		r        model.ReleaseDetail
		declared struct{ DeprecatedBundles map[string]string }
	)
	err := db.QueryRow(ctx, `
		SELECT v.content, r.withdrawn <> '', p.declaration, (
			SELECT json_agg(json_build_object('digest', h.digest, 'seen', h.seen_at) ORDER BY h.number)
			FROM revisions h WHERE h.package_id = r.package_id AND h.version = r.version)
		FROM releases r JOIN revisions v ON (v.package_id, v.version, v.number) = (r.package_id, r.version, r.revision)
			JOIN packages p ON p.id = r.package_id
		WHERE r.package_id = $1 AND r.version = $2`, packageID, version,
	).Scan(packed{&r.Release}, &r.Withdrawn, &declared, &r.Revisions)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read release %s: %w", version, err)
	}
	r.Deprecation = cmp.Or(declared.DeprecatedBundles[r.Bundle], r.Deprecation)
	return &r, nil
}
