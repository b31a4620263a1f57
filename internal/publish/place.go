package publish

import (
	"cmp"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/format/channel"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store"
)

// placeOf gives the ways of writing one source's URL the same place.
// It is empty for a URL that has no host.
func placeOf(src model.Source) store.Place {
	u, err := url.Parse(src.URL)
	if err != nil || src.Local() || hostOf(u) == "" {
		return store.Place{}
	}
	at, variant := path.Clean("/"+strings.ToLower(u.Path)), u.RawQuery
	if i := strings.IndexAny(at, ":@"); i >= 0 && isOCI(src) {
		at, variant = at[:i], url.QueryEscape(at[i:])
	}
	if repository, ok := strings.CutSuffix(at, "/releases"); ok {
		at, variant = repository, "releases&"+variant
	}
	for _, suffix := range []string{"/index.yaml", "/" + channel.FileName, "/", ".git", "/"} {
		at = strings.TrimSuffix(at, suffix)
	}
	return store.Place{Address: hostOf(u) + (&url.URL{Path: at}).EscapedPath(), Part: src.Path + "?" + variant}
}

// readURL returns what a source of some kind reads of its URL. A repository's
// query, which browsers add, would otherwise make a second place of it.
func readURL(address string, kind model.SourceKind) string {
	if kind == model.KindGit || kind == model.KindGitHubReleases {
		address, _, _ = strings.Cut(address, "?")
	}
	return address
}

// hostOf spells u's host as it is dialled, with its port unless that is a default one.
func hostOf(u *url.URL) string {
	host := strings.ToLower(u.Hostname())
	if addr, err := netip.ParseAddr(host); err == nil {
		if host = addr.Unmap().WithZone("").String(); strings.Contains(host, ":") {
			host = "[" + host + "]"
		}
	} else if host, err = hostNames.ToASCII(host); err != nil || !hostName.MatchString(host) {
		return ""
	}
	host = strings.TrimSuffix(host, ".")
	if port := strings.TrimLeft(u.Port(), "0"); port != "" && port != "80" && port != "443" {
		host += ":" + port
	}
	return host
}

var (
	hostNames = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))
	hostName  = regexp.MustCompile(`^\w[\w.-]*$`)
)

func isOCI(src model.Source) bool { return strings.HasPrefix(src.URL, fetch.OCIScheme) }

// addressOf reads a URL, or a host with or without a path, as the host types it.
func addressOf(text string) (string, error) {
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		text = "https://" + text
	}
	address := placeOf(model.Source{URL: text}).Address
	if !isLine(text) || address == "" {
		return "", model.Errorf(model.ErrInvalid, "give an address such as git.example.com/team, or a whole host")
	}
	return address, nil
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// namesFor suggests names for a source, the best first: who publishes it, and
// then what. Each of its refs and slugs will hold the name.
func namesFor(src model.Source) []string {
	host, at, _ := strings.Cut(placeOf(src).Address, "/")
	words := strings.FieldsFunc(at, func(r rune) bool { return r == '/' })
	host = (&url.URL{Host: host}).Hostname()
	if _, notAnIP := netip.ParseAddr(host); notAnIP != nil && len(words) < 2 {
		domain, _ := publicsuffix.EffectiveTLDPlusOne(host) // a bare host has none
		label, _, _ := strings.Cut(cmp.Or(domain, host), ".")
		words = slices.Insert(words, 0, label)
	}
	if src.Path != "" {
		words = append(words, src.Path)
	}
	if len(words) == 0 {
		return []string{nameFrom("")}
	}
	names := []string{nameFrom(words[0])}
	if len(words) > 1 {
		names = append(names, nameFrom(words[0]+"-"+path.Base(words[len(words)-1])))
	}
	return names
}

func nameFrom(text string) string {
	const longest = 60
	name := notInName.ReplaceAllString(strings.ToLower(text), "-")
	return cmp.Or(strings.Trim(name[:min(len(name), longest)], "-"), "source")
}
