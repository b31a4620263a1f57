package site

import (
	"context"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strings"

	"github.com/go-chi/chi/v5"

	"example.com/hubd/internal/format/icon"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/reply"
	"example.com/hubd/web"
)

// assets are the files of web/static, under paths that change with their content.
type assets struct {
	paths   map[string]string // by name
	content map[string][]byte // by path
}

// loadAssets joins the style sheets into site.css, so that a page needs one request for them.
func loadAssets() (assets, error) {
	entries, err := fs.ReadDir(web.Files, "static")
	if err != nil {
		return assets{}, err
	}
	files := map[string][]byte{}
	for _, entry := range entries {
		name := entry.Name()
		data, err := fs.ReadFile(web.Files, "static/"+name)
		if err != nil {
			return assets{}, err
		}
		if path.Ext(name) == ".css" {
			name = "site.css"
		}
		files[name] = append(files[name], data...)
	}
	a := assets{paths: map[string]string{}, content: map[string][]byte{}}
	for name, data := range files {
		at := "/assets/" + strings.Replace(name, ".", "-"+model.DigestOf(data).Hex()[:10]+".", 1)
		a.paths[name], a.content[at] = at, data
	}
	return a, nil
}

func (s *Site) serveAsset(w http.ResponseWriter, r *http.Request) {
	data, ok := s.assets.content[r.URL.Path]
	if !ok {
		s.fail(w, r, errNoPage)
		return
	}
	w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	reply.Bytes(w, http.StatusOK, mime.TypeByExtension(path.Ext(r.URL.Path)), data)
}

func iconPath(d model.Digest) string { return "/icons/" + d.Hex() }

// readIcon reports a file that is no image as not found.
func (s *Site) readIcon(ctx context.Context, d model.Digest) (data []byte, mediaType string, err error) {
	if data, err = s.catalog.File(ctx, d); err != nil {
		return nil, "", err
	}
	if data, mediaType, err = icon.Sanitize(data); err != nil {
		return nil, "", model.Errorf(model.ErrNotFound, "the file is no icon: %v", err)
	}
	return data, mediaType, nil
}

func (s *Site) serveIcon(w http.ResponseWriter, r *http.Request) {
	digest, err := model.ParseDigest(chi.URLParam(r, "digest"))
	if err != nil {
		s.fail(w, r, err)
		return
	}
	data, mediaType, err := s.readIcon(r.Context(), digest)
	if err != nil {
		s.fail(w, r, err)
		return
	}
	// Not public, since the hub may be one that readers sign in to.
	w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox")
	reply.Bytes(w, http.StatusOK, mediaType, data)
}
