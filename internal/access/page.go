package access

import (
	"bytes"
	"crypto/sha256"
	_ "embed" // for the page and its style
	"encoding/base64"
	"errors"
	"html/template"
	"net/http"

	"github.com/rs/zerolog"

	"example.com/hubd/internal/reply"
	"example.com/hubd/internal/store"
)

// The pages carry their own style, since the site's files are behind the gate.
var (
	//go:embed page.css
	style string
	//go:embed page.html
	layout string

	pageTemplate = template.Must(template.New("").Parse(layout))
	styleHash    = sha256.Sum256([]byte(style))
	pagePolicy   = "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(styleHash[:]) + "'; base-uri 'none'; frame-ancestors 'none'"
)

// A page is a message, or else a person's account.
type page struct {
	Title, Message string

	Person, NewToken string
	Tokens           []store.Pass
	MayCreate        bool

	BaseURL string
	Style   template.CSS
}

func (p *people) render(w http.ResponseWriter, status int, content page) error {
	content.BaseURL, content.Style = p.BaseURL, template.CSS(style) //nolint:gosec // the hub's own file
	var body bytes.Buffer
	if err := pageTemplate.Execute(&body, content); err != nil {
		return err
	}
	reply.NoStore(w)
	w.Header().Set("Content-Security-Policy", pagePolicy)
	reply.Bytes(w, status, "text/html; charset=utf-8", body.Bytes())
	return nil
}

// A providerFault is the identity provider's, or lies in the hub's settings for it.
type providerFault struct{ error }

// explaining answers an error with a page.
func (p *people) explaining(serve reply.Handler) http.Handler {
	return reply.Handler(func(w http.ResponseWriter, r *http.Request) error {
		err := serve(w, r)
		if err == nil {
			return nil
		}
		status, detail := http.StatusBadGateway, "the identity provider could not sign you in; the hub's log has the cause"
		if errors.As(err, new(providerFault)) {
			zerolog.Ctx(r.Context()).Error().Err(err).Msg("a sign-in failed")
		} else {
			status, detail = reply.Explain(r, err)
		}
		return p.render(w, status, page{Title: "That did not work", Message: "Sorry: " + detail + "."})
	})
}
