package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/go-chi/chi/v5"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/publish"
	"example.com/hubd/internal/reply"
)

const maxBody = 1 << 20

// Publishing is the API of publishers, their webhooks, and the host.
type Publishing struct {
	Publisher *publish.Publisher
	// BaseURL is the hub's address. If empty, each request's own is used.
	BaseURL string
}

// A call is one request, with what most handlers need of it.
type call struct {
	*http.Request
	w      http.ResponseWriter
	caller publish.Caller
	name   string // of the source in the path
}

// Routes adds the routes to r, which serves [model.APIPrefix].
func (a *Publishing) Routes(r chi.Router) {
	handle := func(method, pattern string, h func(call) error) { r.Method(method, pattern, a.serve(h)) }

	handle(http.MethodPost, "/preview", a.preview)
	handle(http.MethodPost, "/sources", a.register)
	handle(http.MethodPost, "/hooks/{name}", a.hook)
	handle(http.MethodPost, "/sources/{name}/sync", a.sync)
	handle(http.MethodGet, "/sources/{name}/registration", a.show)
	handle(http.MethodPatch, "/sources/{name}", a.edit)
	handle(http.MethodDelete, "/sources/{name}", a.remove)
	handle(http.MethodPost, "/sources/{name}/confirm", a.confirm)
	handle(http.MethodPut, "/sources/{name}/deprecation", a.deprecate)
	handle(http.MethodPost, "/sources/{name}/rotate/{secret}", a.rotate)
	handle(http.MethodPost, "/sources/{name}/claims", a.claim)

	handle(http.MethodGet, "/registrations", a.registrations)
	handle(http.MethodPost, "/sources/{name}/approve", a.approve)
	handle(http.MethodPost, "/sources/{name}/claims/{id}/grant", a.decide(true))
	handle(http.MethodDelete, "/sources/{name}/claims/{id}", a.decide(false))
	handle(http.MethodGet, "/blocks", a.blocks)
	handle(http.MethodPost, "/blocks", a.block)
	handle(http.MethodDelete, "/blocks", a.unblock)
	handle(http.MethodGet, "/takedowns", a.takedowns)
	handle(http.MethodPost, "/takedowns", a.takeDown)
	handle(http.MethodDelete, "/takedowns", a.liftTakedown)
	handle(http.MethodGet, "/audit", a.audit)
}

// serve keeps each answer out of caches, which do not tell tokens apart.
func (a *Publishing) serve(h func(call) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		reply.NoStore(w)
		err := publish.CheckOrigin(r)
		if err == nil {
			err = h(call{Request: r, w: w, caller: publish.CallerOf(r, a.BaseURL), name: reply.Param(r, "name")})
		}
		if err != nil {
			status, detail := publish.Explain(w, r, err)
			reply.Problem(w, status, detail)
		}
	}
}

// read sets the fields of into that the JSON body has. An empty body has none.
func (c call) read(into any) error {
	body, err := io.ReadAll(http.MaxBytesReader(c.w, c.Body, maxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return err
	}
	if body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff"))); err == nil && len(body) == 0 {
		return nil
	}
	if err != nil || !json.Valid(body) || body[0] != '{' {
		return model.Errorf(model.ErrInvalid, "the body must be one JSON object")
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return model.Errorf(model.ErrInvalid, "%s: it cannot be a JSON %s", wrong.Field[strings.LastIndex(wrong.Field, ".")+1:], wrong.Value)
	} else if err != nil {
		return model.Errorf(model.ErrInvalid, "the body has an %.100s", strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

// done answers with no content, unless there is an error.
func (c call) done(err error) error {
	if err == nil {
		c.w.WriteHeader(http.StatusNoContent)
	}
	return err
}

// queued answers that a sync will follow, unless there is an error.
func (c call) queued(err error) error {
	if err != nil {
		return err
	}
	return reply.JSON(c.w, http.StatusAccepted, map[string]string{"source": c.name, "status": "queued"})
}

func (a *Publishing) preview(c call) error {
	var application model.Application
	if err := c.read(&application); err != nil {
		return err
	}
	preview, err := a.Publisher.Preview(c.Context(), c.caller, application)
	if err != nil {
		return err
	}
	return reply.JSON(c.w, http.StatusOK, preview)
}

func (a *Publishing) register(c call) error {
	var application model.Application
	if err := c.read(&application); err != nil {
		return err
	}
	grant, err := a.Publisher.Register(c.Context(), c.caller, application)
	if err != nil {
		return err
	}
	c.w.Header().Set("Location", c.caller.BaseURL+model.APIPrefix+"/sources/"+grant.Name)
	return reply.JSON(c.w, http.StatusCreated, grant)
}

func (a *Publishing) hook(c call) error { return c.queued(a.Publisher.Hook(c.Request, c.name)) }

func (a *Publishing) sync(c call) error {
	return c.queued(a.Publisher.Sync(c.Context(), c.caller, c.name))
}

func (a *Publishing) confirm(c call) error {
	return c.queued(a.Publisher.Confirm(c.Context(), c.caller, c.name))
}

func (a *Publishing) show(c call) error {
	detail, err := a.Publisher.Show(c.Context(), c.caller, c.name)
	if err != nil {
		return err
	}
	return reply.JSON(c.w, http.StatusOK, detail)
}

func (a *Publishing) edit(c call) error {
	if err := a.Publisher.Edit(c.Context(), c.caller, c.name, func(s *model.SourceSettings) error { return c.read(s) }); err != nil {
		return err
	}
	return a.show(c)
}

func (a *Publishing) remove(c call) error {
	return c.done(a.Publisher.Remove(c.Context(), c.caller, c.name))
}

func (a *Publishing) deprecate(c call) error {
	var body struct{ Notice *string }
	if err := c.read(&body); err != nil {
		return err
	}
	if body.Notice == nil {
		return model.Errorf(model.ErrInvalid, "notice: missing; an empty one ends the deprecation")
	}
	return c.done(a.Publisher.Deprecate(c.Context(), c.caller, c.name, *body.Notice))
}

func (a *Publishing) rotate(c call) error {
	var body struct{ Value string }
	if err := c.read(&body); err != nil {
		return err
	}
	grant, err := a.Publisher.Rotate(c.Context(), c.caller, c.name, reply.Param(c.Request, "secret"), body.Value)
	if err != nil {
		return err
	}
	return reply.JSON(c.w, http.StatusOK, grant)
}

func (a *Publishing) claim(c call) error {
	grant, err := a.Publisher.Claim(c.Context(), c.caller, c.name)
	if err != nil {
		return err
	}
	return reply.JSON(c.w, http.StatusCreated, grant)
}
