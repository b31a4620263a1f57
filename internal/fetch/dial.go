package fetch

import (
	"context"
	"net"
	"net/netip"
	"strings"
	"syscall"
	"time"

	"example.com/hubd/internal/model"
)

const dialTimeout = 15 * time.Second

// guard applies a policy on behalf of one source.
type guard struct {
	Policy
	// ownHost is set for a curated source only.
	ownHost string
	curated bool
}

func (g guard) check(host string, addr netip.Addr) error {
	switch {
	case g.Allows(addr, g.ownHost != "" && strings.EqualFold(host, g.ownHost)):
		return nil
	case g.Offline && !addr.IsLoopback():
		return offline(host)
	}
	return model.Problemf(model.CodeAddressRefused, "", "%s is not a public address", host).
		WithFix("use a public address, or ask the hub's host to add its range to --allow-net")
}

func offline(host string) error {
	return model.Problemf(model.CodeAddressRefused, "", "%s cannot be reached: the hub runs with --offline", host).AsTransient()
}

// literal returns the address that host stands for without a look-up.
func literal(host string) (netip.Addr, bool) {
	if strings.EqualFold(host, "localhost") {
		return netip.AddrFrom4([4]byte{127, 0, 0, 1}), true
	}
	addr, err := netip.ParseAddr(host)
	return addr, err == nil
}

// dial checks the very address that is connected to, so that a name cannot
// resolve one way for the check and another way for the connection.
func (g guard) dial(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	if g.Offline {
		addr, ok := literal(host)
		if !ok {
			return nil, offline(host)
		}
		address = net.JoinHostPort(addr.String(), port)
	}
	dialer := net.Dialer{
		Timeout: dialTimeout,
		Control: func(_, resolved string, _ syscall.RawConn) error {
			target, err := netip.ParseAddrPort(resolved)
			if err != nil {
				return err
			}
			return g.check(host, target.Addr())
		},
	}
	return dialer.DialContext(ctx, network, address)
}

// checkProxied stands in for dial where a proxy makes the connection.
func (g guard) checkProxied(ctx context.Context, host string) error {
	addrs, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		if g.curated {
			return nil // behind many proxies, only the proxy can resolve outside names
		}
		return err
	}
	for _, addr := range addrs {
		if err := g.check(host, addr); err != nil {
			return err
		}
	}
	return nil
}
