package access

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/rs/zerolog"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store"
)

const maxTokensEach = 20

// signedIn serves those who have a session. A token is not enough, or it could
// renew itself for ever.
func (p *people) signedIn(serve func(http.ResponseWriter, *http.Request, *store.Pass) error) http.Handler {
	return p.explaining(func(w http.ResponseWriter, r *http.Request) error {
		session, err := p.session(r)
		if err != nil {
			return err
		}
		if session == nil {
			p.sendToSignIn(w, r, AccountPath)
			return nil
		}
		return serve(w, r, session)
	})
}

func (p *people) account(w http.ResponseWriter, r *http.Request, session *store.Pass) error {
	return p.showAccount(w, r, session, "")
}

func (p *people) showAccount(w http.ResponseWriter, r *http.Request, session *store.Pass, newToken string) error {
	tokens, err := p.passes.store.TokensOf(r.Context(), session.Subject)
	if err != nil {
		return err
	}
	return p.render(w, http.StatusOK, page{
		Title: "Your account", Person: session.Person, Tokens: tokens, NewToken: newToken, MayCreate: p.TokenLifetime > 0,
	})
}

func (p *people) createToken(w http.ResponseWriter, r *http.Request, session *store.Pass) error {
	tokens, err := p.passes.store.TokensOf(r.Context(), session.Subject)
	switch {
	case err != nil:
		return err
	case p.TokenLifetime == 0:
		return model.Errorf(model.ErrForbidden, "only the host of this hub makes tokens")
	case len(tokens) >= maxTokensEach:
		return model.Errorf(model.ErrConflict, "you have %d tokens already; revoke one first", len(tokens))
	}
	secret, err := NewToken(r.Context(), p.passes.store, r.PostFormValue("name"), session.Holder, p.TokenLifetime)
	if err != nil {
		return err
	}
	zerolog.Ctx(r.Context()).Info().Str("person", session.Person).Str("subject", session.Subject).Msg("made a read token")
	return p.showAccount(w, r, session, secret)
}

func (p *people) revokeToken(w http.ResponseWriter, r *http.Request, session *store.Pass) error {
	tokens, err := p.passes.store.TokensOf(r.Context(), session.Subject)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(tokens, func(t store.Pass) bool { return strconv.FormatInt(t.ID, 10) == r.PostFormValue("id") })
	if i < 0 {
		return model.Errorf(model.ErrNotFound, "you have no such token")
	}
	if err := p.passes.revoke(r.Context(), tokens[i].ID); err != nil {
		return err
	}
	redirect(w, r, p.BaseURL+AccountPath)
	return nil
}

// signOut ends on a page of its own, since any other would sign in again.
func (p *people) signOut(w http.ResponseWriter, r *http.Request, session *store.Pass) error {
	if err := p.passes.revoke(r.Context(), session.ID); err != nil {
		return err
	}
	p.setCookie(w, sessionCookie, "", "/", -time.Second)
	return p.render(w, http.StatusOK, page{Title: "Signed out", Message: "You are signed out of this hub, though not of your identity provider."})
}
