//go:build faults

package faults

import (
	"math/rand/v2"
	"net/http"
	"syscall"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"example.com/hubd/internal/hubtest/binary"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/store/pgserver"
	"example.com/hubd/internal/store/pgtest"
)

func seeded() *rand.Rand { return rand.New(rand.NewPCG(8, 50)) }

func within(random *rand.Rand, d time.Duration) time.Duration {
	return time.Duration(random.Float64() * float64(d))
}

// cleanHub is what a hub that is struck must end up equal to.
func cleanHub(t *testing.T, w *world) *binary.Server {
	options := w.options()
	options.DatabaseURL = pgtest.URL(t)
	clean := binary.Serve(t, options)
	awaitSyncs(t, clean, time.Time{}, "bundles", "charts")
	return clean
}

// endure strikes a hub until so many strikes have come with acknowledged work
// still to do. Each comes at a seeded share of the time that a clean hub took
// for that same work. strike must not wait for the hub to be ready again.
func endure(t *testing.T, strikes int, w *world, hub *binary.Server, strike func(n int)) {
	clean, random := cleanHub(t, w), seeded()
	awaitSyncs(t, hub, time.Time{}, "bundles", "charts")
	var (
		ready, recovered timings
		grants           []model.Grant
	)
	for len(recovered) < strikes {
		if len(ready) > 10*strikes {
			t.Fatalf("only %d of %d strikes came during a sync", len(recovered), len(ready))
		}
		w.change()
		changed := time.Now()
		sources, _ := w.announce(clean)
		announced := time.Now()
		work := awaitSyncs(t, clean, changed, sources...).Sub(announced)

		_, grant := w.announce(hub)
		grants = append(grants, grant)
		time.Sleep(within(random, work))
		struck := time.Now()
		strike(len(recovered))
		hub.AwaitReady()
		ready = append(ready, since(struck))
		if ended := awaitSyncs(t, hub, changed, sources...); ended.After(struck) {
			recovered = append(recovered, ended.Sub(struck))
		}
		wantSame(t, "after a strike", packagesOf(t, clean).timeless(), packagesOf(t, hub).timeless())
	}
	// History is only added to, so damage to a release would still be there.
	want := catalogOf(t, clean).timeless()
	wantSame(t, "at the end", want, catalogOf(t, hub).timeless())
	for _, grant := range grants {
		signedHook(t, hub, grant)
	}
	figure(t, "%d strikes, %d during a sync; %d replies are equal, and %d registrations kept their secrets", len(ready), len(recovered), len(want), len(grants))
	figure(t, "ready again: %s", ready)
	figure(t, "all work done: %s", recovered)
	hub.Stop()
}

func TestKilledDuringASync(t *testing.T) {
	w := newWorld(t)
	hub := binary.Serve(t, w.options())
	endure(t, size(5, 50), w, hub, func(int) {
		hub.Kill()
		hub.Start()
	})
}

// The moments cover initdb, the migrations, the first clone and the first sync.
func TestKilledDuringItsFirstStart(t *testing.T) {
	w, random := newWorld(t), seeded()
	start := time.Now()
	clean := binary.Serve(t, w.options())
	work := awaitSyncs(t, clean, start, "bundles", "charts").Sub(start)
	want := catalogOf(t, clean).timeless()
	clean.Stop()

	kills := size(2, 12)
	for n := range kills {
		hub, slice := binary.New(t, w.options()), work/time.Duration(kills)
		hub.Start()
		time.Sleep(time.Duration(n)*slice + within(random, slice))
		hub.Kill()
		hub.Start()
		hub.AwaitReady()
		awaitSyncs(t, hub, start, "bundles", "charts")
		wantSame(t, "after a kill", want, catalogOf(t, hub).timeless())
		hub.Stop()
	}
	figure(t, "%d kills within a first start of %s", kills, work.Round(time.Millisecond))
}

func TestItsOwnPostgresEndsDuringASync(t *testing.T) {
	w := newWorld(t)
	hub := binary.Serve(t, w.options())
	// A kill, an immediate shutdown and a fast one; then a kill of hubd as well, as in a container.
	signals := []syscall.Signal{syscall.SIGKILL, syscall.SIGQUIT, syscall.SIGINT, syscall.SIGKILL}
	endure(t, size(4, 12), w, hub, func(n int) {
		old := hub.Postmaster()
		if old == 0 {
			t.Fatal("the hub runs no Postgres")
		}
		check(t, syscall.Kill(old, signals[n%len(signals)]))
		if n%len(signals) == len(signals)-1 {
			hub.Kill()
			hub.Start()
		}
		hub.Await("another Postgres runs", func() bool { return hub.Postmaster() != old && hub.Postmaster() != 0 })
	})
}

func TestAnOutsidePostgresRestartsDuringASync(t *testing.T) {
	place := pgserver.Options{DataDir: t.TempDir(), Log: zerolog.Nop()}
	postgres, err := pgserver.Start(t.Context(), place)
	check(t, err)
	t.Cleanup(func() { check(t, postgres.Close()) })
	w := newWorld(t)
	options := w.options()
	options.DatabaseURL = postgres.URL()
	hub := binary.Serve(t, options)

	endure(t, size(1, 5), w, hub, func(int) {
		check(t, postgres.Close())
		for path, want := range map[string]int{
			"/healthz": http.StatusOK, "/?q=widget": http.StatusOK, model.APIPrefix + "/operators?q=widget": http.StatusOK,
			"/readyz": http.StatusServiceUnavailable, model.APIPrefix + "/sources/charts": http.StatusServiceUnavailable,
		} {
			if reply := hub.Get(path); reply.Status != want || want != http.StatusOK && reply.Header.Get("Retry-After") == "" {
				t.Errorf("without its database, the hub answers %s with %d, Retry-After %q", path, reply.Status, reply.Header.Get("Retry-After"))
			}
		}
		post(t, hub, "/hooks/charts", "{}", binary.Bearer(binary.AdminToken), http.StatusServiceUnavailable)
		time.Sleep(time.Second)
		postgres, err = pgserver.Start(t.Context(), place)
		check(t, err)
	})
}
