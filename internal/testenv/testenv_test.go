package testenv

import (
	"archive/tar"
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/zstd"
)

func TestCasesHaveInputAndExpectation(t *testing.T) {
	for _, name := range Cases(t, "") {
		input, expect := Case(t, name)
		files, err := os.ReadDir(input)
		if err != nil || len(files) == 0 || len(expect.Packages) == 0 {
			t.Errorf("%s: %d files, %d packages, %v", name, len(files), len(expect.Packages), err)
		}
	}
}

func TestCorpusIsUnpackedOnce(t *testing.T) {
	corpus := t.TempDir()
	t.Setenv("HUBD_TEST_CORPUS", corpus)
	t.Setenv("HUBD_TEST_CORPUS_CACHE", t.TempDir())
	var archive bytes.Buffer
	packer, err := zstd.NewWriter(&archive)
	check(t, err)
	files := tar.NewWriter(packer)
	check(t, files.AddFS(os.DirFS("testdata")))
	check(t, files.Close())
	check(t, packer.Close())

	for _, content := range [][]byte{archive.Bytes(), []byte("not read again")} {
		check(t, os.WriteFile(filepath.Join(corpus, "sample.tar.zst"), content, 0o600))
		_, err := os.Stat(filepath.Join(Corpus(t, "sample"), "cases", Cases(t, "helm")[0], "expect.json"))
		check(t, err)
	}
}
