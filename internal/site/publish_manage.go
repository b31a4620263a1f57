package site

import (
	"errors"
	"net/http"
	"slices"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/reply"
)

// outcomes says what each form did, on the page that follows it.
var outcomes = map[string]string{
	"confirm":   "The removal is confirmed.",
	"edit":      "The settings are saved.",
	"deprecate": "The notice is saved.",
}

type manageView struct {
	*model.RegistrationDetail
	Path string
	// Busy is true if the page will soon be out of date.
	Busy   bool
	Listed []*model.PackageSummary
	Shown  []model.Problem
	// Form and Notice hold what was typed, if it was refused.
	Form   settingsForm
	Notice string
	// Done is the outcome of a form; Refusal is why the one named by Refused failed.
	Done, Refused, Refusal string
}

// IsClaim reports whether the token is a claim's, not the source's own.
func (v *manageView) IsClaim() bool { return v.Status == nil }

func (p publishing) manage(v visit) (*page, error) {
	return p.managePage(v, func(_ *page, view *manageView) {
		done := v.URL.Query().Get("done")
		view.Done = outcomes[done]
		view.Busy = view.Busy || done == "sync" && view.Standing == model.StandingClaimed
	})
}

func (p publishing) managePage(v visit, adjust func(*page, *manageView)) (*page, error) {
	detail, err := p.publisher.Show(v.Context(), v.caller, reply.Param(v.Request, "name"))
	if errors.Is(err, model.ErrUnauthorized) || errors.Is(err, model.ErrForbidden) {
		return p.locked(v, err), nil
	} else if err != nil {
		return nil, err
	}
	view := &manageView{RegistrationDetail: detail, Path: managePath(detail.Name), Form: formOf(detail.Settings), Notice: detail.Deprecation}
	if !view.IsClaim() {
		view.Busy = detail.Standing == model.StandingApproved && slices.Contains([]model.SourceState{model.StatePending, model.StateSyncing}, detail.Status.State)
		view.Shown = detail.Status.Problems[:min(len(detail.Status.Problems), maxRows)]
		if err := p.catalog.Refresh(v.Context()); err != nil { // to hold all that the status describes
			return nil, err
		}
	}
	for _, pkg := range p.catalog.View().Packages() {
		if pkg.Source == detail.Name && len(view.Listed) < maxRows {
			view.Listed = append(view.Listed, pkg)
		}
	}
	shown := &page{template: "publish-manage", Title: "Manage " + detail.Name, Data: view}
	adjust(shown, view)
	return shown, nil
}

func (p publishing) act(v visit) (*page, error) {
	action := v.field("action")
	next, err := p.perform(v, reply.Param(v.Request, "name"), action)
	if _, moved := errors.AsType[redirect](err); moved || err == nil {
		return next, err
	}
	return p.managePage(v, func(shown *page, view *manageView) {
		view.Refused, view.Refusal = action, v.refuse(shown, err)
		switch action {
		case "edit":
			view.Form = v.settingsForm()
		case "deprecate":
			view.Notice = v.field("notice")
		}
	})
}

// perform carries out a form. Unless there is a secret to show, it redirects,
// so that reloading the next page repeats nothing.
func (p publishing) perform(v visit, name, action string) (_ *page, err error) {
	ctx, next := v.Context(), managePath(name)+"?done="+action
	switch action {
	case "sync":
		err = p.publisher.Sync(ctx, v.caller, name)
	case "confirm":
		err = p.publisher.Confirm(ctx, v.caller, name)
	case "deprecate":
		err = p.publisher.Deprecate(ctx, v.caller, name, v.field("notice"))
	case "edit":
		err = p.publisher.Edit(ctx, v.caller, name, func(s *model.SourceSettings) error {
			*s = v.settingsForm().settings()
			return nil
		})
	case "rotate":
		grant, err := p.publisher.Rotate(ctx, v.caller, name, v.field("secret"), "")
		if err != nil {
			return nil, err
		}
		return p.grantPage(v, grant), nil
	case "remove":
		if v.field("name") != name {
			return nil, model.Errorf(model.ErrInvalid, "to remove the source, type its name")
		}
		if err := p.publisher.Remove(ctx, v.caller, name); err != nil {
			return nil, err
		}
		p.remember(v, name, "")
		return &page{template: "publish-removed", Title: name + " is removed", Data: name}, nil
	case "leave":
		p.remember(v, name, "")
		next = publishPath
	default:
		err = model.Errorf(model.ErrInvalid, "the form names no action")
	}
	if err != nil {
		return nil, err
	}
	return nil, redirect{next, http.StatusSeeOther}
}
