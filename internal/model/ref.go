package model

import (
	"regexp"
	"slices"
	"strings"
)

// A Method is a way to install an operator.
type Method string

// The methods.
const (
	MethodHelm     Method = "helm"
	MethodOLM      Method = "olm"
	MethodManifest Method = "manifest"
)

// Methods lists every method, in the order in which they are shown.
var Methods = []Method{MethodHelm, MethodOLM, MethodManifest}

// A Ref names a package. Its text is "source/method/name".
type Ref struct {
	Source string
	Method Method
	Name   string
}

// ParseRef reads "source/method/name".
func ParseRef(s string) (Ref, error) {
	parts := strings.Split(s, "/")
	if len(parts) != 3 || !ValidName(parts[0]) || !slices.Contains(Methods, Method(parts[1])) || !ValidName(parts[2]) {
		return Ref{}, Errorf(ErrInvalid, "%q is not a package ref: write source/method/name, where method is helm, olm or manifest", s)
	}
	return Ref{Source: parts[0], Method: Method(parts[1]), Name: parts[2]}, nil
}

func (r Ref) String() string { return r.Source + "/" + string(r.Method) + "/" + r.Name }

// MarshalText implements [encoding.TextMarshaler].
func (r Ref) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (r *Ref) UnmarshalText(text []byte) (err error) {
	*r, err = ParseRef(string(text))
	return err
}

var namePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$`)

// NameRule says in words what [ValidName] accepts.
const NameRule = "use up to 128 letters, digits, dots, hyphens and underscores, starting with a letter or digit"

// ValidName reports whether s may name a source or a package. Such a name is
// safe as a path segment, a file name and a shell word.
func ValidName(s string) bool { return namePattern.MatchString(s) }
