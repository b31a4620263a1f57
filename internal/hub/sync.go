package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/sync/errgroup"

	"example.com/hubd/internal/catalog"
	"example.com/hubd/internal/ingest"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store"
)

const (
	sourcesAtOnce = 4
	problemsShown = 5 // of one code, in one source
)

// SyncOptions says what [Hub.SyncOnce] does.
type SyncOptions struct {
	Names          []string // all sources if empty
	ConfirmRemoval bool
	Summary        io.Writer
	// Terminal, if set, shows the progress.
	Terminal io.Writer
}

type synced struct {
	store.Source
	report ingest.Report
	status *model.SourceStatus
}

// SyncOnce syncs sources now and writes a summary. It fails if a whole source did.
func (h *Hub) SyncOnce(ctx context.Context, options SyncOptions) error {
	started := time.Now()
	sources, err := h.chooseSources(ctx, options)
	if err != nil {
		return err
	}
	results := make([]synced, len(sources))
	display := showProgress(options.Terminal, len(sources))
	group, working := errgroup.WithContext(ctx)
	group.SetLimit(sourcesAtOnce)
	for i, source := range sources {
		group.Go(func() (err error) {
			r, name := &results[i], source.Config.Name
			r.Source = source
			display.update(name, 0, 0)
			defer display.finish(name)
			if r.report, err = h.Syncer.Sync(working, source.ID, func(done, total int) { display.update(name, done, total) }); err != nil {
				return fmt.Errorf("sync %s: %w", name, err)
			}
			r.status, _, err = h.Store.SourceStatus(working, source.ID)
			return err
		})
	}
	err = group.Wait()
	display.close()
	if ctx.Err() != nil {
		return errors.New("interrupted; what was stored is kept, and the next sync goes on from there")
	} else if err != nil {
		return err
	}
	if err := h.noteIdleRules(ctx, options.Summary); err != nil {
		return err
	}
	return summarize(options.Summary, results, time.Since(started))
}

func (h *Hub) noteIdleRules(ctx context.Context, out io.Writer) error {
	c, err := catalog.New(ctx, h.Store, catalog.Options{Private: true, Log: h.config.Log})
	if err != nil {
		return err
	}
	for _, note := range c.IdleRules() {
		fmt.Fprintln(out, "warning:", note)
	}
	return nil
}

func (h *Hub) chooseSources(ctx context.Context, options SyncOptions) ([]store.Source, error) {
	polled, err := h.Store.PolledSources(ctx)
	if err != nil {
		return nil, err
	}
	if len(polled) == 0 {
		return nil, errors.New("there are no sources: name a sources file with --sources")
	}
	if len(options.Names) == 0 {
		return polled, nil
	}
	var chosen []store.Source
	for _, name := range options.Names {
		i := slices.IndexFunc(polled, func(s store.Source) bool { return s.Config.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no source named %q", name)
		}
		if options.ConfirmRemoval {
			if err := h.Store.ConfirmRemoval(ctx, polled[i].ID); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
		}
		chosen = append(chosen, polled[i])
	}
	return chosen, nil
}

func summarize(out io.Writer, results []synced, took time.Duration) error {
	var (
		table           = tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		notes           strings.Builder
		failed          []string
		packages, added int
	)
	fmt.Fprintln(table, "SOURCE\tKIND\tSTATE\tPACKAGES\tNEW\tREPUBLISHED\tWITHDRAWN\tPROBLEMS\tTIME")
	for _, r := range results {
		status, report := r.status, r.report
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%d\t%d\t%d\t%d\t%s\n", status.Name, status.Kind, report.State, status.Packages,
			report.Added, report.Republished, report.Withdrawn, len(status.Problems), report.Duration.Round(time.Millisecond))
		packages, added = packages+status.Packages, added+report.Added
		if report.Failure != nil {
			failed = append(failed, status.Name)
		}
		writeProblems(&notes, r)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	fmt.Fprintf(out, "%s\nSynced %s in %s: %s, %s.\n", &notes, english.Plural(len(results), "source", ""), took.Round(10*time.Millisecond),
		english.Plural(packages, "package", ""), english.Plural(added, "new release", ""))
	if len(failed) > 0 {
		return fmt.Errorf("%s could not be synced; what was stored before is kept", english.WordSeries(failed, "and"))
	}
	return nil
}

func writeProblems(out io.Writer, r synced) {
	problems := r.status.Problems
	if len(problems) > 0 || r.Config.Restricted() {
		fmt.Fprintf(out, "\n%s:\n", r.status.Name)
	}
	if r.Config.Restricted() {
		fmt.Fprintln(out, "  note: "+restrictedNote)
	}
	for _, alike := range byCode(problems) {
		level, shown := "error", alike[:min(len(alike), problemsShown)]
		if alike[0].Warning {
			level = "warning"
		}
		for _, p := range shown {
			fmt.Fprintf(out, "  %s: %s\n", level, model.OneLine(p.Error(), 500))
		}
		if more := len(alike) - len(shown); more > 0 {
			fmt.Fprintf(out, "    and %d more with the code %s, at %s/sources/%s\n", more, alike[0].Code, model.APIPrefix, r.status.Name)
		}
	}
}

// byCode groups problems in the order in which they come, errors apart from warnings.
func byCode(problems []model.Problem) (groups [][]model.Problem) {
	for _, p := range problems {
		i := slices.IndexFunc(groups, func(g []model.Problem) bool { return g[0].Code == p.Code && g[0].Warning == p.Warning })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], p)
	}
	return groups
}

const restrictedNote = "it has credentials, so an open hub lists it only if it says public: true"
