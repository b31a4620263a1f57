package helm

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"time"

	chartarchive "helm.sh/helm/v4/pkg/chart/loader/archive"

	"example.com/hubd/internal/model"
)

const (
	// workerVariable marks a process as a worker.
	workerVariable = "HUBD_RENDER_WORKER"
	watchInterval  = 25 * time.Millisecond
	// outOfMemory is what a worker says as it dies at its limit, and what Go's runtime says.
	outOfMemory = "out of memory"
)

// A reply answers one archive. A worker reads its limits, then archives.
type reply struct {
	Manifests Files
	Failure   string
}

// ServeIfWorker renders charts and exits, if a [Renderer] started this process.
// A program that uses a Renderer calls it first, in main or TestMain.
func ServeIfWorker() {
	if os.Getenv(workerVariable) == "" {
		return
	}
	if err := serve(os.Stdin, os.Stdout); !errors.Is(err, io.EOF) {
		die(err)
	}
	os.Exit(0)
}

func die(cause any) {
	fmt.Fprintln(os.Stderr, cause)
	os.Exit(1)
}

func serve(in io.Reader, out io.Writer) error {
	parent := os.Getppid()
	requests, replies := gob.NewDecoder(in), gob.NewEncoder(out)
	var limits model.Limits
	if err := requests.Decode(&limits); err != nil {
		return err
	}
	log.SetOutput(io.Discard) // Helm's warnings would bury the cause of a crash
	chartarchive.MaxDecompressedChartSize = limits.Unpacked
	debug.SetMemoryLimit(limits.RenderMemory / 4 * 3) // garbage alone must not reach the limit
	go watch(parent, limits.RenderMemory)
	for {
		var archive []byte
		if err := requests.Decode(&archive); err != nil {
			return err
		}
		var answer reply
		var err error
		if answer.Manifests, err = render(archive, limits); err != nil {
			answer.Failure = placeAndCause(err.Error())
		}
		checkMemory(limits.RenderMemory) // or the next chart could get the blame
		if err := replies.Encode(answer); err != nil {
			return err
		}
	}
}

// placeAndCause cuts the middle from a long error, which is a chain of includes.
func placeAndCause(text string) string {
	const half = 250
	if len(text) > 2*half {
		text = strings.ToValidUTF8(text[:half]+" … "+text[len(text)-half:], "")
	}
	return model.OneLine(text, len(text))
}

// watch ends a worker that is past its memory, or too busy to see that its
// parent is gone. The kernel's limits do not serve: they let Go map any amount
// over address space that it has reserved, and macOS ignores them.
func watch(parent int, memory int64) {
	for range time.Tick(watchInterval) {
		if checkMemory(memory); os.Getppid() != parent {
			die("the hub is gone")
		}
	}
}

// checkMemory counts what is mapped, so it sees a large allocation before that is filled.
func checkMemory(limit int64) {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	if metrics.Read(samples); samples[0].Value.Uint64()-samples[1].Value.Uint64() > uint64(limit) {
		die(outOfMemory)
	}
}
