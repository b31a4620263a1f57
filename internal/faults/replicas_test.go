//go:build faults

package faults

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/hubd/internal/hubtest/binary"
	"example.com/hubd/internal/hubtest/generate"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/chart/charttest"
	"example.com/hubd/internal/store/pgtest"
)

// takeover is the design's bound on how long a dead worker's sync may wait.
const takeover = 30 * time.Second

// A watched repository knows which replica asks, by the token that it sends.
type watched struct {
	*charttest.Repository
	// open is closed once archives may be fetched.
	open chan struct{}

	mu       sync.Mutex
	listers  []int // the replica behind each request for the index
	archives int
	overlap  bool
}

func (u *watched) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	replica, _ := strconv.Atoi(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	isArchive := strings.HasSuffix(r.URL.Path, ".tgz")
	u.mu.Lock()
	if isArchive {
		u.archives++
		u.overlap = u.overlap || replica != u.listers[len(u.listers)-1]
	} else if strings.HasSuffix(r.URL.Path, "/index.yaml") {
		u.listers = append(u.listers, replica)
	}
	u.mu.Unlock()
	if isArchive {
		<-u.open
	}
	u.Repository.ServeHTTP(w, r)
}

func (u *watched) seen() (listers []int, archives int, overlap bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	return slices.Clone(u.listers), u.archives, u.overlap
}

func TestThreeReplicas(t *testing.T) {
	var (
		upstreams []*watched
		sources   []model.Source
		names     []string
	)
	for n := range size(6, 20) {
		name := generate.Name("source", n)
		u := &watched{Repository: charttest.Serve(t, generate.Charts(name, 2, 2)...), open: make(chan struct{})}
		upstreams, names = append(upstreams, u), append(names, name)
		sources = append(sources, model.Source{
			Name: name, URL: "http://" + serve(t, u.ServeHTTP) + "/charts", Kind: model.KindHelm, Interval: never,
			Auth: &model.Auth{Token: "env:REPLICA"}, Public: true,
		})
	}
	stuck := upstreams[0]
	release := sync.OnceFunc(func() { close(stuck.open) })
	defer release()
	for _, u := range upstreams[1:] {
		close(u.open)
	}

	options := binary.Options{DatabaseURL: pgtest.URL(t), SourcesFile: binary.SourcesFile(t, sources...), Flags: []string{"--base-url=https://hub.example.com", "--stall-timeout=10m"}}
	var replicas []*binary.Server
	start := time.Now()
	for n := range 3 {
		options.Env = []string{"REPLICA=" + strconv.Itoa(n)}
		replicas = append(replicas, binary.New(t, options))
		replicas[n].Start()
	}
	for _, replica := range replicas {
		replica.AwaitReady()
	}
	figure(t, "all three are ready %s after their start on an empty database", since(start))
	wantEachMigrationOnce(t, options.DatabaseURL)

	// Every replica is asked to sync every source, again and again, while one sync cannot end.
	replicas[0].Await("the stuck sync has started", func() bool { _, archives, _ := stuck.seen(); return archives > 0 })
	for round := range size(2, 5) {
		changed := time.Now()
		for n, u := range upstreams {
			u.Publish(generate.Chart(generate.Name(names[n], 0), 2+round))
			for _, replica := range replicas {
				post(t, replica, "/hooks/"+names[n], "{}", binary.Bearer(binary.AdminToken), http.StatusAccepted)
			}
		}
		awaitSyncs(t, replicas[0], changed, names[1:]...)
	}
	listers, _, _ := stuck.seen()
	if len(listers) != 1 {
		t.Fatalf("replicas %v have started the same sync", listers)
	}

	replicas[listers[0]].Kill()
	killed := time.Now()
	replicas = slices.Delete(replicas, listers[0], listers[0]+1)
	replicas[0].Await("the sync is taken over", func() bool { listers, _, _ := stuck.seen(); return len(listers) > 1 })
	if figure(t, "the killed replica's sync is taken over after %s", since(killed)); since(killed) > takeover {
		t.Errorf("that is over %s", takeover)
	}
	release()
	awaitSyncs(t, replicas[0], killed, names[0])
	for n, u := range upstreams {
		replicas[0].Await(names[n]+" is complete", func() bool {
			return offers(replicas[0], names[n]+"/helm/"+generate.Name(names[n], 0), generate.Version(size(3, 6)))
		})
		if _, _, overlap := u.seen(); overlap {
			t.Errorf("%s was synced by two replicas at once", names[n])
		}
	}

	options.Env = []string{"REPLICA=3"}
	replicas = append(replicas, binary.Serve(t, options))
	wantAlike(t, replicas, upstreams[1], names[1])
}

func wantEachMigrationOnce(t *testing.T, url string) {
	conn, err := pgx.Connect(t.Context(), url)
	check(t, err)
	defer conn.Close(t.Context())
	var runs, versions int
	check(t, conn.QueryRow(t.Context(), `SELECT count(*), count(DISTINCT version_id) FROM goose_db_version WHERE version_id > 0`).Scan(&runs, &versions))
	if runs != versions || runs == 0 {
		t.Errorf("%d migrations ran %d times", versions, runs)
	}
}

// wantAlike times how long a new package takes from one replica's search to the last one's.
func wantAlike(t *testing.T, replicas []*binary.Server, u *watched, source string) {
	var lags timings
	for n := range size(5, 30) {
		name, changed := generate.Name("late", n), time.Now()
		u.Publish(generate.Chart(name, 0))
		post(t, replicas[n%len(replicas)], "/hooks/"+source, "{}", binary.Bearer(binary.AdminToken), http.StatusAccepted)
		var first time.Time
		behind := slices.Clone(replicas)
		replicas[0].Await("all replicas find "+name, func() bool {
			behind = slices.DeleteFunc(behind, func(replica *binary.Server) bool {
				return strings.Contains(string(replica.Get(model.APIPrefix+"/operators?q="+name).Body), `"slug":"`+name+`"`)
			})
			if first.IsZero() && len(behind) < len(replicas) {
				first = time.Now()
			}
			return len(behind) == 0
		})
		lags = append(lags, time.Since(first))
		awaitSyncs(t, replicas[0], changed, source)
	}
	figure(t, "from the first replica that finds a new package to the last: %s", lags)
	// A short run shares its machine with other work, so one slow round proves nothing.
	if slices.Sort(lags); lags[size(len(lags)/2, len(lags)-1)] > time.Second {
		t.Error("replicas disagree for over a second")
	}
	want := catalogOf(t, replicas[0])
	for _, replica := range replicas[1:] {
		wantSame(t, "on another replica", want, catalogOf(t, replica))
		if a, b := replicas[0].Get("/").Header.Get("ETag"), replica.Get("/").Header.Get("ETag"); a != b || a == "" {
			t.Errorf("the home page has the ETags %s and %s", a, b)
		}
	}
}
