package publish

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"example.com/hubd/internal/reply"
)

// An allowance is something that may be done so many times an hour.
type allowance struct {
	what  string
	share int // times [Config.PerHour]
}

var (
	registrations = allowance{"registrations and claims", 1}
	looks         = allowance{"previews and checks of sources", 4}
	changes       = allowance{"changes to sources", 4}
)

type tooOften struct {
	allowance
	limit int
	ends  time.Time
}

func (e tooOften) minutes() int { return int(max(time.Until(e.ends).Minutes(), 0)) + 1 }

func (e tooOften) Error() string {
	return fmt.Sprintf("the limit on %s is %d an hour from one address; try again in %d min", e.what, e.limit, e.minutes())
}

// spend counts one use of an allowance. The host has no limit.
func (p *Publisher) spend(ctx context.Context, c Caller, a allowance) error {
	limit := a.share * p.config.PerHour
	if limit <= 0 || p.isHost(c) {
		return nil
	}
	used, ends, err := p.store.Spend(ctx, a.what+" "+c.Client)
	if err == nil && used > limit {
		return tooOften{a, limit, ends}
	}
	return err
}

// Explain is [reply.Explain] for this package's errors. It may set Retry-After.
func Explain(w http.ResponseWriter, r *http.Request, err error) (status int, detail string) {
	if limit, ok := errors.AsType[tooOften](err); ok {
		w.Header().Set("Retry-After", strconv.Itoa(60*limit.minutes()))
		return http.StatusTooManyRequests, limit.Error()
	}
	return reply.Explain(r, err)
}
