package hub

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/hubd/internal/model"
)

// A progress draws a line for each running sync, over the lines it drew before.
type progress struct {
	terminal io.Writer // nil draws nothing
	started  time.Time
	stop     chan struct{}
	drawing  sync.WaitGroup

	mu             sync.Mutex
	running        map[string][2]int // items done, and in all
	done, total    int
	linesOnDisplay int
}

func showProgress(terminal io.Writer, sources int) *progress {
	p := &progress{terminal: terminal, started: time.Now(), stop: make(chan struct{}), running: map[string][2]int{}, total: sources}
	if terminal != nil {
		p.drawing.Go(func() {
			for {
				select {
				case <-p.stop:
					p.draw(nil)
					return
				case <-time.After(100 * time.Millisecond):
					p.draw(p.lines())
				}
			}
		})
	}
	return p
}

func (p *progress) update(source string, done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running[source] = [2]int{done, total}
}

func (p *progress) finish(source string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.running, source)
	p.done++
}

func (p *progress) close() {
	close(p.stop)
	p.drawing.Wait()
}

func (p *progress) lines() []string {
	const width = 24
	p.mu.Lock()
	defer p.mu.Unlock()
	lines := []string{fmt.Sprintf("Synced %d of %d sources (%s)", p.done, p.total, time.Since(p.started).Round(time.Second))}
	for _, source := range slices.Sorted(maps.Keys(p.running)) {
		state := "fetching"
		if done, total := p.running[source][0], p.running[source][1]; total > 0 {
			state = fmt.Sprintf("[%-*s] %d/%d", width, strings.Repeat("=", width*done/total), done, total)
		}
		lines = append(lines, fmt.Sprintf("  %-*s %s", width, model.OneLine(source, width), state))
	}
	return lines
}

func (p *progress) draw(lines []string) {
	const upAndErase = "\x1b[A\x1b[2K"
	fmt.Fprint(p.terminal, strings.Repeat(upAndErase, p.linesOnDisplay)+strings.Join(append(lines, ""), "\n"))
	p.linesOnDisplay = len(lines)
}
