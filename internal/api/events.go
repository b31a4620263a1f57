package api

import (
	"cmp"
	"net/http"
	"strconv"

	"example.com/hubd/internal/catalog"
	"example.com/hubd/internal/feed"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/reply"
	"example.com/hubd/internal/search"
)

const feedLength = 30

func (a *API) events(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	limit, err := number(query, "limit", defaultLimit, 1, search.MaxLimit)
	if err != nil {
		return err
	}
	cursor, err := strconv.ParseInt(cmp.Or(query.Get("after"), "0"), 10, 64)
	if err != nil || cursor < 0 {
		return model.Errorf(model.ErrInvalid, "after must be the next of an earlier reply")
	}
	events, err := a.Catalog.Events(r.Context(), catalog.Scope{Source: query.Get("source"), Operator: query.Get("operator")}, cursor, limit)
	if err != nil {
		return err
	}
	if len(events) > 0 {
		cursor = events[len(events)-1].ID
	}
	return reply.JSON(w, http.StatusOK, struct {
		Items []model.Event `json:"items"`
		Next  int64         `json:"next,string"`
	}{events, cursor})
}

func (a *API) hubFeed(w http.ResponseWriter, r *http.Request) error {
	return a.feed(w, r, catalog.Scope{}, feed.Feed{Title: "Operator releases", Path: model.HubFeedPath, Page: "/"})
}

func (a *API) operatorFeed(w http.ResponseWriter, r *http.Request) error {
	slug, err := stem(r, ".atom")
	if err != nil {
		return err
	}
	o, err := a.Catalog.View().Operator(slug)
	if err != nil {
		return err
	}
	return a.feed(w, r, catalog.Scope{Operator: o.Slug},
		feed.Feed{Title: "Releases of " + o.DisplayName, Path: model.OperatorFeedPath(o.Slug), Page: model.OperatorPage(o.Slug)})
}

func (a *API) sourceFeed(w http.ResponseWriter, r *http.Request) error {
	name, err := stem(r, ".atom")
	if err != nil {
		return err
	}
	s, err := a.Catalog.View().Source(name)
	if err != nil {
		return err
	}
	return a.feed(w, r, catalog.Scope{Source: s.Name},
		feed.Feed{Title: "Releases from " + s.Name, Path: model.SourceFeedPath(s.Name), Page: model.SourcePage(s.Name)})
}

func (a *API) feed(w http.ResponseWriter, r *http.Request, scope catalog.Scope, f feed.Feed) (err error) {
	f.BaseURL = reply.BaseURL(r, a.BaseURL)
	if f.Stories, err = a.Catalog.News(r.Context(), scope, feedLength); err != nil {
		return err
	}
	atom, err := f.Atom()
	if err != nil {
		return err
	}
	reply.Bytes(w, http.StatusOK, feed.MediaType, atom)
	return nil
}
