package model

import "strings"

// Rules are the host's decisions about listings, from the sources file.
type Rules struct {
	// Join lists sets of packages that share a listing, whatever the evidence.
	Join [][]Ref `json:"join,omitempty"`
	// Split lists packages that no evidence joins to another.
	Split []Ref `json:"split,omitempty"`
	// Feature lists packages whose listings are shown first.
	Feature  []Ref      `json:"feature,omitempty"`
	Takedown []Takedown `json:"takedown,omitempty"`
	// Notify lists the endpoints that are told of events.
	Notify []Subscription `json:"notify,omitempty"`
}

// A Takedown names a package, or one release of it, that the host has deleted
// and that may not come back. Its text is "source/method/name[@version]".
type Takedown struct {
	Ref     Ref
	Version string // empty for the whole package
}

func (t Takedown) String() string { return strings.TrimSuffix(t.Ref.String()+"@"+t.Version, "@") }

// MarshalText implements [encoding.TextMarshaler].
func (t Takedown) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (t *Takedown) UnmarshalText(text []byte) (err error) {
	ref, version, found := strings.Cut(string(text), "@")
	if found && !ValidVersion(version) {
		return Errorf(ErrInvalid, "%q is not a version", version)
	}
	t.Version = version
	t.Ref, err = ParseRef(ref)
	return err
}
