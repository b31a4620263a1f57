package channel

import (
	"context"
	"time"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
)

// recheckAfter is how long an older release's manifest is taken to be unchanged.
const recheckAfter = 24 * time.Hour

// documents fetches files by conditional requests, once in a sync, and keeps
// them between syncs.
type documents struct {
	env    *source.Env
	cache  *source.Cache
	polled source.Memo[string, model.Digest]
}

// A receipt tells of the copy that is kept of an address.
type receipt struct {
	Cursor  string
	Digest  model.Digest
	Checked time.Time
}

func newDocuments(env *source.Env) *documents {
	return &documents{env: env, cache: source.NewCache(env, "documents")}
}

// digest names what lies at address: now if fresh is set, else within the last day.
func (d *documents) digest(ctx context.Context, address string, fresh bool) (model.Digest, error) {
	var last receipt
	known := d.cache.Decode(address, &last)
	if known && !fresh && time.Since(last.Checked) < recheckAfter {
		return last.Digest, nil
	}
	return d.polled.Get(address, func() (model.Digest, error) {
		document, err := d.env.Client.Poll(ctx, address, last.Cursor, d.env.Limits.File)
		if err != nil {
			return "", err
		}
		if !document.Unchanged {
			last.Digest = model.DigestOf(document.Data)
			if err := d.cache.Put(string(last.Digest), document.Data); err != nil {
				return "", err
			}
		}
		return last.Digest, d.cache.Encode(address, receipt{Cursor: document.Cursor, Digest: last.Digest, Checked: time.Now()})
	})
}

// get returns what lies at address now.
func (d *documents) get(ctx context.Context, address string) ([]byte, error) {
	digest, err := d.digest(ctx, address, true)
	if err != nil {
		return nil, err
	}
	if data, ok := d.cache.Get(string(digest)); ok && model.DigestOf(data) == digest {
		return data, nil
	}
	data, err := d.env.Client.Bytes(ctx, address, d.env.Limits.File)
	if err != nil {
		return nil, err
	}
	return data, d.cache.Put(string(model.DigestOf(data)), data)
}
