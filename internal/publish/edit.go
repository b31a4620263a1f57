package publish

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
	"example.com/hubd/internal/store"
)

// Edit changes a source's settings to what revise makes of them, and syncs it.
func (p *Publisher) Edit(ctx context.Context, c Caller, name string, revise func(*model.SourceSettings) error) error {
	seen, err := p.manage(ctx, c, name)
	if err != nil {
		return err
	}
	if err := requireRegistered(seen); err != nil {
		return err
	}
	if seen.BlockReason != nil && !p.isHost(c) {
		return errBlocked(*seen.BlockReason)
	}
	settings := seen.Config.Settings() // with lists of its own, for revise to write to
	settings.Assets, settings.Include, settings.Exclude = slices.Clone(settings.Assets), slices.Clone(settings.Include), slices.Clone(settings.Exclude)
	if err := revise(&settings); err != nil {
		return err
	}
	src, err := checkSettings(p.syncer.Policy, seen.Config.Name, settings)
	if err != nil {
		return err
	}
	changed := changedFields(seen.Config, src)
	if changed == "" {
		return nil
	}
	kind, proved, err := p.vetEdit(ctx, c, seen, src)
	if err != nil {
		return err
	}
	src.URL = readURL(src.URL, kind)
	return p.change(ctx, c, name, "edit", func(a *store.Amendment, r *store.Registration) (string, error) {
		if !reflect.DeepEqual(r.Config, seen.Config) || r.Standing != seen.Standing || r.Yielded != seen.Yielded && moves(r, src) {
			return "", errOvertaken
		}
		if moves(r, src) {
			changed += "; now " + describe(src)
			if err := move(ctx, a, r, placeOf(src), proved); err != nil {
				return "", err
			}
		}
		r.Config = src
		return changed, nil
	})
}

func moves(r *store.Registration, src model.Source) bool {
	return r.Config.URL != src.URL || r.Config.Path != src.Path
}

// vetEdit returns the kind of a source that moves, and whether its proof is at the new place.
// One that has been listed moves only from and to places that its owner controls,
// or a stranger could list a project's URL and then swap in another.
func (p *Publisher) vetEdit(ctx context.Context, c Caller, r *store.Registration, src model.Source) (kind model.SourceKind, proved bool, err error) {
	host := p.isHost(c)
	if src.CatalogImage != "" && src.CatalogImage != r.Config.CatalogImage && r.Owner == "" && !host {
		return "", false, errCatalogImage
	}
	if !moves(r, src) {
		_, err := p.probe(ctx, c, src)
		return "", false, err
	}
	needsProof := !host && (r.Yielded || src.CatalogImage != "")
	switch {
	case !p.trusts(c) && r.Standing == model.StandingApproved:
		return "", false, model.Errorf(model.ErrForbidden, "on this hub, only the host can change an approved source's URL or path")
	case needsProof && r.Owner == "":
		return "", false, model.Errorf(model.ErrForbidden, "a source that has been listed can move only once it is verified")
	}
	if src.Kind, err = p.probe(ctx, c, src); err != nil || r.Owner == "" {
		return src.Kind, false, err
	}
	err = p.look(ctx, c, src, previewTime, func(ctx context.Context, env *source.Env) error {
		proofs, err := readProofs(ctx, env)
		proved = slices.Contains(proofs, r.Proof)
		return err
	})
	if err == nil && needsProof && !proved {
		err = model.Errorf(model.ErrForbidden, "put the source's proof, %s, at the new place first", r.Proof)
	}
	return src.Kind, proved, err
}

func move(ctx context.Context, a *store.Amendment, r *store.Registration, to store.Place, proved bool) error {
	if !proved {
		r.Owner, r.EverProved = "", false
	}
	if to == r.Place {
		return nil
	}
	if former, err := vacancy(ctx, a.Ledger, to); err != nil {
		return err
	} else if former != nil {
		return model.Errorf(model.ErrConflict, "that place holds the history of the removed source %s: register it again instead", former.Config.Name)
	}
	r.Place = to
	return a.DropClaims(ctx, r.ID)
}

// changedFields names the settings in which two sources differ.
func changedFields(before, after model.Source) string {
	var names []string
	was, is := reflect.ValueOf(before.Settings()), reflect.ValueOf(after.Settings())
	for field := range was.Type().Fields() {
		a, b := was.FieldByIndex(field.Index), is.FieldByIndex(field.Index)
		if a.Len()+b.Len() > 0 && !reflect.DeepEqual(a.Interface(), b.Interface()) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}
