package fetch

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/dustin/go-humanize"

	"example.com/hubd/internal/model"
)

// Redact returns address without its login, query and fragment, any of which
// may hold a secret.
func Redact(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		address, _, _ = strings.Cut(address[strings.LastIndex(address, "@")+1:], "?")
		return address
	}
	u.User, u.RawQuery, u.Fragment = nil, "", ""
	return u.String()
}

// Size writes a limit for people.
func Size(bytes int64) string { return humanize.IBytes(uint64(max(bytes, 0))) }

// TooLarge says that what lies at path is past limit bytes.
func TooLarge(path string, limit int64) model.Problem {
	return model.Problemf(model.CodeTooLarge, path, "it is larger than the limit of %s", Size(limit))
}

// Explain turns the failure of a request for address into a problem that names
// the real cause and repeats no secret.
func Explain(err error, address string) model.Problem {
	address = Redact(address)
	if _, ok := errors.AsType[model.Problem](err); ok {
		return model.AsProblem(err, "", address)
	}
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return TooLarge(address, tooLarge.Limit)
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return model.Problemf(model.CodeCertificate, address, "the server's certificate is not trusted: %v", untrusted.Err).
			WithFix("renew the certificate, or name its authority with caFile").AsTransient()
	}
	return model.Problemf(model.CodeUnreachable, address, "%s", cause(err)).AsTransient()
}

// cause leaves out what the wrappers of err add: the address with its query,
// and the hub's own address, proxy and name server. Problems are public.
func cause(err error) string {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		if lookup.IsNotFound {
			return "there is no host of that name"
		}
		return "the host's name could not be resolved"
	}
	if slow, ok := errors.AsType[stalled](err); ok {
		return slow.Error()
	}
	switch {
	case isTimeout(err):
		return "the server did not answer in time"
	case errors.Is(err, io.ErrUnexpectedEOF):
		return "the reply was cut short"
	case errors.Is(err, io.EOF):
		return "the server closed the connection without a reply"
	}
	if socket, ok := errors.AsType[*net.OpError](err); ok {
		return cause(socket.Err)
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return cause(wrapped.Err)
	}
	return err.Error()
}

func isTimeout(err error) bool {
	var failure interface{ Timeout() bool }
	return errors.Is(err, context.DeadlineExceeded) || errors.As(err, &failure) && failure.Timeout()
}

// ExplainStatus turns an unwanted HTTP status into a problem.
func ExplainStatus(status int, address string) model.Problem {
	p := model.Problemf(model.CodeUnreachable, Redact(address), "the server answered %d %s", status, http.StatusText(status))
	switch status {
	case http.StatusNotFound, http.StatusGone:
		p.Code = model.CodeNotFound
	case http.StatusUnauthorized, http.StatusForbidden:
		p.Code, p.Fix = model.CodeUnauthorized, "check that the address is public, or give the source working credentials"
	case http.StatusTooManyRequests:
		p.Code, p.Fix = model.CodeRateLimited, "nothing: the hub waits as long as the server asks"
	}
	return p.AsTransient()
}
