// Package fetch is the hub's one way out. It checks each address as it is
// dialled, keeps credentials to their origin, and enforces limits while reading.
package fetch

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"time"

	"example.com/hubd/internal/model"
)

// Policy is the host's say over all traffic.
type Policy struct {
	// Offline allows only loopback, and resolves no name.
	Offline bool
	// AllowNet holds the private ranges that anyone's URLs may reach.
	AllowNet []netip.Prefix
	// Proxy chooses a proxy, as in [http.Transport]. Nil means none.
	Proxy func(*http.Request) (*url.URL, error)
	// Stall is how long an upstream may take to answer, and then to send each
	// further 32 KiB. Zero means a minute.
	Stall  time.Duration
	Limits model.Limits
	// GitHubToken is sent to GitHub's public API by sources with no token of their own.
	GitHubToken string
}

// special holds the ranges that netip counts as global unicast, but that lead
// to a provider's own network or wrap another address.
var special = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("100.64.0.0/10"),
	netip.MustParsePrefix("168.63.129.16/32"), // Azure's host agent
	netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("192.0.2.0/24"),
	netip.MustParsePrefix("192.88.99.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"),
	netip.MustParsePrefix("198.51.100.0/24"),
	netip.MustParsePrefix("203.0.113.0/24"),
	netip.MustParsePrefix("240.0.0.0/4"),
	netip.MustParsePrefix("2001::/23"),
	netip.MustParsePrefix("2001:db8::/32"),
	netip.MustParsePrefix("2002::/16"),
}

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")
)

// Allows reports whether addr may be dialled. ownHost is true when the name
// that led to it is a curated source's own.
func (p Policy) Allows(addr netip.Addr, ownHost bool) bool {
	addr = addr.Unmap().WithZone("")
	if p.Offline && !addr.IsLoopback() {
		return false
	}
	return ownHost || isPublic(addr) || contains(p.AllowNet, addr)
}

func isPublic(addr netip.Addr) bool {
	if nat64.Contains(addr) {
		raw := addr.As16()
		addr = netip.AddrFrom4([4]byte(raw[12:]))
	}
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && !contains(special, addr) &&
		(addr.Is4() || globalIPv6.Contains(addr))
}

func contains(ranges []netip.Prefix, addr netip.Addr) bool {
	return slices.ContainsFunc(ranges, func(r netip.Prefix) bool { return r.Contains(addr) })
}
