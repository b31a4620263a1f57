package model

import (
	"cmp"
	"strings"

	"github.com/Masterminds/semver/v3"
)

const maxVersionLength = 128

// ValidVersion reports whether s is a semantic version. As in Helm, a leading
// "v" and a missing minor or patch number are fine.
func ValidVersion(s string) bool {
	_, err := semver.NewVersion(s)
	return err == nil && len(s) <= maxVersionLength
}

// IsPrerelease reports whether s is a version with a pre-release part.
func IsPrerelease(s string) bool {
	v, err := semver.NewVersion(s)
	return err == nil && v.Prerelease() != ""
}

// CompareVersions orders versions by semver, lowest first, after any text that
// is no version. Build metadata, then spelling, break ties, so that only equal
// strings compare equal.
func CompareVersions(a, b string) int {
	va, errA := semver.NewVersion(a)
	vb, errB := semver.NewVersion(b)
	switch {
	case errA != nil && errB != nil:
		return strings.Compare(a, b)
	case errA != nil:
		return -1
	case errB != nil:
		return 1
	}
	if order := va.Compare(vb); order != 0 {
		return order
	}
	// Length first, so that +10 follows +9.
	return cmp.Or(
		cmp.Compare(len(va.Metadata()), len(vb.Metadata())),
		strings.Compare(va.Metadata(), vb.Metadata()),
		strings.Compare(a, b),
	)
}
