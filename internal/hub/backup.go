package hub

import (
	"context"
	"errors"
	"fmt"
	"io"

	"example.com/hubd/internal/store"
	"example.com/hubd/internal/store/pgserver"
)

// Backup writes the hub's database to w.
func Backup(ctx context.Context, config Config, w io.Writer) (manifest *store.Manifest, err error) {
	if err := config.checkExists(); err != nil {
		return nil, err
	}
	err = config.withDatabase(ctx, func(url string) error {
		manifest, err = store.Backup(ctx, url, w)
		return err
	})
	return manifest, err
}

// Restore makes the hub's database what the backup in r holds. See [store.Restore].
func Restore(ctx context.Context, config Config, r io.Reader, replace bool) (*store.Manifest, error) {
	archive, err := store.OpenArchive(r)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	return &archive.Manifest, config.withDatabase(ctx, func(url string) error { return store.Restore(ctx, url, archive, replace) })
}

// WithStore runs work on the database of a hub that exists already.
func WithStore(ctx context.Context, config Config, work func(*store.Store) error) error {
	if err := config.checkExists(); err != nil {
		return err
	}
	return config.withDatabase(ctx, func(url string) error {
		s, err := store.Open(ctx, url)
		if err != nil {
			return err
		}
		defer s.Close()
		return work(s)
	})
}

// checkExists keeps a mistyped folder from passing for an empty hub.
func (c Config) checkExists() error {
	if c.DatabaseURL == "" && !pgserver.Exists(c.DataDir) {
		return fmt.Errorf("there is no hub in %s: give the --data-dir or --database-url that hubd serve has", c.DataDir)
	}
	return nil
}

func (c Config) withDatabase(ctx context.Context, work func(url string) error) error {
	if c.DatabaseURL != "" {
		return work(c.DatabaseURL)
	}
	own, err := pgserver.Start(ctx, pgserver.Options{DataDir: c.DataDir, BinDir: c.PostgresBin, Log: c.Log})
	if err != nil {
		return err
	}
	return errors.Join(work(own.URL()), own.Close())
}
