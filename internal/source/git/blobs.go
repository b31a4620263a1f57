package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"sync"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/tree"
)

// A blobReader reads files through one long-lived git cat-file. With more, each
// would have to rebuild the same deltas in a cache of its own.
type blobReader struct {
	clone *clone
	ctx   context.Context // the sync's: a tree's Read takes none

	mu       sync.Mutex
	cmd      *exec.Cmd // nil until a file is asked for
	requests io.Writer
	replies  *bufio.Reader
	closed   bool
}

func (b *blobReader) read(f tree.File) ([]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	data, err := b.ask(f)
	if err == nil {
		return data, nil
	}
	b.stop() // it may be in the middle of a reply
	if tooLarge, ok := errors.AsType[model.Problem](err); ok {
		return nil, tooLarge
	}
	if failure := b.clone.relay.lastFailure(); failure != nil {
		return nil, failure
	}
	if b.ctx.Err() == nil && !b.closed {
		b.clone.condemn()
	}
	return nil, model.Problemf(model.CodeUnreachable, f.Path, "git cannot read it from the hub's clone: %v", err).AsTransient()
}

func (b *blobReader) ask(f tree.File) ([]byte, error) {
	if err := b.start(); err != nil {
		return nil, err
	}
	if _, err := io.WriteString(b.requests, f.ID+"\n"); err != nil {
		return nil, err
	}
	header, err := b.replies.ReadString('\n')
	if err != nil {
		return nil, err
	}
	size, err := strconv.ParseInt(strings.TrimSpace(strings.TrimPrefix(header, f.ID+" blob ")), 10, 64)
	if err != nil {
		return nil, fmt.Errorf("it answered %q", strings.TrimSpace(header))
	}
	if limit := b.clone.env.Limits.File; size > limit {
		return nil, fetch.TooLarge(f.Path, limit)
	}
	data := make([]byte, size+1) // a newline follows the content
	_, err = io.ReadFull(b.replies, data)
	return data[:size], err
}

func (b *blobReader) start() error {
	if b.closed {
		return errors.New("the listing is closed")
	}
	if b.cmd != nil {
		return nil
	}
	cmd := b.clone.command(b.ctx, "cat-file", "--batch")
	requests, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	replies, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	b.cmd, b.requests, b.replies = cmd, requests, bufio.NewReaderSize(replies, 64<<10)
	return nil
}

func (b *blobReader) stop() {
	if b.cmd != nil {
		// It only reads, so how it ends does not matter.
		_ = b.cmd.Cancel()
		_ = b.cmd.Wait()
		b.cmd = nil
	}
}

func (b *blobReader) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	b.stop()
}
