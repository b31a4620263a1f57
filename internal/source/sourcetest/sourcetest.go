// Package sourcetest runs source readers in tests, with no database.
package sourcetest

import (
	"net/netip"
	"testing"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
)

// Policy reaches loopback and nothing else.
func Policy() fetch.Policy {
	return fetch.Policy{
		Offline:  true,
		AllowNet: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")},
		Limits:   model.DefaultLimits(),
	}
}

// Env returns what a reader needs to read src as a curated source. Its Files
// are a [*source.MemoryFiles]; its Charts are for the caller to set.
func Env(t testing.TB, src model.Source) *source.Env {
	t.Helper()
	src.Curated = true
	client, err := fetch.NewClient(Policy(), src)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return &source.Env{Source: src, Limits: model.DefaultLimits(), Client: client, Files: &source.MemoryFiles{}, CacheDir: t.TempDir()}
}

// ReadAll lists a source and reads every item of it.
func ReadAll(t testing.TB, read source.Reader, env *source.Env) *source.Contents {
	t.Helper()
	contents, err := source.ReadAll(t.Context(), read, env)
	if err != nil {
		t.Fatalf("list %s: %v", env.Source.URL, err)
	}
	return contents
}
