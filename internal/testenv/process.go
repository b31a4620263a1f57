package testenv

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// Process is a program that runs beside a test.
type Process struct {
	name   string
	log    string
	exited chan struct{}
}

// Background starts a program, and interrupts it when the test ends.
func Background(t testing.TB, program string, args ...string) *Process {
	t.Helper()
	return background(t, os.Interrupt, program, args...)
}

func background(t testing.TB, stop os.Signal, program string, args ...string) *Process {
	t.Helper()
	p := &Process{name: filepath.Base(program), log: filepath.Join(t.TempDir(), "output"), exited: make(chan struct{})}
	log, err := os.Create(p.log)
	check(t, err)
	defer log.Close()
	cmd := exec.Command(program, args...) //nolint:noctx // later clean-ups still need it when the test's context has ended
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = diesWithParent()
	check(t, cmd.Start())
	go func() {
		defer close(p.exited)
		_ = cmd.Wait() // Await reports an early exit, with the output
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Signal(stop) // fails only if it has exited
		select {
		case <-p.exited:
		case <-time.After(30 * time.Second):
			_ = cmd.Process.Kill()
			<-p.exited
		}
	})
	return p
}

// Await polls until ready reports true. It fails the test, with the program's
// output, if the program exits first or takes over three minutes.
func (p *Process) Await(t testing.TB, ready func() bool) {
	t.Helper()
	deadline := time.After(3 * time.Minute)
	for !ready() {
		select {
		case <-p.exited:
			t.Fatalf("testenv: %s exited:\n%s", p.name, p.Output(t))
		case <-deadline:
			t.Fatalf("testenv: %s did not get ready:\n%s", p.name, p.Output(t))
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// Output is what the program has printed so far.
func (p *Process) Output(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile(p.log)
	check(t, err)
	return string(text)
}

// FreeAddress is a loopback host and port that nothing listens on.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	return listener.Addr().String()
}
