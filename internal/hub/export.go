package hub

import (
	"context"
	"os"
	"path/filepath"

	"example.com/hubd/internal/catalog"
	"example.com/hubd/internal/export"
	"example.com/hubd/internal/export/folder"
	"example.com/hubd/internal/model"
)

// Export writes the static site to out. Anyone may read such a site, so it
// holds only what an open hub shows.
func (h *Hub) Export(ctx context.Context, out, baseURL string) (folder.Report, error) {
	out, err := filepath.Abs(out)
	if err != nil {
		return folder.Report{}, err
	}
	if within, err := filepath.Rel(out, h.config.DataDir); err == nil && filepath.IsLocal(within) {
		return folder.Report{}, model.Errorf(model.ErrInvalid, "%s holds the data folder, which an export must not: name another", out)
	}
	c, err := catalog.New(ctx, h.Store, catalog.Options{Log: h.config.Log})
	if err != nil {
		return folder.Report{}, err
	}
	if entries, _ := os.ReadDir(out); len(entries) > 0 && !c.HasHadSources() { // a mistyped --data-dir makes a new hub
		return folder.Report{}, model.Errorf(model.ErrConflict, "this hub has never had a source, so %s is left as it is: check --data-dir, or run hubd sync", out)
	}
	return export.Write(ctx, c, export.Options{Out: out, BaseURL: baseURL, Spare: filepath.Join(h.config.DataDir, "export-spare")})
}
