package ocitest

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/sigstore/sigstore/pkg/cryptoutils"
	"github.com/sigstore/sigstore/pkg/signature"
	"github.com/sigstore/sigstore/pkg/signature/dsse"
	"github.com/sigstore/sigstore/pkg/signature/payload"

	"example.com/hubd/internal/model"
)

// A Key is a key pair like those of cosign generate-key-pair.
type Key struct {
	Public string // PEM
	signer signature.Signer
}

// NewKey returns a fresh key.
func NewKey(t testing.TB) Key {
	t.Helper()
	signer, private, err := signature.NewDefaultECDSASignerVerifier()
	check(t, err)
	public, err := cryptoutils.MarshalPublicKeyToPEM(private.Public())
	check(t, err)
	return Key{Public: string(public), signer: signer}
}

// SignByTag puts a signature of claimed under the .sig tag of subject, as cosign 2 does.
func (r *Registry) SignByTag(repository string, subject, claimed model.Digest, key Key) {
	r.t.Helper()
	claim := r.encode(payload.SimpleContainerImage{Critical: payload.Critical{
		Identity: payload.Identity{DockerReference: r.Host + "/" + repository},
		Image:    payload.Image{DockerManifestDigest: string(claimed)},
		Type:     payload.CosignSignatureType,
	}})
	signed, err := key.signer.SignMessage(bytes.NewReader(claim))
	check(r.t, err)
	r.push(repository+":sha256-"+subject.Hex()+".sig", v1.Manifest{}, Blob{MediaType: types.OCIConfigJSON, Data: []byte("{}")}, []Blob{{
		MediaType:   "application/vnd.dev.cosign.simplesigning.v1+json",
		Data:        claim,
		Annotations: map[string]string{"dev.cosignproject.cosign/signature": base64.StdEncoding.EncodeToString(signed)},
	}})
}

// SignByReferrer attaches a signature of claimed to subject, as cosign 3 does.
func (r *Registry) SignByReferrer(repository string, subject, claimed model.Digest, key Key) {
	r.t.Helper()
	r.Attest(repository, subject, claimed, "https://sigstore.dev/cosign/sign/v1", key)
}

// Attest attaches a signed statement about claimed to subject, in a Sigstore bundle.
func (r *Registry) Attest(repository string, subject, claimed model.Digest, predicateType string, key Key) {
	r.t.Helper()
	const bundleType = "application/vnd.dev.sigstore.bundle.v0.3+json"
	statement := fmt.Appendf(nil, `{"_type":"https://in-toto.io/Statement/v1","subject":[{"digest":{"sha256":%q}}],"predicateType":%q}`, claimed.Hex(), predicateType)
	envelope, err := dsse.WrapSigner(key.signer, "application/vnd.in-toto+json").SignMessage(bytes.NewReader(statement))
	check(r.t, err)
	bundle := r.encode(map[string]any{"mediaType": bundleType, "dsseEnvelope": json.RawMessage(envelope)})
	manifest := v1.Manifest{ArtifactType: bundleType, Subject: &v1.Descriptor{MediaType: types.OCIManifestSchema1, Digest: Hash(subject)}}
	r.push(repository, manifest, Blob{MediaType: "application/vnd.oci.empty.v1+json", Data: []byte("{}")}, []Blob{{MediaType: bundleType, Data: bundle}})
}
