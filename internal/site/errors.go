package site

import (
	"errors"
	"net/http"

	"github.com/go-chi/chi/v5"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/reply"
	"example.com/hubd/internal/search"
)

var errNoPage = model.Errorf(model.ErrNotFound, "there is no page at this address")

// A redirect is returned in place of a page that has another path.
type redirect struct {
	path   string
	status int
}

func (r redirect) Error() string { return "moved to " + r.path }

type errorView struct {
	Heading, Message string
	Suggestions      []*model.Operator
}

func errorPage(status int, message string, suggestions []*model.Operator) *page {
	heading := http.StatusText(status)
	return &page{
		template: "error", Title: heading, status: status,
		Data: errorView{Heading: heading, Message: sentence(message), Suggestions: suggestions},
	}
}

func (s *Site) fail(w http.ResponseWriter, r *http.Request, err error) {
	if moved, ok := errors.AsType[redirect](err); ok {
		http.Redirect(w, r, s.basePath+moved.path, moved.status)
		return
	}
	status, message := reply.Explain(r, err)
	var suggestions []*model.Operator
	if status == http.StatusNotFound {
		suggestions = s.suggest(chi.URLParam(r, "slug"))
	}
	if err := s.send(w, r, errorPage(status, message, suggestions)); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}

// suggest returns the operators that a reader may have meant.
func (s *Site) suggest(slug string) []*model.Operator {
	if !model.ValidName(slug) {
		return nil
	}
	return s.catalog.View().Search(search.Query{Text: slug, Limit: 3}).Items
}
