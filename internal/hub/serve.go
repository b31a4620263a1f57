package hub

import (
	"context"
	"errors"
	"log"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/riverqueue/river"
	"golang.org/x/sync/errgroup"

	"example.com/hubd/internal/api"
	"example.com/hubd/internal/catalog"
	"example.com/hubd/internal/ingest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/server"
	"example.com/hubd/internal/site"
)

const shutdownGrace = 15 * time.Second

// ServeConfig says how a hub shows itself.
type ServeConfig struct {
	// BaseURL has no trailing slash. If empty, each request's own address is used.
	BaseURL        string
	RateLimit      int
	TrustedProxies []netip.Prefix
	Access         AccessConfig
}

// A Service is a hub's HTTP handler and its background work.
type Service struct {
	Handler   http.Handler
	Catalog   *catalog.Catalog
	Scheduler *ingest.Scheduler

	hub    *Hub
	config ServeConfig
	site   *site.Site // set first, so that other parts can draw pages in its layout
	// The parts of the service add themselves to these.
	workers    *river.Workers
	routes     []func(chi.Router) // from the root
	apiRoutes  []func(chi.Router) // from the API's prefix
	gate       func(http.Handler) http.Handler
	background []func(context.Context)
}

// NewService loads the catalog, and sets up what Serve runs. ctx must last as
// long as the service.
func (h *Hub) NewService(ctx context.Context, config ServeConfig) (*Service, error) {
	base, err := url.Parse(config.BaseURL)
	if err != nil {
		return nil, err
	}
	s := &Service{hub: h, config: config, workers: river.NewWorkers()}
	if s.Catalog, err = catalog.New(ctx, h.Store, s.catalogOptions()); err != nil {
		return nil, err
	}
	if s.Scheduler, err = ingest.NewScheduler(h.Syncer, s.workers); err != nil {
		return nil, err
	}
	s.apiRoutes = append(s.apiRoutes, (&api.API{Catalog: s.Catalog, BaseURL: config.BaseURL}).Routes)
	s.background = append(s.background, s.Catalog.Follow, h.followSourcesFile)
	for _, add := range []func(context.Context) error{s.addSite, s.addPublishing, s.addIntegrations, s.addNotifications, s.addAccess} {
		if err := add(ctx); err != nil {
			return nil, err
		}
	}
	s.Handler = server.New(server.Options{
		Routes:         s.Routes,
		Gate:           s.gate,
		Generation:     func() int64 { return s.Catalog.View().Generation },
		Ready:          h.ready,
		BasePath:       base.Path,
		RateLimit:      config.RateLimit,
		TrustedProxies: config.TrustedProxies,
		Metrics:        h.newMetrics(s.Catalog),
		Log:            h.config.Log,
	})
	return s, nil
}

// Routes adds all that the hub serves to r, without what [server.New] puts around it.
func (s *Service) Routes(r chi.Router) {
	r.Route(model.APIPrefix, func(r chi.Router) {
		for _, add := range s.apiRoutes {
			add(r)
		}
	})
	for _, add := range s.routes {
		add(r)
	}
}

func (s *Service) catalogOptions() catalog.Options {
	return catalog.Options{Private: s.config.Access.Private(), BaseURL: s.config.BaseURL, Log: s.hub.config.Log}
}

func (h *Hub) ready(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if h.Store.Ping(ctx) != nil {
		return errors.New("the database does not answer")
	}
	return nil
}

// Serve answers on listener and syncs in the background until ctx ends. It then
// lets running requests finish.
func (s *Service) Serve(ctx context.Context, listener net.Listener) error {
	web := &http.Server{
		Handler:           s.Handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      5 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          log.New(s.hub.config.Log, "", 0),
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	group.Go(func() error {
		<-ctx.Done()
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
		defer cancel()
		if web.Shutdown(grace) != nil {
			return web.Close()
		}
		return nil
	})
	group.Go(func() error { return s.Scheduler.Run(ctx) })
	for _, run := range s.background {
		group.Go(func() error {
			run(ctx)
			return nil
		})
	}
	return group.Wait()
}
