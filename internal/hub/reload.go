package hub

import (
	"context"
	"errors"
	"os"
	"time"

	"example.com/hubd/internal/format/settings"
	"example.com/hubd/internal/model"
)

const reloadEvery = time.Second

// followSourcesFile applies the sources file whenever it changes. Reading it is
// cheap, and unlike watching also follows a ConfigMap's swapped links.
func (h *Hub) followSourcesFile(ctx context.Context) {
	if h.config.SourcesFile == "" {
		return
	}
	ticker := time.NewTicker(reloadEvery)
	defer ticker.Stop()
	var handled, seen model.Digest
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		data, _ := os.ReadFile(h.config.SourcesFile) // Load says what is wrong
		// The same content twice in a row, so that a file is not read half written.
		previous := seen
		if seen = model.DigestOf(data); seen != previous || seen == handled {
			continue
		}
		file, err := settings.Load(h.config.SourcesFile)
		if err == nil {
			err = h.Store.ApplySettings(ctx, file.Sources, file.Rules)
		}
		if ctx.Err() != nil {
			return
		}
		// Anything but the file's own fault, such as a lost database, is tried again.
		if refused := file == nil || errors.Is(err, model.ErrConflict); refused || err == nil {
			handled = seen
			h.sourcesRefused.Store(refused)
		}
		if err != nil {
			h.config.Log.Error().Err(err).Msg("the sources stay as they were")
			continue
		}
		h.logSources(file.Sources)
	}
}

func (h *Hub) logSources(sources []model.Source) {
	h.config.Log.Info().Int("sources", len(sources)).Msg("the sources file is in force")
	for _, source := range sources {
		if source.Restricted() {
			h.config.Log.Info().Str("source", source.Name).Msg(restrictedNote)
		}
	}
}
