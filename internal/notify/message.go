package notify

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/hubd/internal/compare"
	"example.com/hubd/internal/model"
)

// verdictWait is how long a message waits for its verdict before it goes without.
const verdictWait = 10 * time.Second

// A Message is the body of a notification.
type Message struct {
	Type      model.EventType `json:"type"`
	Timestamp time.Time       `json:"timestamp"`
	Data      Data            `json:"data"`
}

// Data says what happened. Only a package that the hub shows has an operator, a verdict and a page.
type Data struct {
	ID       int64     `json:"id"`
	Source   string    `json:"source"`
	Ref      model.Ref `json:"ref,omitzero"`
	Version  string    `json:"version,omitempty"`
	Message  string    `json:"message,omitempty"`
	Operator string    `json:"operator,omitempty"`
	// Verdict is that on the upgrade from the release before.
	Verdict compare.Verdict `json:"verdict,omitempty"`
	URL     string          `json:"url,omitempty"`
}

// id is the same on each attempt. With the time in it, another hub's events, or
// those after a restore from backup, are not taken for repeats.
func (m Message) id() string { return fmt.Sprintf("evt_%d_%d", m.Data.ID, m.Timestamp.UnixMicro()) }

func (n *Notifier) compose(ctx context.Context, e model.Event) (Message, error) {
	m := Message{Type: e.Type, Timestamp: e.Time.UTC(), Data: Data{ID: e.ID, Source: e.Source, Ref: e.Ref, Version: e.Version, Message: e.Message}}
	// A new package may have no listing yet, and this replica may not have heard of it.
	if err := errors.Join(n.Store.Relist(ctx), n.Catalog.Refresh(ctx)); err != nil {
		return m, err
	}
	view := n.Catalog.View()
	if p, err := view.Package(e.Ref); err == nil {
		m.Data.Operator, m.Data.URL = p.Operator, n.link(p.ReleasePage(e.Version))
		if e.Type != model.EventWithdrawn {
			m.Data.Verdict = n.verdict(ctx, e)
		}
	} else if _, err := view.Source(e.Source); err == nil {
		m.Data.URL = n.link(model.SourcePage(e.Source))
	}
	return m, nil
}

func (n *Notifier) link(path string) string {
	if n.BaseURL == "" {
		return ""
	}
	return n.BaseURL + path
}

func (n *Notifier) verdict(ctx context.Context, e model.Event) compare.Verdict {
	ctx, cancel := context.WithTimeout(ctx, verdictWait)
	defer cancel()
	verdicts, err := n.Catalog.Verdicts(ctx, e.Ref, e.Version)
	if err != nil {
		n.Log.Warn().Err(err).Msg("a notification goes without its verdict")
	}
	return verdicts[e.Version]
}
