package hub

import (
	"context"
	"net/http"

	"example.com/hubd/internal/api"
	"example.com/hubd/internal/ingest"
	"example.com/hubd/internal/publish"
)

// PublishingConfig says who may register sources.
type PublishingConfig = publish.Config

func (h *Hub) newWarden() ingest.Warden {
	return &publish.Warden{Syncer: h.Syncer, Budget: h.config.Publishing.Budget}
}

func (s *Service) addPublishing(context.Context) error {
	config := s.hub.config.Publishing
	if s.config.RateLimit == 0 {
		config.PerHour = 0
	}
	publisher := publish.New(config, s.hub.Syncer, s.Scheduler.Jobs, s.Catalog.Refresh)
	s.apiRoutes = append(s.apiRoutes, (&api.Publishing{Publisher: publisher, BaseURL: s.config.BaseURL}).Routes)
	s.routes = append(s.routes, s.site.PublishRoutes(publisher))
	s.background = append(s.background, publisher.Run)
	return nil
}

// managesSource reports whether r carries the named source's own token.
func (s *Service) managesSource(r *http.Request, name string) (bool, error) {
	return publish.Opens(r.Context(), s.hub.Store.Ledger(), publish.CallerOf(r, "").Token, name)
}
