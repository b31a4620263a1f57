package publish

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/ingest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store"
)

// A Warden is the [ingest.Warden]: it holds registered sources to the disk
// budget, checks who owns them, and keeps their history.
type Warden struct {
	Syncer *ingest.Syncer
	Budget int64 // see [Config]
}

// Admit checks a verified source's proof before anything is listed under its mark.
func (w *Warden) Admit(ctx context.Context, lease *store.Lease) error {
	if full, err := overBudget(ctx, w.Syncer.Store.Ledger(), w.Budget); err != nil {
		return err
	} else if full {
		return model.Problemf(model.CodePaused, "", "registered sources are paused: together they are over the hub's budget of %s", fetch.Size(w.Budget)).
			WithFix("ask the hub's host to make room").AsTransient()
	}
	if lease.Owner == "" {
		return nil
	}
	proofs, err := w.proofs(ctx, lease, lease.Kind)
	if err != nil {
		return err
	}
	return w.settle(ctx, lease, proofs)
}

// Record adds the sync to the source's history. It looks for an unverified
// source's proof only now, so that no release waits for that.
func (w *Warden) Record(ctx context.Context, lease *store.Lease, report ingest.Report) error {
	record := model.SyncRecord{
		At: time.Now().UTC(), Requested: lease.Requested, State: report.State, Failure: report.Failure,
		Added: report.Added, Republished: report.Republished, Withdrawn: report.Withdrawn,
		Duration: model.Duration(report.Duration.Round(time.Millisecond)),
	}
	idle := !lease.Requested && report.State == lease.Outcome && report.Added+report.Republished+report.Withdrawn == 0
	if err := lease.RecordSync(ctx, record, idle, folderSize(cacheDir(w.Syncer, lease.ID))); err != nil || lease.Owner != "" {
		return err
	}
	kind := lease.Kind
	if failure := report.Failure; failure != nil {
		claims, err := w.Syncer.Store.Ledger().Claims(ctx, lease.ID)
		if err != nil || len(claims) == 0 || failure.Code == model.CodePaused || failure.Code == model.CodeRateLimited {
			return err
		}
		kind = "" // setting a wrong one must not fend a claim off
	}
	proofs, err := w.proofs(ctx, lease, kind)
	if err != nil {
		w.Syncer.Log.Debug().Err(err).Str("source", lease.Config.Name).Msg("could not look for a proof of ownership")
		return nil
	}
	return w.settle(ctx, lease, proofs)
}

func (w *Warden) proofs(ctx context.Context, lease *store.Lease, kind model.SourceKind) ([]string, error) {
	src := model.Source{Name: lease.Config.Name, URL: lease.Config.URL, Path: lease.Config.Path, Kind: kind}
	env, err := newEnv(w.Syncer, w.Syncer.Policy, src)
	if err != nil {
		return nil, err
	}
	defer env.Client.Close()
	env.CacheDir = cacheDir(w.Syncer, lease.ID)
	if kind == "" {
		if env.Source.Kind, err = w.Syncer.Detect(ctx, env); err != nil {
			return nil, err
		}
	}
	return readProofs(ctx, env)
}

// settle makes the source's mark, and its claims, agree with the proofs in it.
func (w *Warden) settle(ctx context.Context, lease *store.Lease, proofs []string) error {
	// Most syncs change nothing, and need not wait for a transaction to learn that.
	if r, _, err := unsettled(ctx, w.Syncer.Store.Ledger(), lease, proofs); r == nil || err != nil {
		return err
	}
	return w.Syncer.Store.Amend(ctx, func(a *store.Amendment) error {
		r, claims, err := unsettled(ctx, a.Ledger, lease, proofs)
		if r == nil || err != nil {
			return err
		}
		if err := settleMark(ctx, a, r, slices.Contains(proofs, r.Proof)); err != nil {
			return err
		}
		for _, claim := range claims {
			if err := settleClaim(ctx, a, r, claim); err != nil {
				return err
			}
		}
		return nil
	})
}

// unsettled returns the source if proofs change anything of it, with the claims
// that they prove or disprove.
func unsettled(ctx context.Context, ledger store.Ledger, lease *store.Lease, proofs []string) (*store.Registration, []store.Claim, error) {
	r, err := ledger.ByID(ctx, lease.ID)
	if r == nil || r.Standing != model.StandingApproved || r.Config.URL != lease.Config.URL || r.Config.Path != lease.Config.Path {
		return nil, nil, err
	}
	claims, err := ledger.Claims(ctx, r.ID)
	claims = slices.DeleteFunc(claims, func(c store.Claim) bool { return c.Proved == slices.Contains(proofs, c.Proof) })
	if len(claims) == 0 && (r.Owner != "") == slices.Contains(proofs, r.Proof) {
		return nil, nil, err
	}
	return r, claims, err
}

func settleMark(ctx context.Context, a *store.Amendment, r *store.Registration, proved bool) error {
	switch {
	case proved == (r.Owner != ""):
		return nil
	case proved:
		r.Owner, r.EverProved = r.Proof, true
		return save(ctx, a, r, model.AuditEntry{Actor: model.ActorHub, Action: "verify"})
	}
	r.Owner = ""
	return save(ctx, a, r, model.AuditEntry{Actor: model.ActorHub, Action: "unverify", Detail: "the proof is no longer in the source"})
}

func overBudget(ctx context.Context, ledger store.Ledger, budget int64) (bool, error) {
	if budget <= 0 {
		return false, nil
	}
	used, err := ledger.RegisteredBytes(ctx)
	return used > budget, err
}

func cacheDir(syncer *ingest.Syncer, sourceID int64) string {
	return filepath.Join(syncer.CacheDir, strconv.FormatInt(sourceID, 10))
}

// folderSize counts what can be read: a cache may be missing, or change meanwhile.
func folderSize(dir string) (bytes int64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			bytes += info.Size()
		}
		return nil
	})
	return bytes
}
