package testenv

import (
	"archive/tar"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

// CorpusDir holds the corpus's archives and tables: HUBD_TEST_CORPUS, or else
// shared/corpus beside the checkout.
func CorpusDir(t testing.TB) string {
	t.Helper()
	dir := cmp.Or(os.Getenv("HUBD_TEST_CORPUS"), filepath.Join(Root(t), "..", "shared", "corpus"))
	if _, err := os.Stat(dir); err != nil {
		t.Fatalf("testenv: no corpus; set HUBD_TEST_CORPUS to its folder: %v", err)
	}
	return dir
}

// Corpus is the folder that an archive of the corpus, such as "helm-charts", is
// unpacked in. It is kept between runs, under HUBD_TEST_CORPUS_CACHE or the
// user's cache folder, so tests must not change it.
func Corpus(t testing.TB, name string) string {
	t.Helper()
	cache := os.Getenv("HUBD_TEST_CORPUS_CACHE")
	archive := filepath.Join(CorpusDir(t), name+".tar.zst")
	if cache == "" {
		userCache, err := os.UserCacheDir()
		check(t, err)
		info, err := os.Stat(archive)
		check(t, err)
		// The size tells a replaced archive from the one that was unpacked.
		cache = filepath.Join(userCache, "hubd-test", fmt.Sprint("corpus-", info.Size()))
	}
	dir := filepath.Join(cache, name)
	check(t, exclusively(cache, func() error {
		if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		staging := dir + ".partial"
		if err := errors.Join(os.RemoveAll(staging), os.Mkdir(staging, 0o750)); err != nil {
			return err
		}
		if err := unpack(archive, staging); err != nil {
			return fmt.Errorf("unpack %s: %w", archive, err)
		}
		return os.Rename(staging, dir)
	}))
	return dir
}

// LargestManifest is the content of the largest file in the corpus's OLM bundles, which is a CRD.
func LargestManifest(t testing.TB) []byte {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(Corpus(t, "olm-bundles-1"), "*", "*", "*", "manifests", "*"))
	check(t, err)
	largest, size := "", int64(0)
	for _, path := range paths {
		info, err := os.Stat(path)
		check(t, err)
		if info.Size() > size {
			largest, size = path, info.Size()
		}
	}
	data, err := os.ReadFile(largest)
	check(t, err)
	return data
}

func unpack(archive, dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	packed, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer packed.Close()
	stream, err := zstd.NewReader(packed, zstd.WithDecoderMaxWindow(1<<31))
	if err != nil {
		return err
	}
	defer stream.Close()

	for files := tar.NewReader(stream); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if header.Typeflag != tar.TypeReg {
			continue
		}
		content, err := io.ReadAll(files)
		if err != nil {
			return err
		}
		if err := errors.Join(root.MkdirAll(filepath.Dir(header.Name), 0o750), root.WriteFile(header.Name, content, 0o600)); err != nil {
			return err
		}
	}
}

// Truth reads one of the corpus's tables, such as "helm.tsv", as rows keyed by column name.
func Truth(t testing.TB, name string) []map[string]string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(CorpusDir(t), "truth", name))
	check(t, err)
	lines := strings.Split(strings.TrimRight(string(text), "\n"), "\n")
	columns := strings.Split(lines[0], "\t")
	rows := make([]map[string]string, 0, len(lines)-1)
	for _, line := range lines[1:] {
		row := make(map[string]string, len(columns))
		for i, cell := range strings.SplitN(line, "\t", len(columns)) {
			row[columns[i]] = cell
		}
		rows = append(rows, row)
	}
	return rows
}
