package hub

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"example.com/hubd/internal/access"
	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/model"
)

const providerTimeout = 15 * time.Second

// AccessConfig says who may read the hub.
type AccessConfig struct {
	// TokensOnly makes the hub private even though nobody can sign in.
	TokensOnly bool
	OIDC       OIDCConfig
}

// OIDCConfig turns sign-in on if it has an issuer. See [access.SignIn].
type OIDCConfig struct {
	Issuer, ClientID, ClientSecret, CAFile string
	Scopes, Allow                          []string
	SessionLifetime, TokenLifetime         time.Duration
}

// Private reports whether readers must sign in or send a token.
func (c AccessConfig) Private() bool { return c.TokensOnly || c.OIDC.Issuer != "" }

func (s *Service) addAccess(context.Context) error {
	config := s.config.Access
	signIn, err := config.OIDC.signIn(s.config.BaseURL, s.hub.config.Policy)
	if err != nil || !config.Private() {
		return err
	}
	if signIn != nil {
		s.background = append(s.background, func(ctx context.Context) {
			if _, err := signIn.Discover(ctx); err != nil && ctx.Err() == nil {
				s.hub.config.Log.Error().Err(err).Msg("nobody can sign in until this is mended")
			}
		})
	}
	s.gate = access.New(access.Options{
		Store: s.hub.Store, HostToken: s.hub.config.Publishing.AdminToken, Manages: s.managesSource, SignIn: signIn,
	}).Guard
	return nil
}

// signIn returns nil if c asks for none.
func (c OIDCConfig) signIn(baseURL string, policy fetch.Policy) (*access.SignIn, error) {
	switch {
	case c.Issuer == "" && c.ClientID+c.ClientSecret+c.CAFile == "" && len(c.Allow) == 0:
		return nil, nil
	case c.Issuer == "":
		// Going on would open a hub that was meant to be private.
		return nil, errors.New("sign-in is half set up: --oidc-issuer is missing")
	case !protected(c.Issuer):
		return nil, fmt.Errorf("--oidc-issuer: %q is not an https address", c.Issuer)
	case c.ClientID == "":
		return nil, errors.New("sign-in needs --oidc-client-id")
	case baseURL == "":
		return nil, errors.New("sign-in needs --base-url, since the provider sends people back to it")
	case len(c.Allow) == 0:
		return nil, errors.New("say who may sign in: --oidc-allow groups=NAME, or 'email=*@example.com', or anyone for all whom the provider knows")
	case c.SessionLifetime < time.Second || c.TokenLifetime < 0:
		return nil, errors.New("--session-lifetime must be a second or more, and --personal-token-lifetime not negative")
	}
	rules := make([]access.Rule, len(c.Allow))
	for i, text := range c.Allow {
		var err error
		if rules[i], err = access.ParseRule(text); err != nil {
			return nil, fmt.Errorf("--oidc-allow: %w", err)
		}
	}
	// The host chose the provider, so it may be as private as a curated source.
	client, err := fetch.NewClient(policy, model.Source{URL: c.Issuer, CAFile: c.CAFile, Curated: true})
	if err != nil {
		return nil, fmt.Errorf("--oidc-ca-file: %w", err)
	}
	return &access.SignIn{
		BaseURL: baseURL, Issuer: c.Issuer, ClientID: c.ClientID, ClientSecret: c.ClientSecret, Scopes: c.Scopes, Allow: rules,
		SessionLifetime: c.SessionLifetime, TokenLifetime: c.TokenLifetime,
		Client: &http.Client{Transport: client, Timeout: providerTimeout},
	}, nil
}

// protected reports whether nobody on the network can stand in for address.
func protected(address string) bool {
	u, err := url.Parse(address)
	if err != nil || !model.IsWebURL(address) {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname()) // a name is no loopback address
	return u.Scheme == "https" || ip.IsLoopback() || u.Hostname() == "localhost"
}
