package hub

import "context"

// IntegrationsConfig says how other tools are served.
type IntegrationsConfig struct{}

func (s *Service) addIntegrations(context.Context) error { return nil }
