package publish

import (
	"cmp"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/format/settings"
	"example.com/hubd/internal/format/signature"
	"example.com/hubd/internal/model"
)

const (
	maxField    = 1000
	maxPatterns = 100
	maxKey      = 32 << 10
)

var commitID = regexp.MustCompile(`^([0-9a-fA-F]{40}|[0-9a-fA-F]{64})$`)

// checkSettings returns a stranger's settings as a source, in one spelling.
func checkSettings(policy fetch.Policy, name string, s model.SourceSettings) (model.Source, error) {
	for _, field := range []*string{&name, &s.URL, &s.Path, &s.Ref, &s.Tags, &s.CatalogImage, &s.SigningKey} {
		*field = strings.TrimSpace(*field)
	}
	s.URL, _, _ = strings.Cut(s.URL, "#")
	src := s.Source(cmp.Or(name, "unnamed"))
	faults := textFaults(src)
	if len(faults) == 0 {
		faults = append(settings.Check(&src), strangerFaults(policy, src)...)
	}
	src.Name = name
	texts := make([]string, len(faults))
	for i, fault := range faults {
		texts[i] = fault.String()
	}
	if len(texts) > 0 {
		return src, model.Errorf(model.ErrInvalid, "%s", strings.Join(texts, "; "))
	}
	return src, nil
}

func faultf(field, format string, args ...any) settings.Fault {
	return settings.Fault{Field: field, Message: fmt.Sprintf(format, args...)}
}

func textFaults(src model.Source) (faults []settings.Fault) {
	check := func(field string, texts ...string) {
		if len(texts) > maxPatterns {
			faults = append(faults, faultf(field, "give at most %d patterns", maxPatterns))
		} else if slices.ContainsFunc(texts, func(text string) bool { return !isLine(text) }) {
			faults = append(faults, faultf(field, "it must be one line of text, of at most %d bytes", maxField))
		}
	}
	check("name", src.Name)
	check("url", src.URL)
	check("kind", string(src.Kind))
	check("path", src.Path)
	check("ref", src.Ref)
	check("tags", src.Tags)
	check("assets", src.Assets...)
	check("include", src.Include...)
	check("exclude", src.Exclude...)
	check("catalogImage", src.CatalogImage)
	return faults
}

func isLine(text string) bool {
	return len(text) <= maxField && utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

// strangerFaults finds what only the host's sources file may say.
func strangerFaults(policy fetch.Policy, src model.Source) (faults []settings.Fault) {
	if u, err := url.Parse(src.URL); err == nil && u.Host != "" && !src.Local() {
		if hostOf(u) == "" {
			faults = append(faults, faultf("url", "%q is not a host", u.Host))
		}
		// A name is checked when it is dialled; this only spares a wait.
		if addr, err := netip.ParseAddr(u.Hostname()); err == nil && !policy.Allows(addr, false) {
			faults = append(faults, faultf("url", "the hub may not reach %s; use a public address, or ask its host for --allow-net", addr))
		}
	}
	if src.Kind == model.KindDir {
		faults = append(faults, faultf("kind", "only the host's sources file can name a folder"))
	}
	// Hosts serve the commits of any fork at the address of the original.
	if commitID.MatchString(src.Ref) {
		faults = append(faults, faultf("ref", "name a branch or a tag, not a commit"))
	}
	if key := src.SigningKey; key != "" && !isPublicKey(key) {
		faults = append(faults, faultf("signingKey", "give the text of public keys, or their http(s) address"))
	}
	return faults
}

func isPublicKey(key string) bool {
	if model.IsWebURL(key) {
		return isLine(key)
	}
	if fetch.IsReference(key) || len(key) > maxKey {
		return false
	}
	_, err := signature.ParseKeys([]byte(key))
	return err == nil
}
