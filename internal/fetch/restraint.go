package fetch

import (
	"net/http"
	"strconv"
	"sync"
	"time"
)

const (
	defaultPause = time.Minute
	longestPause = 6 * time.Hour
	// maxFailures is how many requests in a row a host may leave unanswered. The
	// rest fail at once: an index may name thousands of archives on one dead host.
	maxFailures = 2 * maxConnsPerHost
)

// A restraint remembers, for one sync, which hosts are not to be asked.
type restraint struct {
	mu    sync.Mutex
	hosts map[string]standing
}

type standing struct {
	pausedUntil time.Time
	answered    bool
	failures    int
	lastFailure error
}

func newRestraint() *restraint { return &restraint{hosts: map[string]standing{}} }

func (r *restraint) change(host string, change func(*standing)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.hosts[host]
	change(&s)
	r.hosts[host] = s
}

// Pause refuses further requests to host until the given time.
func (r *restraint) Pause(host string, until time.Time) {
	if latest := time.Now().Add(longestPause); until.After(latest) {
		until = latest
	}
	r.change(host, func(s *standing) { s.pausedUntil = until })
}

// PausedUntil returns the latest time that any upstream asked us to wait for.
func (r *restraint) PausedUntil() (latest time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range r.hosts {
		if s.pausedUntil.After(latest) {
			latest = s.pausedUntil
		}
	}
	return latest
}

// heed pauses a host whose reply asks for that.
func (r *restraint) heed(host string, resp *http.Response) {
	now, value := time.Now(), resp.Header.Get("Retry-After")
	if resp.StatusCode != http.StatusTooManyRequests && (resp.StatusCode != http.StatusServiceUnavailable || value == "") {
		return
	}
	until := now.Add(defaultPause)
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		until = now.Add(time.Duration(seconds) * time.Second)
	} else if date, err := http.ParseTime(value); err == nil {
		until = date
	}
	r.Pause(host, until)
}

// note takes how a request to host ended. Once the host has answered, only
// timeouts count against it: a quick failure costs the sync nothing, and must
// not hide the host's other files.
func (r *restraint) note(host string, failure error) {
	r.change(host, func(s *standing) {
		if failure == nil {
			s.answered, s.failures = true, 0
		} else if !s.answered || isTimeout(failure) {
			s.failures, s.lastFailure = s.failures+1, failure
		}
	})
}

// objection returns why req must not be sent, if it must not.
func (r *restraint) objection(req *http.Request) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch s := r.hosts[req.URL.Host]; {
	case time.Now().Before(s.pausedUntil):
		return ExplainStatus(http.StatusTooManyRequests, req.URL.String())
	case s.failures >= maxFailures:
		return s.lastFailure
	}
	return nil
}
