package settings

import (
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/google/go-containerregistry/pkg/name"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

// A Fault is one wrong field of a source.
type Fault struct {
	Field, Message string
}

func (f Fault) String() string { return f.Field + ": " + f.Message }

type faults []Fault

func (f *faults) add(field, format string, args ...any) {
	*f = append(*f, Fault{field, fmt.Sprintf(format, args...)})
}

// Check brings a source's settings into one spelling, and returns what is wrong
// with them. No fault repeats a value that could be a secret.
func Check(s *model.Source) []Fault {
	var f faults
	s.Name, s.URL = strings.TrimSpace(s.Name), strings.TrimSpace(s.URL)
	if s.Name == "" {
		f.add("name", "missing")
	} else if !model.ValidName(s.Name) {
		f.add("name", "%q cannot be a name: %s", s.Name, model.NameRule)
	}
	f.checkURL(s)

	if s.Kind = model.SourceKind(strings.ToLower(strings.TrimSpace(string(s.Kind)))); s.Kind != "" && !slices.Contains(model.SourceKinds, s.Kind) {
		var kinds []string
		for _, kind := range model.SourceKinds {
			kinds = append(kinds, string(kind))
		}
		f.add("kind", "there is no kind %q; %s", s.Kind, yamldoc.Suggest(string(s.Kind), kinds))
	}
	if s.Path = path.Clean(strings.Trim(s.Path, "/")); s.Path == "." {
		s.Path = ""
	} else if !filepath.IsLocal(s.Path) {
		f.add("path", "it must stay inside the source")
	}
	if strings.HasPrefix(s.Ref, "-") || strings.ContainsFunc(s.Ref, unicode.IsSpace) {
		f.add("ref", "%q is not the name of a branch or tag", s.Ref)
	}
	if s.Tags != "" && strings.Count(s.Tags, "*") != 1 {
		f.add("tags", "it needs one * where the version stands, as in v*")
	}
	if s.Tags != "" && s.Ref != "" {
		f.add("tags", "give either ref or tags, not both")
	}
	if s.Interval != 0 && time.Duration(s.Interval) < time.Second {
		f.add("interval", "it must be at least 1s")
	}
	f.checkGlobs("include", s.Include)
	f.checkGlobs("exclude", s.Exclude)
	f.checkGlobs("assets", s.Assets)
	if s.CatalogImage != "" {
		if _, err := name.ParseReference(s.CatalogImage); err != nil {
			f.add("catalogImage", "%q is not an image reference", s.CatalogImage)
		}
	}
	f.checkAuth(s)
	return f
}

var scpAddress = regexp.MustCompile(`^[\w.-]+@[\w.-]+:`)

func (f *faults) checkURL(s *model.Source) {
	scheme, rest, remote := strings.Cut(s.URL, "://")
	if scheme = strings.ToLower(scheme); remote {
		s.URL = scheme + "://" + rest
	}
	switch {
	case s.URL == "":
		f.add("url", "missing")
	case scpAddress.MatchString(s.URL) || remote && !slices.Contains([]string{"http", "https", "oci", "file"}, scheme):
		f.add("url", "use an https://, http:// or oci:// address; git over SSH is not supported")
	case s.Local():
		if !s.Curated {
			f.add("url", "use an https://, http:// or oci:// address")
		}
	default:
		if u, err := url.Parse(s.URL); err != nil || u.Host == "" {
			f.add("url", "it is not a valid address")
		} else if u.User != nil && s.Curated {
			f.add("url", "it must not hold a login: give that under auth")
		} else if u.User != nil {
			f.add("url", "it must not hold a login: only the hub's host can add a private source")
		}
	}
}

func (f *faults) checkGlobs(field string, globs []string) {
	for _, glob := range globs {
		if _, err := path.Match(glob, ""); err != nil {
			f.add(field, "%q is not a valid pattern", glob)
		}
	}
}

func (f *faults) checkAuth(s *model.Source) {
	if s.Auth != nil && *s.Auth == (model.Auth{}) {
		s.Auth = nil
	}
	if !s.Curated && (s.Auth != nil || s.CAFile != "") {
		f.add("auth", "only the host's sources file can give credentials or a caFile")
	}
	if !s.Curated && fetch.IsReference(s.SigningKey) {
		f.add("signingKey", "give the key's text or its address")
	}
	if s.Auth == nil {
		return
	}
	for _, secret := range [][2]string{{"password", s.Auth.Password}, {"token", s.Auth.Token}, {"dockerConfig", s.Auth.DockerConfig}} {
		if secret[1] != "" && !fetch.IsReference(secret[1]) {
			f.add("auth."+secret[0], "write env:NAME or file:PATH, not the secret itself")
		}
	}
}
