package workspace

import (
	"bufio"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"sync"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/tree"
)

// A blobReader reads the files at tags through one git cat-file.
type blobReader struct {
	mu       sync.Mutex
	cmd      *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader // nil until the command has started
}

func (b *blobReader) read(f tree.File) ([]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	data, err := b.ask(f)
	if err != nil {
		return nil, model.AsProblem(err, model.CodeUnreachable, f.Path)
	}
	return data, nil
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
	size, err := strconv.Atoi(strings.TrimSpace(strings.TrimPrefix(header, f.ID+" blob ")))
	if err != nil {
		return nil, model.Problemf(model.CodeUnreachable, f.Path, "this clone lacks the file's content").WithFix("clone without --filter")
	}
	if limit := model.DefaultLimits().File; int64(size) > limit {
		if _, err := b.replies.Discard(size + 1); err != nil {
			return nil, err
		}
		return nil, fetch.TooLarge(f.Path, limit)
	}
	data := make([]byte, size+1) // a newline follows the content
	_, err = io.ReadFull(b.replies, data)
	return data[:size], err
}

func (b *blobReader) start() (err error) {
	if b.replies != nil {
		return nil
	}
	if b.requests, err = b.cmd.StdinPipe(); err != nil {
		return err
	}
	replies, err := b.cmd.StdoutPipe()
	if err != nil {
		return err
	}
	b.replies = bufio.NewReader(replies)
	return b.cmd.Start()
}

func (b *blobReader) close() {
	if b.replies != nil {
		// It only reads, so how it ends does not matter.
		_ = b.requests.Close()
		_ = b.cmd.Wait()
	}
}
