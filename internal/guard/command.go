package guard

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"
)

// longestReview is the longest time-out that a webhook can be given.
const longestReview = 30 * time.Second

// Command returns "hubd guard". It serves until its context ends.
func Command() *cobra.Command {
	var (
		guard             Guard
		listen, cert, key string
	)
	cmd := &cobra.Command{
		Use:   "guard",
		Short: "Check changes to CRDs, as an admission webhook",
		Long: "Serves a validating admission webhook at /validate that warns of, or refuses, breaking changes to CRDs.\n" +
			"It checks only CRDs that carry the label " + Label + "=warn or " + Label + "=enforce, and those of the groups named here.\n" +
			"The Helm chart in deploy/guard installs it.",
		Example: "  hubd guard --tls-cert tls.crt --tls-key tls.key --enforce-groups widgets.example.com",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			for _, group := range slices.Concat(guard.Warn, guard.Enforce) {
				if len(validation.IsDNS1123Subdomain(group)) > 0 || !strings.Contains(group, ".") {
					return fmt.Errorf("%q is not a CRD's API group: write it like widgets.example.com, without wildcards", group)
				}
			}
			if cert == "" || key == "" {
				return errors.New("the API server calls webhooks only over TLS: give --tls-cert and --tls-key")
			}
			guard.Log = zerolog.New(cmd.ErrOrStderr()).With().Timestamp().Logger()
			return guard.serve(cmd.Context(), listen, cert, key)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&listen, "listen", "127.0.0.1:8443", "address to serve on")
	flags.StringVar(&cert, "tls-cert", "", "PEM certificate `file`; a renewed one is picked up")
	flags.StringVar(&key, "tls-key", "", "PEM key `file`")
	flags.StringSliceVar(&guard.Warn, "warn-groups", nil, "API `groups` whose CRDs get warnings")
	flags.StringSliceVar(&guard.Enforce, "enforce-groups", nil, "API `groups` whose CRDs may not change in breaking ways")
	return cmd
}

func (g *Guard) serve(ctx context.Context, address, certFile, keyFile string) error {
	// Connections are few and long, so reading the files for each costs nothing.
	certificate := func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		pair, err := tls.LoadX509KeyPair(certFile, keyFile)
		return &pair, err
	}
	if _, err := certificate(nil); err != nil {
		return fmt.Errorf("read --tls-cert and --tls-key: %w", err)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return err
	}
	routes := http.NewServeMux()
	routes.Handle("POST /validate", g)
	routes.HandleFunc("GET /healthz", func(http.ResponseWriter, *http.Request) {})
	server := &http.Server{
		Handler:     routes,
		TLSConfig:   &tls.Config{GetCertificate: certificate, MinVersion: tls.VersionTLS12},
		ReadTimeout: longestReview, WriteTimeout: longestReview, IdleTimeout: 10 * time.Minute,
	}
	g.Log.Info().Stringer("address", listener.Addr()).Strs("warn", g.Warn).Strs("enforce", g.Enforce).Msg("guarding CRDs")

	failed := make(chan error, 1)
	go func() { failed <- server.ServeTLS(listener, "", "") }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), longestReview)
		defer cancel()
		return server.Shutdown(grace)
	}
}
