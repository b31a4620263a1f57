package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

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
