//go:build bench

package bench

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/klauspost/compress/zstd"

	"example.com/hubd/internal/hubtest/binary"
	"example.com/hubd/internal/testenv"
)

// peersYardstick is what the yardstick took on the machine that measured the peer.
const peersYardstick = 2830 * time.Millisecond

// A figure is better when it is lower. A target or a peer of zero means none.
type figure struct {
	name, unit          string
	value, target, peer float64
}

var (
	figures   []figure
	yardstick time.Duration
)

func TestMain(m *testing.M) {
	code := m.Run()
	printFigures(os.Stdout)
	os.Exit(code)
}

func report(f figure) { figures = append(figures, f) }

// reportCPU scales the target and the peer's figure to this machine.
func reportCPU(b *testing.B, f figure) {
	scale := measureYardstick(b).Seconds() / peersYardstick.Seconds()
	f.target, f.peer = f.target*scale, f.peer*scale
	report(f)
}

func printFigures(out io.Writer) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nFIGURE\tHUBD\tTARGET\tARTIFACT HUB\t")
	for _, f := range figures {
		show := func(value float64) string {
			rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", value), 64)
			return strconv.FormatFloat(rounded, 'f', -1, 64) + " " + f.unit
		}
		var target, peer, verdict string
		if f.target > 0 {
			if target, verdict = show(f.target), "met"; f.value > f.target {
				verdict = "MISSED"
			}
		}
		if f.peer > 0 {
			peer = show(f.peer)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", f.name, show(f.value), cmp.Or(target, "-"), cmp.Or(peer, "-"), verdict)
	}
	_ = table.Flush()
	if yardstick > 0 {
		fmt.Fprintf(out, "\nThe yardstick took %.2f CPU-s here, and %.2f beside Artifact Hub's figures.\n", yardstick.Seconds(), peersYardstick.Seconds())
	}
}

// measureYardstick times gzip on the first 200 MB of the corpus's bundles.
func measureYardstick(b *testing.B) time.Duration {
	if yardstick == 0 {
		archive := must(os.Open(filepath.Join(testenv.CorpusDir(b), "olm-bundles-1.tar.zst")))(b)
		defer archive.Close()
		stream := must(zstd.NewReader(archive, zstd.WithDecoderMaxWindow(1<<31)))(b)
		defer stream.Close()
		input := filepath.Join(b.TempDir(), "yardstick.tar")
		check(b, os.WriteFile(input, must(io.ReadAll(io.LimitReader(stream, 200e6)))(b), 0o600))
		gzip := exec.Command("gzip", "-6", "-c", input)
		check(b, gzip.Run())
		yardstick = gzip.ProcessState.UserTime() + gzip.ProcessState.SystemTime()
	}
	return yardstick
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// mebibytes leaves Postgres out, as the peer's figures do.
func mebibytes(peak binary.Memory) float64 { return float64(peak.Hubd+peak.Children) / (1 << 20) }

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func must[T any](value T, err error) func(*testing.B) T {
	return func(b *testing.B) T {
		b.Helper()
		check(b, err)
		return value
	}
}
