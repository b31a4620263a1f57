//go:build bench

package bench

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/hubd/internal/hubtest/binary"
	"example.com/hubd/internal/model"
)

const (
	connections = 16
	loadTime    = 5 * time.Second
)

// A load is what a run of requests cost.
type load struct {
	requests int
	cpu      time.Duration // of hubd and its Postgres
	p99      time.Duration
}

func (l load) cpuPerRequest() float64 { return milliseconds(l.cpu) / float64(l.requests) }

// A mix returns the path of the nth request.
type mix func(n int) string

func rotation(paths []string) mix { return func(n int) string { return paths[n%len(paths)] } }

func forAWhile() func() bool {
	end := time.Now().Add(loadTime)
	return func() bool { return time.Now().Before(end) }
}

// drive keeps every connection busy for as long as going reports true.
func drive(s *binary.Server, paths mix, gzip bool, going func() bool) (load, error) {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections, DisableCompression: true}}
	defer client.CloseIdleConnections()
	var (
		group errgroup.Group
		sent  atomic.Int64
		mu    sync.Mutex
		times []time.Duration
	)
	before := s.CPU().Total
	for range connections {
		group.Go(func() error {
			for going() {
				took, _, err := get(client, s.URL+paths(int(sent.Add(1))), gzip)
				if err != nil {
					return err
				}
				mu.Lock()
				times = append(times, took)
				mu.Unlock()
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return load{}, err
	}
	slices.Sort(times)
	return load{requests: len(times), cpu: s.CPU().Total - before, p99: times[len(times)*99/100]}, nil
}

// get returns the time that a 200 took, and its size on the wire.
func get(client *http.Client, address string, gzip bool) (took time.Duration, size int64, err error) {
	req, err := http.NewRequest(http.MethodGet, address, http.NoBody)
	if err != nil {
		return 0, 0, err
	}
	if gzip {
		req.Header.Set("Accept-Encoding", "gzip")
	}
	start := time.Now()
	resp, err := client.Do(req)
	if err != nil {
		return 0, 0, err
	}
	defer resp.Body.Close()
	if size, err = io.Copy(io.Discard, resp.Body); err == nil && resp.StatusCode != http.StatusOK {
		err = fmt.Errorf("GET %s: %s", address, resp.Status)
	}
	return time.Since(start), size, err
}

func searchFor(query url.Values) string { return model.APIPrefix + "/operators?" + query.Encode() }

var (
	queryCount atomic.Uint64
	filters    = []url.Values{{}, {}, {"method": {"olm"}}, {"category": {"Database"}}, {"kubeVersion": {"1.33"}}, {"sort": {"name"}}}
)

// newQueries makes searches of one or two of words, some cut short, mistyped or
// filtered. A parameter that the hub ignores keeps any from being answered from its cache.
func newQueries(words []string) mix {
	return func(n int) string {
		random := rand.New(rand.NewPCG(9, uint64(n)))
		text := []rune(words[random.IntN(len(words))])
		switch at := random.IntN(len(text)); random.IntN(4) {
		case 0:
			text[at] = 'a' + random.Int32N(26)
		case 1:
			text = text[:max(at, min(3, len(text)))]
		case 2:
			text = append(text, []rune(" "+words[random.IntN(len(words))])...)
		}
		query := url.Values{"q": {string(text)}, "n": {fmt.Sprint(queryCount.Add(1))}}
		return searchFor(query) + "&" + filters[random.IntN(len(filters))].Encode()
	}
}

func total(s *binary.Server, path string) int {
	return binary.JSON[struct{ Total int }](s, path).Total
}

// requestSync asks for a sync, as a webhook does.
func requestSync(b *testing.B, s *binary.Server, source string) {
	b.Helper()
	reply := must(s.Try(http.MethodPost, model.APIPrefix+"/sources/"+source+"/sync", "", binary.Bearer(binary.AdminToken)))(b)
	if reply.Status != http.StatusAccepted {
		b.Fatalf("%d %s", reply.Status, reply.Body)
	}
}

// awaitSyncs waits for the hub's log to tell of n syncs, which costs the hub nothing.
func awaitSyncs(s *binary.Server, n int) {
	s.Await(fmt.Sprint(n, " syncs have ended"), func() bool { return syncsLogged(s) >= n })
}

func syncsLogged(s *binary.Server) int { return strings.Count(s.Output(), `"message":"synced"`) }
