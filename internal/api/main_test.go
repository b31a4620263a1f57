package api_test

import (
	"os"
	"path/filepath"
	"testing"

	"example.com/hubd/internal/hubtest"
	"example.com/hubd/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(hubtest.Main(m)) }

// examples returns a hub filled from examples/.
func examples(t *testing.T) *hubtest.Hub {
	t.Helper()
	return hubtest.FromFile(t, filepath.Join(testenv.Root(t), "examples", "sources.yaml"))
}
