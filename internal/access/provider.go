package access

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store"
)

// SignIn says how people sign in, and who may.
type SignIn struct {
	// BaseURL is the hub's, without a trailing slash.
	BaseURL                        string
	Issuer, ClientID, ClientSecret string
	// Scopes are asked for besides openid.
	Scopes []string
	// Allow lets in whoever meets any rule.
	Allow           []Rule
	SessionLifetime time.Duration
	// TokenLifetime is that of the tokens which people make for themselves. If
	// it is zero, they cannot.
	TokenLifetime time.Duration
	// Client reaches the provider.
	Client *http.Client

	provider atomic.Pointer[oidc.Provider]
}

// Discover reads the provider's description, unless it has been read. A hub
// starts without it, so that tokens and sessions outlast an outage there.
func (s *SignIn) Discover(ctx context.Context) (*oidc.Provider, error) {
	if provider := s.provider.Load(); provider != nil {
		return provider, nil
	}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, s.Client), s.Issuer)
	if err != nil {
		return nil, fmt.Errorf("read the description of the identity provider %s: %w", s.Issuer, err)
	}
	s.provider.Store(provider)
	return provider, nil
}

func (s *SignIn) flow(provider *oidc.Provider) *oauth2.Config {
	return &oauth2.Config{
		ClientID: s.ClientID, ClientSecret: s.ClientSecret, Endpoint: provider.Endpoint(),
		RedirectURL: s.BaseURL + callbackPath, Scopes: append([]string{oidc.ScopeOpenID}, s.Scopes...),
	}
}

// authorizeURL is where a browser goes to make an attempt.
func (s *SignIn) authorizeURL(ctx context.Context, a attempt) (string, error) {
	provider, err := s.Discover(ctx)
	if err != nil {
		return "", err
	}
	return s.flow(provider).AuthCodeURL(a.state, oidc.Nonce(a.nonce), oauth2.S256ChallengeOption(a.verifier)), nil
}

// identify trades the code that an attempt ended with for the person behind it.
// It fails with [model.ErrForbidden] if no rule lets them in.
func (s *SignIn) identify(ctx context.Context, a attempt, code string) (holder store.Holder, _ error) {
	provider, err := s.Discover(ctx)
	if err != nil {
		return holder, err
	}
	ctx = oidc.ClientContext(ctx, s.Client)
	token, err := s.flow(provider).Exchange(ctx, code, oauth2.VerifierOption(a.verifier))
	if err != nil {
		return holder, fmt.Errorf("redeem the code: %w", err)
	}
	raw, _ := token.Extra("id_token").(string)
	id, err := provider.Verifier(&oidc.Config{ClientID: s.ClientID}).Verify(ctx, raw)
	if err != nil {
		return holder, fmt.Errorf("check the ID token: %w", err)
	}
	if id.Nonce != a.nonce || id.Subject == "" {
		return holder, errors.New("the ID token is for another sign-in, or for nobody")
	}
	var said claims
	if err := id.Claims(&said); err != nil {
		return holder, err
	}
	// Some providers keep addresses and groups out of the token.
	if s.ruleFor(said) == "" && provider.UserInfoEndpoint() != "" {
		info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(token))
		if err != nil {
			return holder, fmt.Errorf("ask the provider about the person: %w", err)
		}
		if info.Subject != id.Subject {
			return holder, errors.New("the provider described someone other than who signed in")
		}
		said = nil // an address and the word that it is verified must come together
		if err := info.Claims(&said); err != nil {
			return holder, err
		}
	}
	person := model.OneLine(cmp.Or(said.text("email"), said.text("preferred_username"), id.Subject), maxName)
	holder = store.Holder{Subject: id.Subject, Person: person, Rule: s.ruleFor(said)}
	switch {
	case holder.Rule != "":
		return holder, nil
	case said.text("email") != "" && said.verifiedEmail() == "":
		return holder, model.Errorf(model.ErrForbidden, "%s may not read this hub, and the identity provider does not call that address verified", person)
	}
	return holder, model.Errorf(model.ErrForbidden, "%s may not read this hub", person)
}

// ruleFor names the first rule that lets a person in, if any does.
func (s *SignIn) ruleFor(c claims) string {
	if i := slices.IndexFunc(s.Allow, func(r Rule) bool { return r.admits(c) }); i >= 0 {
		return s.name(s.Allow[i])
	}
	return ""
}

// name includes the provider, since a rule means something else at another.
func (s *SignIn) name(r Rule) string { return s.Issuer + " " + r.String() }

// stillAllows reports whether the host has kept the rule that let a holder in.
func (s *SignIn) stillAllows(holder store.Holder) bool {
	return slices.ContainsFunc(s.Allow, func(r Rule) bool { return s.name(r) == holder.Rule })
}
