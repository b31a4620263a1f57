package source

import (
	"strings"

	"example.com/hubd/internal/model"
)

// Stamp condenses everything that a result depends on into an [Item.Stamp] or
// a [Listing.Cursor].
func Stamp(parts ...string) string {
	return model.DigestOf([]byte(strings.Join(parts, "\x00"))).Hex()[:32]
}
