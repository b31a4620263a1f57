package signature

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"

	"github.com/sigstore/sigstore/pkg/signature/dsse"
	"github.com/sigstore/sigstore/pkg/signature/payload"

	"example.com/hubd/internal/model"
)

// signPredicate tells a signature from the other statements that cosign attaches.
const signPredicate = "https://sigstore.dev/cosign/sign/v1"

var errOtherImage = errors.New("it signs another image")

// A SimpleSigning is cosign's signature in the form that lies under a .sig tag.
type SimpleSigning struct {
	Payload   []byte
	Signature string       // base64
	Manifest  model.Digest // of the artifact that it came with
}

// Type implements [Signature].
func (SimpleSigning) Type() string { return TypeCosign }

// Verify implements [Signature].
func (s SimpleSigning) Verify(keys Keys) (string, error) {
	return keys.tryCosign(func(key cosignKey) error {
		raw, err := base64.StdEncoding.DecodeString(s.Signature)
		if err != nil {
			return err
		}
		if err := key.VerifySignature(bytes.NewReader(raw), bytes.NewReader(s.Payload)); err != nil {
			return err
		}
		var claim payload.SimpleContainerImage
		if err := json.Unmarshal(s.Payload, &claim); err != nil {
			return err
		}
		if claim.Critical.Type != payload.CosignSignatureType || model.Digest(claim.Critical.Image.DockerManifestDigest) != s.Manifest {
			return errOtherImage
		}
		return nil
	})
}

// A bundle is cosign's signature in the form that is attached as a referrer.
type bundle struct {
	envelope json.RawMessage
	manifest model.Digest
}

type statement struct {
	PredicateType string
	Subject       []subject
}

type subject struct{ Digest struct{ SHA256 string } }

// ParseBundle reads a Sigstore bundle that came with the artifact at manifest.
// It reports false for one that holds no signature, but, say, a bill of materials.
func ParseBundle(data []byte, manifest model.Digest) (Signature, bool) {
	var file struct{ DSSEEnvelope json.RawMessage }
	var envelope struct{ Payload []byte }
	var claim statement
	ok := json.Unmarshal(data, &file) == nil && json.Unmarshal(file.DSSEEnvelope, &envelope) == nil && json.Unmarshal(envelope.Payload, &claim) == nil
	return bundle{envelope: file.DSSEEnvelope, manifest: manifest}, ok && claim.PredicateType == signPredicate
}

func (bundle) Type() string { return TypeCosign }

func (b bundle) Verify(keys Keys) (string, error) {
	return keys.tryCosign(func(key cosignKey) error {
		var signed []byte
		verifier := dsse.WrapVerifier(key.Verifier, dsse.WithExpectedPayloadType("application/vnd.in-toto+json"), dsse.WithDecodedPayload(&signed))
		if err := verifier.VerifySignature(bytes.NewReader(b.envelope), nil); err != nil {
			return err
		}
		var claim statement
		if err := json.Unmarshal(signed, &claim); err != nil {
			return err
		}
		if claim.PredicateType != signPredicate || !slices.ContainsFunc(claim.Subject, func(s subject) bool { return s.Digest.SHA256 == b.manifest.Hex() }) {
			return errOtherImage
		}
		return nil
	})
}

func (k Keys) tryCosign(verify func(cosignKey) error) (signer string, err error) {
	err = ErrOtherKind
	for _, key := range k.cosign {
		if err = verify(key); err == nil {
			return "cosign key sha256:" + key.fingerprint, nil
		}
	}
	return "", err
}
