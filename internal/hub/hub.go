// Package hub wires the parts into a running hub.
package hub

import (
	"context"
	"errors"
	"path/filepath"
	"sync/atomic"

	"github.com/rs/zerolog"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/format/helm"
	"example.com/hubd/internal/format/settings"
	"example.com/hubd/internal/ingest"
	"example.com/hubd/internal/source/kinds"
	"example.com/hubd/internal/store"
	"example.com/hubd/internal/store/pgserver"
)

// Config says where a hub keeps its data, and what it may reach.
type Config struct {
	DataDir string
	// DatabaseURL names an outside Postgres. If empty, the hub runs its own in
	// DataDir, with the programs in PostgresBin or wherever they are installed.
	DatabaseURL string
	PostgresBin string
	// SourcesFile, if set, replaces the curated sources and the host's rules.
	SourcesFile string
	Policy      fetch.Policy
	Publishing  PublishingConfig
	Log         zerolog.Logger
}

// A Hub is an open database, with the means to fill it.
type Hub struct {
	Store  *store.Store
	Syncer *ingest.Syncer

	config   Config
	postgres *pgserver.Server
	renderer *helm.Renderer
	// sourcesRefused is set while the sources file cannot be applied.
	sourcesRefused atomic.Bool
}

// Open starts or connects to Postgres, migrates it, and applies the sources file.
func Open(ctx context.Context, config Config) (_ *Hub, err error) {
	var file *settings.File
	if config.SourcesFile != "" {
		// First, so that a wrong file is refused before anything is touched.
		if file, err = settings.Load(config.SourcesFile); err != nil {
			return nil, err
		}
	}
	if config.DataDir, err = filepath.Abs(config.DataDir); err != nil {
		return nil, err
	}
	h := &Hub{config: config, renderer: helm.NewRenderer(config.Policy.Limits)}
	defer func() {
		if err != nil {
			err = errors.Join(err, h.Close())
		}
	}()
	url := config.DatabaseURL
	if url == "" {
		h.postgres, err = pgserver.Start(ctx, pgserver.Options{DataDir: config.DataDir, BinDir: config.PostgresBin, Log: config.Log})
		if err != nil {
			return nil, err
		}
		url = h.postgres.URL()
	}
	if h.Store, err = store.Open(ctx, url); err != nil {
		return nil, err
	}
	h.Syncer = &ingest.Syncer{
		Store: h.Store, Policy: config.Policy, Charts: h.renderer, List: kinds.List, Detect: kinds.Detect,
		CacheDir: filepath.Join(config.DataDir, "cache"), Log: config.Log,
	}
	h.Syncer.Warden = h.newWarden()
	if file != nil {
		if err := h.Store.ApplySettings(ctx, file.Sources, file.Rules); err != nil {
			return nil, err
		}
	}
	return h, nil
}

// Close stops what Open started.
func (h *Hub) Close() error {
	h.renderer.Close()
	if h.Store != nil {
		h.Store.Close()
	}
	if h.postgres == nil {
		return nil
	}
	return h.postgres.Close()
}
