package publish

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store"
)

const (
	maxHookBody = 25 << 20
	// maxHookForm is lower, since a form must be held in memory to be decoded.
	maxHookForm = 1 << 20
	// maxSkew is how far a signed timestamp may be from the hub's clock.
	maxSkew = 5 * time.Minute
)

// One answer for a wrong secret and a wrong name, since a private hub takes webhooks from anyone.
var errHookRefused = model.Errorf(model.ErrUnauthorized, "the signature or secret does not match: check the source's name in the URL, and its webhook secret")

// Hook asks for a sync of the named source, if r shows that its sender may. The
// payload is read only to check its signature.
func (p *Publisher) Hook(r *http.Request, name string) error {
	if r.ContentLength > maxHookBody {
		return &http.MaxBytesError{Limit: maxHookBody}
	}
	target, err := p.store.Ledger().ByName(r.Context(), name)
	if err != nil {
		return err
	}
	source := cmp.Or(target, &store.Registration{})
	d := delivery{header: r.Header, body: http.MaxBytesReader(nil, r.Body, maxHookBody)}
	signed, err := d.signedWith(source.WebhookSecret, time.Now())
	if err != nil {
		return err
	}
	token := authorization(r)
	secrets := []string{token, r.Header.Get("X-Gitlab-Token"), r.URL.Query().Get("secret")}
	switch host := matches(token, p.config.AdminToken); {
	case host && target == nil:
		return errNoSource(name)
	case host, signed, matchesHash(token, source.TokenHash), slices.ContainsFunc(secrets, func(s string) bool { return matches(s, source.WebhookSecret) }):
		return p.requestSync(r.Context(), source)
	case cmp.Or(secrets...) == "" && d.scheme() == nil:
		return model.Errorf(model.ErrUnauthorized, "the request has no signature and no secret: give the sender the source's webhook secret")
	}
	return errHookRefused
}

// authorization takes a bearer token, a password, or the bare value that Harbor sends.
func authorization(r *http.Request) string {
	if _, password, ok := r.BasicAuth(); ok {
		return password
	}
	return cmp.Or(CallerOf(r, "").Token, r.Header.Get("Authorization"))
}

// A delivery is a webhook's request. Its body is hashed as it streams past.
type delivery struct {
	header http.Header
	body   io.Reader
}

// A scheme reports whether a delivery is signed with a secret.
type scheme func(secret string, now time.Time) (bool, error)

// scheme returns nil for a sender that does not sign. Gitea comes first, as it
// also sends GitHub's header, and Forgejo Gitea's.
func (d delivery) scheme() scheme {
	switch {
	case d.giteaSignature() != "":
		return d.gitea
	case d.header.Get("X-Hub-Signature-256") != "":
		return d.github
	case d.header.Get("Webhook-Signature") != "":
		return d.standard
	}
	return nil
}

// signedWith reads the whole body, even where nothing can match it: a sender
// that is answered early sees a broken connection instead of the answer.
func (d delivery) signedWith(secret string, now time.Time) (signed bool, err error) {
	if check := d.scheme(); check != nil {
		signed, err = check(secret, now)
	}
	if err == nil {
		_, err = io.Copy(io.Discard, d.body)
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); err != nil && !tooLarge && !errors.Is(err, model.ErrUnauthorized) {
		err = model.Errorf(model.ErrInvalid, "the request's body was cut short or is malformed")
	}
	return signed && secret != "", err
}

func (d delivery) github(secret string, _ time.Time) (bool, error) {
	return hexSigned(strings.TrimPrefix(d.header.Get("X-Hub-Signature-256"), "sha256="), secret, d.body)
}

func (d delivery) giteaSignature() string {
	return cmp.Or(d.header.Get("X-Forgejo-Signature"), d.header.Get("X-Gitea-Signature"))
}

// gitea signs the payload, not the form that may be around it.
func (d delivery) gitea(secret string, _ time.Time) (bool, error) {
	if mediaType, _, _ := mime.ParseMediaType(d.header.Get("Content-Type")); mediaType != "application/x-www-form-urlencoded" {
		return hexSigned(d.giteaSignature(), secret, d.body)
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, io.NopCloser(d.body), maxHookForm))
	if err != nil {
		return false, err
	}
	payload := string(body) // curl calls anything a form
	if form, err := url.ParseQuery(payload); err == nil && form.Has("payload") {
		payload = form.Get("payload")
	}
	return hexSigned(d.giteaSignature(), secret, strings.NewReader(payload))
}

// standard checks a signature of Standard Webhooks, as GitLab makes with a signing token.
func (d delivery) standard(secret string, now time.Time) (bool, error) {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, secretPrefix))
	if err != nil || len(key) == 0 {
		return false, nil // a secret of another form signs nothing
	}
	timestamp := d.header.Get("Webhook-Timestamp")
	sum, err := sign(key, io.MultiReader(strings.NewReader(d.header.Get("Webhook-Id")+"."+timestamp+"."), d.body))
	want := "v1," + base64.StdEncoding.EncodeToString(sum)
	signatures := strings.Fields(strings.Join(d.header.Values("Webhook-Signature"), " "))
	if err != nil || !slices.ContainsFunc(signatures, func(given string) bool { return matches(given, want) }) {
		return false, err
	}
	if seconds, err := strconv.ParseInt(timestamp, 10, 64); err != nil || now.Sub(time.Unix(seconds, 0)).Abs() > maxSkew {
		return false, model.Errorf(model.ErrUnauthorized, "the signature's timestamp is more than %s from the hub's clock", maxSkew)
	}
	return true, nil
}

func hexSigned(signature, secret string, content io.Reader) (bool, error) {
	sum, err := sign([]byte(secret), content)
	return matches(strings.ToLower(signature), hex.EncodeToString(sum)), err
}

func sign(key []byte, content io.Reader) ([]byte, error) {
	mac := hmac.New(sha256.New, key)
	_, err := io.Copy(mac, content)
	return mac.Sum(nil), err
}
