package binary

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"example.com/hubd/internal/testenv"
)

// patience is generous, since a busy machine must pass too.
const patience = 5 * time.Minute

// A Process is one run of hubd.
type Process struct {
	t      testing.TB
	cmd    *exec.Cmd
	log    string
	exited chan struct{}
	// offspring is what ran below hubd when it was ended.
	offspring []procfs.ProcStat
}

func start(t testing.TB, o Options, command ...string) *Process {
	t.Helper()
	args := slices.Concat([]string{o.Program}, command,
		[]string{"--offline", "--data-dir", o.DataDir, "--database-url", o.DatabaseURL, "--sources", o.SourcesFile}, o.Flags)
	p := &Process{t: t, log: filepath.Join(t.TempDir(), "output"), exited: make(chan struct{})}
	log, err := os.Create(p.log)
	check(t, err)
	defer log.Close()
	p.cmd = testenv.Command(args[0], args[1:]...)
	p.cmd.Env = slices.Concat(os.Environ(), []string{"HUBD_ADMIN_TOKEN=" + AdminToken}, o.Env)
	p.cmd.Stdout, p.cmd.Stderr = log, log
	check(t, p.cmd.Start())
	go func() {
		defer close(p.exited)
		_ = p.cmd.Wait() // the outcome is read from ProcessState
	}()
	if o.MemoryCap > 0 {
		go p.enforce(o.MemoryCap)
	}
	t.Cleanup(func() {
		p.end(syscall.SIGTERM)
		p.awaitOffspring()
	})
	return p
}

// Kill is kill -9 of hubd alone. What it has started is left to notice by itself.
func (p *Process) Kill() { p.end(syscall.SIGKILL) }

func (p *Process) end(signal syscall.Signal) {
	if !p.Running() {
		return
	}
	for _, m := range p.family() {
		p.offspring = append(p.offspring, m.ProcStat)
	}
	client.CloseIdleConnections()
	_ = p.cmd.Process.Signal(signal) // fails only if it has exited
	select {
	case <-p.exited:
	case <-time.After(time.Minute):
		p.t.Errorf("hubd outlived %v by a minute:\n%s", signal, p.tail())
		_ = p.cmd.Process.Kill()
		<-p.exited
	}
}

func (p *Process) awaitOffspring() {
	deadline := time.Now().Add(time.Minute)
	for _, child := range p.offspring {
		for alive(child) {
			if time.Now().After(deadline) {
				p.t.Errorf("hubd left %s running, as process %d", child.Comm, child.PID)
				break
			}
			time.Sleep(20 * time.Millisecond)
		}
	}
}

// Running reports whether hubd has not exited.
func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// Await polls until holds reports true. It fails the test, with the end of
// hubd's output, if hubd exits or five minutes pass first.
func (p *Process) Await(what string, holds func() bool) {
	p.t.Helper()
	deadline := time.After(patience)
	for !holds() {
		select {
		case <-p.exited:
			p.t.Fatalf("hubd ended (%v) before %s:\n%s", p.cmd.ProcessState, what, p.tail())
		case <-deadline:
			p.t.Fatalf("gave up waiting until %s:\n%s", what, p.tail())
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// Output is what hubd has printed and logged so far.
func (p *Process) Output() string {
	p.t.Helper()
	text, err := os.ReadFile(p.log)
	check(p.t, err)
	return string(text)
}

func (p *Process) tail() string {
	output := p.Output()
	for _, crash := range []string{"fatal error: ", "panic: "} {
		if at := strings.Index(output, crash); at >= 0 {
			return output[at:min(len(output), at+6000)]
		}
	}
	return output[max(0, len(output)-6000):]
}
