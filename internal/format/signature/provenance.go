package signature

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/ProtonMail/go-crypto/openpgp/clearsign"

	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

// A Provenance is the file that helm package --sign writes beside an archive.
type Provenance struct {
	File    []byte
	Archive model.Digest // of the archive that it came with
}

// IsProvenance tells a provenance file from what a server sends for any address.
func IsProvenance(data []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(data), []byte("-----BEGIN PGP SIGNED MESSAGE-----"))
}

// Type implements [Signature].
func (Provenance) Type() string { return TypeProvenance }

// Verify implements [Signature].
func (p Provenance) Verify(keys Keys) (string, error) {
	if len(keys.pgp) == 0 {
		return "", ErrOtherKind
	}
	message, _ := clearsign.Decode(p.File)
	if message == nil {
		return "", errors.New("the provenance file is damaged")
	}
	signer, err := message.VerifySignature(keys.pgp, nil)
	if err != nil {
		return "", err
	}
	// The chart's metadata comes first, and the checksums after YAML's end marker.
	_, sums, _ := bytes.Cut(message.Plaintext, []byte("\n...\n"))
	node, err := yamldoc.ParseOne(sums)
	if err != nil {
		return "", fmt.Errorf("the provenance file's checksums: %w", err)
	}
	for _, sum := range yamldoc.Fields(yamldoc.Get(node, "files")) {
		if model.Digest(sum.Value) != p.Archive {
			continue
		}
		// Anyone can put any name on a key, so the fingerprint is always shown.
		fingerprint := fmt.Sprintf("%X", signer.PrimaryKey.Fingerprint)
		if identity := signer.PrimaryIdentity(); identity != nil {
			return model.OneLine(identity.Name, 120) + " (" + fingerprint + ")", nil
		}
		return fingerprint, nil
	}
	return "", errors.New("it signs another archive")
}
