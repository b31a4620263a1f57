package model

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// A Digest names content: "sha256:" and 64 hex digits.
type Digest string

// DigestOf returns the digest of data.
func DigestOf(data []byte) Digest {
	sum := sha256.Sum256(data)
	return Digest("sha256:" + hex.EncodeToString(sum[:]))
}

// ParseDigest accepts a SHA-256 in any letter case, with or without its prefix.
func ParseDigest(s string) (Digest, error) {
	digits := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(s)), "sha256:")
	if raw, err := hex.DecodeString(digits); err != nil || len(raw) != sha256.Size {
		return "", Errorf(ErrInvalid, "%q is not a SHA-256 digest: it needs 64 hex digits", s)
	}
	return Digest("sha256:" + digits), nil
}

// Hex returns the digest without its prefix.
func (d Digest) Hex() string { return strings.TrimPrefix(string(d), "sha256:") }

// A File is stored content under the path that it had in its artifact.
type File struct {
	Path   string `json:"path"`
	Digest Digest `json:"digest"`
}

// DigestOfFiles names a set of files, which must be sorted by path.
func DigestOfFiles(files []File) Digest {
	var list []byte
	for _, f := range files {
		list = append(list, f.Path+"\x00"+string(f.Digest)+"\n"...)
	}
	return DigestOf(list)
}

// A FileSink keeps the files that a release refers to. Put is safe for
// concurrent use and does not retain data.
type FileSink interface {
	Put(data []byte) Digest
}
