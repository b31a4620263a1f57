package charttest

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/clearsign"
	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"example.com/hubd/internal/model"
)

// Signer is the name on every [Key].
const Signer = "Widget team <widgets@example.com>"

// A Key is an OpenPGP key pair.
type Key struct {
	*openpgp.Entity
	Public string // armored
}

// NewKey returns a fresh key. Helm 3 signs only with RSA, which is slow to generate.
func NewKey(t testing.TB, algorithm packet.PublicKeyAlgorithm) Key {
	t.Helper()
	key, err := openpgp.NewEntity("Widget team", "", "widgets@example.com", &packet.Config{Algorithm: algorithm})
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	armored, err := armor.Encode(&text, openpgp.PublicKeyType, nil)
	if err := errors.Join(err, key.Serialize(armored), armored.Close()); err != nil {
		t.Fatal(err)
	}
	return Key{Entity: key, Public: text.String()}
}

// Provenance returns the file that helm package --sign would write for c.
func (c Chart) Provenance(t testing.TB, key Key) []byte {
	t.Helper()
	var file bytes.Buffer
	signed, err := clearsign.Encode(&file, key.PrivateKey, nil)
	if err != nil {
		t.Fatal(err)
	}
	_, err = fmt.Fprintf(signed, "name: %s\n\n...\nfiles:\n  chart.tgz: %s\n", c.Name, model.DigestOf(c.Archive(t)))
	if err := errors.Join(err, signed.Close()); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}
