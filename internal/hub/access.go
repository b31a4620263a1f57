package hub

import "context"

// AccessConfig says who may read the hub.
type AccessConfig struct{}

// Private reports whether readers must sign in.
func (AccessConfig) Private() bool { return false }

func (s *Service) addAccess(context.Context) error { return nil }
