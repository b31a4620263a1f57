package hub

import (
	"context"

	"github.com/go-chi/chi/v5"

	"example.com/hubd"
	"example.com/hubd/internal/access"
	"example.com/hubd/internal/site"
)

func (s *Service) addSite(context.Context) error {
	options := site.Options{BaseURL: s.config.BaseURL, OpenAPI: hubd.OpenAPI}
	if s.config.Access.OIDC.Issuer != "" {
		options.AccountPath = access.AccountPath
	}
	pages, err := site.New(s.Catalog, options)
	if err != nil {
		return err
	}
	s.site = pages
	s.routes = append(s.routes, func(r chi.Router) { r.Mount("/", pages) })
	return nil
}
