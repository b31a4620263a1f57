package signature_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"example.com/hubd/internal/format/signature"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/source/ocitest"
)

func signedChart(t testing.TB) (charttest.Key, signature.Provenance) {
	key, chart := charttest.NewKey(t, packet.PubKeyAlgoEdDSA), charttest.New("widget", "1.0.0")
	return key, signature.Provenance{File: chart.Provenance(t, key), Archive: model.DigestOf(chart.Archive(t))}
}

func parse(t testing.TB, text string) signature.Keys {
	t.Helper()
	keys, err := signature.ParseKeys([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return keys
}

func TestAKeyIsTheSameHoweverItWasSaved(t *testing.T) {
	key, claim := signedChart(t)
	var ring bytes.Buffer
	if err := key.Serialize(&ring); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"armored":          key.Public,
		"binary":           ring.String(),
		"CRLF and a BOM":   "\uFEFF" + strings.ReplaceAll(key.Public, "\n", "\r\n"),
		"in a KEYS file":   "pub   ed25519\nuid   Widget team\n\n" + key.Public + "\n\nThat is all.\n",
		"after other keys": ocitest.NewKey(t).Public + "-----BEGIN NONSENSE-----\n" + key.Public,
	} {
		if signer, err := claim.Verify(parse(t, text)); err != nil || signer != fmt.Sprintf("%s (%X)", charttest.Signer, key.PrimaryKey.Fingerprint) {
			t.Errorf("%s: got %q, %v", name, signer, err)
		}
	}
	for _, text := range []string{"", "<html>", key.Public[:len(key.Public)/4]} {
		if _, err := signature.ParseKeys([]byte(text)); err == nil {
			t.Errorf("%q counts as a key", text)
		}
	}
}

func TestOnlyALongFingerprintSelectsAKey(t *testing.T) {
	key, _ := signedChart(t)
	fingerprint := fmt.Sprintf("%X", key.PrimaryKey.Fingerprint)
	for written, selects := range map[string]bool{
		fingerprint: true, strings.ToLower(fingerprint): true, "0x" + fingerprint[24:]: true, fingerprint[32:]: false, fingerprint[:16]: false,
	} {
		if _, err := parse(t, key.Public).Only(written); (err == nil) != selects {
			t.Errorf("%s: %v", written, err)
		}
	}
}

func TestAKeyOfTheOtherKindProvesNothing(t *testing.T) {
	key, claim := signedChart(t)
	if _, err := claim.Verify(parse(t, ocitest.NewKey(t).Public)); !errors.Is(err, signature.ErrOtherKind) {
		t.Errorf("a provenance file with a cosign key: %v", err)
	}
	if _, err := (signature.SimpleSigning{}).Verify(parse(t, key.Public)); !errors.Is(err, signature.ErrOtherKind) {
		t.Errorf("a cosign signature with an OpenPGP key: %v", err)
	}
}

// FuzzVerify shows that no file, however close to a signed one, vouches for another artifact.
func FuzzVerify(f *testing.F) {
	key, claim := signedChart(f)
	keys, other := parse(f, key.Public+ocitest.NewKey(f).Public), model.DigestOf([]byte("other"))
	f.Add(claim.File)
	f.Add(bytes.Replace(claim.File, []byte(claim.Archive), []byte(other), 1))
	f.Add(fmt.Appendf(claim.File, "\n...\nfiles:\n  other.tgz: %s\n", other))
	f.Add([]byte(`{"dsseEnvelope": {"payloadType": "application/vnd.in-toto+json", "payload": "e30=", "signatures": []}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = signature.ParseKeys(data)
		bundle, _ := signature.ParseBundle(data, other)
		for _, forged := range []signature.Signature{
			bundle, signature.Provenance{File: data, Archive: other}, signature.SimpleSigning{Payload: data, Signature: string(data), Manifest: other},
		} {
			if signer, err := forged.Verify(keys); err == nil {
				t.Errorf("%T counts as signed by %s", forged, signer)
			}
		}
	})
}
