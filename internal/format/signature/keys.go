// Package signature verifies Helm's provenance files and cosign's key-based
// signatures. It reaches no network, so it asks no transparency log.
package signature

import (
	"bytes"
	"crypto"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/sigstore/sigstore/pkg/cryptoutils"
	sigstore "github.com/sigstore/sigstore/pkg/signature"

	"example.com/hubd/internal/model"
)

// The values of [model.Signature.Type].
const (
	TypeProvenance = "provenance"
	TypeCosign     = "cosign"
)

// ErrOtherKind says that none of the keys is of the kind that a signature needs.
var ErrOtherKind = errors.New("no key is of the signature's kind")

// A Signature is a claim about one artifact that is yet to be checked.
type Signature interface {
	Type() string
	// Verify returns the name of the key among keys that signed the artifact.
	Verify(keys Keys) (signer string, err error)
}

// Keys are the public keys that a publisher declares.
type Keys struct {
	pgp    openpgp.EntityList
	cosign []cosignKey
}

type cosignKey struct {
	sigstore.Verifier
	fingerprint string // the SHA-256 of its DER form
}

// ParseKeys reads a binary OpenPGP keyring, or any number of armored OpenPGP
// keys and PEM public keys.
func ParseKeys(data []byte) (Keys, error) {
	const opening = "-----BEGIN "
	var keys Keys
	var err error
	blocks := bytes.Split(data, []byte(opening))[1:]
	if len(blocks) == 0 {
		keys.pgp, _ = openpgp.ReadKeyRing(bytes.NewReader(data)) // told below, in plainer words
	}
	for _, block := range blocks {
		err = errors.Join(err, keys.add(append([]byte(opening), block...)))
	}
	if len(keys.pgp)+len(keys.cosign) == 0 {
		return Keys{}, errors.Join(errors.New("it holds no OpenPGP or PEM public key"), err)
	}
	return keys, nil
}

func (k *Keys) add(text []byte) error {
	if bytes.HasPrefix(text, []byte("-----BEGIN PGP")) {
		ring, err := openpgp.ReadArmoredKeyRing(bytes.NewReader(text))
		k.pgp = append(k.pgp, ring...)
		return err
	}
	public, err := cryptoutils.UnmarshalPEMToPublicKey(text)
	if err != nil {
		return err
	}
	verifier, err := sigstore.LoadVerifier(public, crypto.SHA256)
	if err != nil {
		return err
	}
	block, _ := pem.Decode(text)
	k.cosign = append(k.cosign, cosignKey{verifier, model.DigestOf(block.Bytes).Hex()})
	return nil
}

// Only narrows the OpenPGP keys to the one with a fingerprint or long key ID.
// cosign defines no fingerprint, so its keys stay.
func (k Keys) Only(fingerprint string) (Keys, error) {
	const keyIDDigits = 16
	want := strings.TrimPrefix(strings.ToLower(strings.Join(strings.Fields(fingerprint), "")), "0x")
	if want == "" || len(k.pgp) == 0 {
		return k, nil
	}
	matches := func(raw []byte) bool {
		return len(want) >= keyIDDigits && strings.HasSuffix(hex.EncodeToString(raw), want)
	}
	k.pgp = slices.DeleteFunc(slices.Clone(k.pgp), func(e *openpgp.Entity) bool {
		return !matches(e.PrimaryKey.Fingerprint) &&
			!slices.ContainsFunc(e.Subkeys, func(sub openpgp.Subkey) bool { return matches(sub.PublicKey.Fingerprint) })
	})
	if len(k.pgp) == 0 {
		return Keys{}, fmt.Errorf("it holds no key with the fingerprint %s", model.OneLine(fingerprint, 80))
	}
	return k, nil
}
