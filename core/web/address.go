package web

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"syscall"
)

// A PrivateError says that a host is not on the public internet.
type PrivateError struct{ Address netip.Addr }

func (e *PrivateError) Error() string { return fmt.Sprintf("%s is a private address", e.Address) }

// Properties are what an extension finds on the error.
func (e *PrivateError) Properties() map[string]any {
	return map[string]any{"privateAddress": e.Address.String()}
}

// guarded returns a transport for one request, which judges each address as it
// connects: a name that resolves differently a second time gains nothing.
func guarded(request *http.Request, allow netip.Addr) (*http.Transport, error) {
	transport := &http.Transport{DisableKeepAlives: true, ForceAttemptHTTP2: true, MaxResponseHeaderBytes: 1 << 20}
	proxy, err := http.ProxyFromEnvironment(request)
	if err != nil {
		return nil, err
	}
	if proxy != nil {
		transport.Proxy = http.ProxyURL(proxy)
		return transport, judgeName(request.Context(), request.URL.Hostname(), allow)
	}
	dialer := net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		to, err := netip.ParseAddrPort(address)
		return cmp.Or(err, judge(to.Addr(), allow))
	}}
	transport.DialContext = dialer.DialContext
	return transport, nil
}

// judgeName is for a request that the user's proxy will make. Where only the
// proxy can resolve a name, it alone can judge it.
func judgeName(ctx context.Context, host string, allow netip.Addr) error {
	addresses, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if len(addresses) == 0 || slices.ContainsFunc(addresses, func(a netip.Addr) bool { return a.Unmap() == allow }) {
		return nil
	}
	if i := slices.IndexFunc(addresses, isPrivate); i >= 0 {
		return judge(addresses[i], allow)
	}
	return nil
}

func judge(address, allow netip.Addr) error {
	address = address.Unmap().WithZone("")
	if !isPrivate(address) || address == allow || address.IsLoopback() && allow.IsLoopback() {
		return nil
	}
	return &PrivateError{address}
}

// reserved holds the ranges that netip takes for global, and that no public site is in.
var reserved = sync.OnceValue(func() (ranges []netip.Prefix) {
	for _, prefix := range []string{
		"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4",
		"168.63.129.16/32", // Azure's host services
		"::/96", "64:ff9b:1::/48", "2001::/32", "2002::/16", "fec0::/10",
	} {
		ranges = append(ranges, netip.MustParsePrefix(prefix))
	}
	return ranges
})

func isPrivate(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	if netip.MustParsePrefix("64:ff9b::/96").Contains(address) { // NAT64 carries an IPv4 address.
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	return !address.IsGlobalUnicast() || address.IsPrivate() ||
		slices.ContainsFunc(reserved(), func(p netip.Prefix) bool { return p.Contains(address) })
}
