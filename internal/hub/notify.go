package hub

import (
	"context"

	"example.com/hubd/internal/notify"
)

func (s *Service) addNotifications(ctx context.Context) error {
	notifier := &notify.Notifier{
		Store: s.hub.Store, Jobs: s.Scheduler.Jobs, Catalog: s.Catalog,
		Policy: s.hub.config.Policy, BaseURL: s.config.BaseURL, Log: s.hub.config.Log,
	}
	s.background = append(s.background, notifier.Run)
	return notifier.Register(ctx, s.workers)
}
