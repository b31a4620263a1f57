package helm

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"

	"example.com/hubd/internal/model"
)

// A process is a worker, as its parent sees it.
type process struct {
	cmd        *exec.Cmd
	limits     model.Limits
	requests   *gob.Encoder
	replies    *gob.Decoder
	lastWords  head
	retirement *time.Timer
}

func startProcess(ctx context.Context, limits model.Limits) (*process, error) {
	if os.Getenv(workerVariable) != "" {
		return nil, errors.New("this program was started as a render worker, but does not call helm.ServeIfWorker")
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := &process{cmd: exec.CommandContext(ctx, self), limits: limits}
	// Nothing of the hub's environment is passed on. Most charts leave only garbage.
	p.cmd.Env = []string{workerVariable + "=1", "GOMAXPROCS=1", "GOGC=400", "TZ=UTC"}
	p.cmd.Dir = "/"
	p.cmd.Stderr = &p.lastWords
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C is for the hub to handle
	in, err := p.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := p.cmd.Start(); err != nil {
		return nil, fmt.Errorf("start a render worker: %w", err)
	}
	p.requests, p.replies = gob.NewEncoder(in), gob.NewDecoder(out)
	if err := p.requests.Encode(limits); err != nil {
		p.stop()
		return nil, fmt.Errorf("set up a render worker: %w", err)
	}
	return p, nil
}

// ask has the worker render archive. After an error, the worker is gone.
func (p *process) ask(ctx context.Context, archive []byte) (reply, error) {
	timed, cancel := context.WithTimeout(ctx, p.limits.RenderTime)
	defer cancel()
	spare := context.AfterFunc(timed, p.kill)
	var answer reply
	err := p.requests.Encode(archive)
	if err == nil {
		err = p.replies.Decode(&answer)
	}
	spared := spare()
	if spared && err == nil {
		return answer, nil
	}
	p.stop()
	said := string(p.lastWords)
	switch {
	case ctx.Err() != nil:
		return reply{}, ctx.Err()
	case !spared:
		return reply{}, renderFailed("it takes longer than the limit of %s", p.limits.RenderTime)
	case strings.Contains(said, outOfMemory), strings.Contains(said, "cannot allocate memory"), strings.Contains(said, "stack exceeds"):
		return reply{}, renderFailed("it needs more memory than the limit of %s", humanize.IBytes(uint64(p.limits.RenderMemory)))
	case strings.HasPrefix(said, "panic:"):
		cause, _, _ := strings.Cut(said, "\n")
		return reply{}, renderFailed("Helm fails on it: %s", cause)
	}
	return reply{}, fmt.Errorf("the render worker ended (%s) %s", p.cmd.ProcessState, model.OneLine(said, 200))
}

// kill and stop have no use for their errors: each says that the worker has ended.
func (p *process) kill() { _ = p.cmd.Process.Kill() }

func (p *process) stop() {
	p.kill()
	_ = p.cmd.Wait()
}

// A head keeps the start of what is written to it.
type head []byte

func (h *head) Write(data []byte) (int, error) {
	const kept = 1024
	*h = append(*h, data[:min(len(data), kept-len(*h))]...)
	return len(data), nil
}
