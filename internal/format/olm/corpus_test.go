//go:build corpus

package olm

import (
	"os"
	"path/filepath"
	"testing"

	"example.com/hubd/internal/testenv"
)

func TestCorpusParser(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(testenv.Corpus(t, "olm-bundles-1"), "*/*/*/manifests/*clusterserviceversion.yaml"))
	if err != nil || len(paths) < 5000 {
		t.Fatal(len(paths), err)
	}
	var p Parser
	for i := 0; i < len(paths); i += 7 {
		data, err := os.ReadFile(paths[i])
		if err != nil {
			t.Fatal(err)
		}
		sameAsWhole(t, &p, data)
	}
}
