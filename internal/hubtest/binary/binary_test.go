package binary_test

import (
	"runtime"
	"testing"

	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/hubtest/binary"
	"example.com/hubd/internal/hubtest/generate"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source/chart/charttest"
)

func TestSyncThenServeGeneratedOperators(t *testing.T) {
	bundles := t.TempDir()
	hubtest.WriteFiles(t, bundles, generate.Bundles("bundle", 3, 2))
	options := binary.Options{DataDir: t.TempDir(), SourcesFile: binary.SourcesFile(t,
		model.Source{Name: "bundles", URL: bundles},
		model.Source{Name: "charts", URL: charttest.Serve(t, generate.Charts("chart", 3, 2)...).URL},
	)}
	if run := binary.Sync(t, options); run.ExitCode != 0 || run.CPU == 0 {
		t.Fatalf("%+v", run)
	}
	server := binary.Serve(t, options)
	for _, name := range []string{"bundles", "charts"} {
		if status := server.AwaitSync(name); status.Packages != 3 || len(status.Problems) > 0 {
			t.Errorf("%+v", status)
		}
	}
	if cpu, memory := server.CPU(), server.Memory(); runtime.GOOS == "linux" && (cpu.Total == 0 || memory.Hubd == 0 || memory.Postgres == 0) {
		t.Errorf("CPU %+v, memory %+v", cpu, memory)
	}
	server.Stop()
}
