package api

import (
	"net/http"
	"strconv"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/reply"
	"example.com/hubd/internal/search"
)

// An order names what the host acts on, and why.
type order struct{ Target, Reason string }

func (c call) order() (o order, err error) {
	if err = c.read(&o); err == nil && o.Target == "" {
		err = model.Errorf(model.ErrInvalid, "target: missing")
	}
	return o, err
}

func (a *Publishing) registrations(c call) error {
	registrations, err := a.Publisher.Registrations(c.Context(), c.caller)
	if err != nil {
		return err
	}
	return page(c.w, c.Request, registrations)
}

func (a *Publishing) approve(c call) error {
	return c.done(a.Publisher.Approve(c.Context(), c.caller, c.name))
}

func (a *Publishing) decide(grant bool) func(call) error {
	return func(c call) error {
		id, err := strconv.ParseInt(reply.Param(c.Request, "id"), 10, 64)
		if err != nil {
			return model.Errorf(model.ErrInvalid, "a claim's id is a number")
		}
		return c.done(a.Publisher.Decide(c.Context(), c.caller, c.name, id, grant))
	}
}

func (a *Publishing) blocks(c call) error {
	blocks, err := a.Publisher.Blocks(c.Context(), c.caller)
	if err != nil {
		return err
	}
	return page(c.w, c.Request, blocks)
}

func (a *Publishing) block(c call) error {
	o, err := c.order()
	if err != nil {
		return err
	}
	block, err := a.Publisher.Block(c.Context(), c.caller, o.Target, o.Reason)
	if err != nil {
		return err
	}
	return reply.JSON(c.w, http.StatusCreated, block)
}

func (a *Publishing) unblock(c call) error {
	return c.done(a.Publisher.Unblock(c.Context(), c.caller, c.URL.Query().Get("target")))
}

func (a *Publishing) takedowns(c call) error {
	takedowns, err := a.Publisher.Takedowns(c.Context(), c.caller)
	if err != nil {
		return err
	}
	return page(c.w, c.Request, takedowns)
}

func (a *Publishing) takeDown(c call) error {
	o, err := c.order()
	if err != nil {
		return err
	}
	return c.done(a.Publisher.TakeDown(c.Context(), c.caller, o.Target, o.Reason))
}

func (a *Publishing) liftTakedown(c call) error {
	return c.done(a.Publisher.LiftTakedown(c.Context(), c.caller, c.URL.Query().Get("target")))
}

func (a *Publishing) audit(c call) error {
	query := c.URL.Query()
	limit, err := number(query, "limit", defaultLimit, 1, search.MaxLimit)
	if err != nil {
		return err
	}
	offset, err := number(query, "offset", 0, 0, 1<<31-1)
	if err != nil {
		return err
	}
	entries, total, err := a.Publisher.AuditLog(c.Context(), c.caller, query.Get("source"), limit, offset)
	if err != nil {
		return err
	}
	return reply.JSON(c.w, http.StatusOK, list[model.AuditEntry]{Total: total, Items: entries})
}
