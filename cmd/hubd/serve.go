package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/hubd/internal/hub"
	"example.com/hubd/internal/model"
)

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "serve", Short: "Serve the site and the API, and sync in the background", Args: cobra.NoArgs}
	config := storageFlags(cmd, zerolog.InfoLevel)
	flags := cmd.Flags()
	sourceFlags(flags, config)
	var serving hub.ServeConfig
	address := flags.String("listen", "127.0.0.1:8080", "`address` to serve on")
	certFile := flags.String("tls-cert", "", "certificate `file`, to serve HTTPS")
	keyFile := flags.String("tls-key", "", "key `file` of the certificate")
	flags.StringVar(&serving.BaseURL, "base-url", "", "the hub's `URL` as users reach it (default: each request's own)")
	flags.IntVar(&serving.RateLimit, "rate-limit", 100, "requests a second from one client; 0 lifts the limit")
	flags.Var((*rangesValue)(&serving.TrustedProxies), "trusted-proxy", "range of proxies whose X-Forwarded-For is believed; may be repeated")
	publishingFlags(flags, config)
	accessFlags(flags, &serving)

	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		ctx := cmd.Context()
		if serving.BaseURL = strings.TrimRight(serving.BaseURL, "/"); serving.BaseURL != "" && !model.IsWebURL(serving.BaseURL) {
			return fmt.Errorf("--base-url: %q is not an http or https address", serving.BaseURL)
		}
		listener, url, err := listen(ctx, *address, *certFile, *keyFile)
		if err != nil {
			return err
		}
		defer listener.Close()
		h, err := hub.Open(ctx, *config)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, h.Close()) }()
		service, err := h.NewService(ctx, serving)
		if err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), "hubd is serving at", url)
		return service.Serve(ctx, listener)
	}
	return cmd
}

func publishingFlags(flags *pflag.FlagSet, config *hub.Config) {
	publishing := &config.Publishing
	publishing.AdminToken = os.Getenv("HUBD_ADMIN_TOKEN") // no flag, which any user could list
	publishing.Budget = 20 << 30
	flags.Var(&publishing.Mode, "registration", "open, approval or closed (default open, but approval with --allow-net)")
	flags.IntVar(&publishing.PerHour, "registrations-per-hour", 30, "registrations from one client; 0 lifts the limit, as does --rate-limit 0")
	flags.Var((*sizeValue)(&publishing.Budget), "registered-budget", "space for all registered sources, past which they are paused")
}

func accessFlags(flags *pflag.FlagSet, serving *hub.ServeConfig) {
	access, oidc := &serving.Access, &serving.Access.OIDC
	flags.BoolVar(&access.TokensOnly, "private", false, "answer only those with a read token; --oidc-issuer implies it")
	flags.StringVar(&oidc.Issuer, "oidc-issuer", "", "`URL` of the OpenID Connect provider that people sign in with")
	flags.StringVar(&oidc.ClientID, "oidc-client-id", "", "the hub's client `id` at the provider")
	flags.StringVar(&oidc.ClientSecret, "oidc-client-secret", "", "the client's `secret`; best set as HUBD_OIDC_CLIENT_SECRET")
	flags.StringSliceVar(&oidc.Allow, "oidc-allow", nil, "`rule` for who may sign in: CLAIM=VALUE, email=*@DOMAIN or anyone; may be repeated")
	flags.StringSliceVar(&oidc.Scopes, "oidc-scopes", []string{"email", "profile"}, "`scopes` to ask for, besides openid")
	flags.StringVar(&oidc.CAFile, "oidc-ca-file", "", "certificate `file` of the provider's own authority")
	flags.DurationVar(&oidc.SessionLifetime, "session-lifetime", 12*time.Hour, "how long a sign-in lasts")
	flags.DurationVar(&oidc.TokenLifetime, "personal-token-lifetime", 30*24*time.Hour, "how long the tokens last that people make for themselves; 0 forbids them")
}

func listen(ctx context.Context, address, certFile, keyFile string) (_ net.Listener, url string, _ error) {
	var secure *tls.Config
	if certFile != "" || keyFile != "" {
		certificate, err := tls.LoadX509KeyPair(certFile, keyFile)
		if err != nil {
			return nil, "", fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		secure = &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12, NextProtos: []string{"h2", "http/1.1"}}
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, "", fmt.Errorf("%w; choose another address with --listen", err)
	}
	if secure != nil {
		return tls.NewListener(listener, secure), "https://" + listener.Addr().String(), nil
	}
	return listener, "http://" + listener.Addr().String(), nil
}
