package source

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// Stamp condenses everything that a result depends on into an [Item.Stamp] or
// a [Listing.Cursor].
func Stamp(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}
