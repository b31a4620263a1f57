package hub

import "context"

func (s *Service) addSite(context.Context) error { return nil }
