package hub

import (
	"context"

	"github.com/go-chi/chi/v5"

	"example.com/hubd"
	"example.com/hubd/internal/site"
)

func (s *Service) addSite(context.Context) error {
	pages, err := site.New(s.Catalog, site.Options{BaseURL: s.config.BaseURL, OpenAPI: hubd.OpenAPI})
	if err != nil {
		return err
	}
	s.site = pages
	s.routes = append(s.routes, func(r chi.Router) { r.Mount("/", pages) })
	return nil
}
