package binary

import (
	"fmt"
	"time"

	"github.com/prometheus/procfs"
)

// Shares splits a figure between hubd, its children (chart renderers and git),
// and its own Postgres. The figures come from /proc, so they are zero elsewhere than on Linux.
type Shares[T ~int64] struct {
	Hubd, Children, Postgres, Total T
}

// Bytes is an amount of memory.
type Bytes int64

func (b Bytes) String() string { return fmt.Sprintf("%d MiB", b>>20) }

// Memory counts proportional set sizes, so that a shared page counts once.
type Memory = Shares[Bytes]

// CPU returns the processor time used so far.
func (p *Process) CPU() (cpu Shares[time.Duration]) {
	const tick = 10 * time.Millisecond
	for _, m := range p.family() {
		own, reaped := time.Duration(m.UTime+m.STime)*tick, time.Duration(m.CUTime+m.CSTime)*tick
		cpu.add(m.role, own)
		cpu.add(max(m.role, roleChild), reaped)
	}
	return cpu
}

// Memory returns the memory in use now.
func (p *Process) Memory() (memory Memory) {
	for _, m := range p.family() {
		if sizes, err := m.proc.ProcSMapsRollup(); err == nil { // else it has just exited
			memory.add(m.role, Bytes(sizes.Pss))
		}
	}
	return memory
}

// HighWater is the kernel's record of the most that hubd itself has had resident.
func (p *Process) HighWater() Bytes {
	proc, err := procfs.NewProc(p.cmd.Process.Pid)
	if err != nil {
		return 0
	}
	status, _ := proc.NewStatus() // zero once it has exited
	return Bytes(status.VmHWM)
}

// enforce stands in for a cgroup, which takes privileges. Resource limits do not
// serve: they let Go map any amount over address space that it has reserved.
func (p *Process) enforce(limit Bytes) {
	for p.Running() {
		if used := p.HighWater(); used > limit {
			p.t.Errorf("hubd is killed at %s, past its cap of %s", used, limit)
			_ = p.cmd.Process.Kill() // fails only if it has exited
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// WatchMemory samples the memory five times a second, until peak is called or
// hubd exits. Each share's peak is its own, and Total's is that of the sum.
func (p *Process) WatchMemory() (peak func() Memory) {
	stop, result := make(chan struct{}), make(chan Memory, 1)
	go func() {
		var top Memory
		defer func() { result <- top }()
		for {
			now := p.Memory()
			top = Memory{max(top.Hubd, now.Hubd), max(top.Children, now.Children), max(top.Postgres, now.Postgres), max(top.Total, now.Total)}
			select {
			case <-time.After(200 * time.Millisecond):
			case <-stop:
				return
			case <-p.exited:
				return
			}
		}
	}()
	return func() Memory {
		close(stop)
		return <-result
	}
}

// Postmaster is the process id of the Postgres that this hubd runs, or 0.
func (p *Process) Postmaster() int {
	for _, m := range p.family() {
		if m.role == rolePostgres && m.PPID == p.cmd.Process.Pid {
			return m.PID
		}
	}
	return 0
}

type role int

const (
	roleHubd role = iota
	roleChild
	rolePostgres
)

func (s *Shares[T]) add(r role, amount T) {
	*[]*T{&s.Hubd, &s.Children, &s.Postgres}[r] += amount
	s.Total += amount
}

type member struct {
	procfs.ProcStat
	proc procfs.Proc
	role role
}

// family returns hubd and all that runs below it.
func (p *Process) family() (family []member) {
	procs, _ := procfs.AllProcs() // none without /proc
	children := map[int][]member{}
	for _, proc := range procs {
		stat, err := proc.Stat()
		switch {
		case err != nil: // it has just exited
		case stat.PID == p.cmd.Process.Pid:
			family = append(family, member{stat, proc, roleHubd})
		case stat.Comm == "postgres":
			children[stat.PPID] = append(children[stat.PPID], member{stat, proc, rolePostgres})
		default:
			children[stat.PPID] = append(children[stat.PPID], member{stat, proc, roleChild})
		}
	}
	for i := 0; i < len(family); i++ {
		family = append(family, children[family[i].PID]...)
	}
	return family
}

func alive(was procfs.ProcStat) bool {
	proc, err := procfs.NewProc(was.PID)
	if err != nil {
		return false
	}
	now, err := proc.Stat()
	return err == nil && now.Starttime == was.Starttime && now.State != "Z"
}
