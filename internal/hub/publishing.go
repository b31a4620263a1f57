package hub

import (
	"context"

	"example.com/hubd/internal/ingest"
)

// PublishingConfig says who may register sources.
type PublishingConfig struct{}

func (h *Hub) newWarden() ingest.Warden { return nil }

func (s *Service) addPublishing(context.Context) error { return nil }
