package hub

import (
	"context"

	"example.com/hubd/internal/api"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/registry"
)

func (s *Service) addIntegrations(ctx context.Context) error {
	tools := &api.API{Catalog: s.Catalog, BaseURL: s.config.BaseURL}
	images := registry.New(ctx, s.Catalog, s.hub.Store, s.config.BaseURL)
	s.apiRoutes = append(s.apiRoutes, tools.IntegrationRoutes, images.APIRoutes)
	s.routes = append(s.routes, tools.HelmRoutes, images.Routes)
	if _, pullable := model.RegistryHost(s.config.BaseURL); pullable {
		s.background = append(s.background, func(ctx context.Context) { images.Prepare(ctx, s.hub.config.Log) })
	}
	return nil
}
