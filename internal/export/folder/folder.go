// Package folder replaces a folder of generated files in one step, and makes
// again only the files whose inputs changed.
//
// The next state is built beside the folder, with a hard link to each file that
// stays, and the two then change places. What is swapped out is brought up to
// date and kept as a spare, so the next run need not link everything anew.
package folder

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"example.com/hubd/internal/model"
)

// A Folder is one run of replacing a folder.
type Folder struct {
	current, next tree
	work, spare   string
	fromSpare     bool // next started out as a copy of current
	lock          *os.File
	before        record
	checked       sync.Map // whether each of its jobs is intact
	unlinked      sync.Map // the paths of their files that next lacks

	mu      sync.Mutex
	jobs    map[string]func() (*job, error)
	after   record
	files   map[string]bool // true for one that was written, not kept
	skipped []error
}

// A Report says what a run did.
type Report struct {
	Files, Written, Removed int
	// Skipped says why each file that has no place in a folder was left out.
	Skipped []error
}

// Open starts to replace dir, which must be absent, empty or the result of an
// earlier run. spare is a path for keeping hard links between runs; it is of
// use only on dir's file system.
func Open(dir, spare string) (_ *Folder, err error) {
	if dir, err = prepare(dir); err != nil {
		return nil, err
	}
	f := &Folder{
		current: tree(dir), work: filepath.Join(filepath.Dir(dir), "."+filepath.Base(dir)+".hubd-export"), spare: spare,
		jobs: map[string]func() (*job, error){}, after: record{}, files: map[string]bool{},
	}
	f.next = tree(filepath.Join(f.work, "next"))
	if f.lock, err = lockFolder(f.work); errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, model.Errorf(model.ErrConflict, "another export is writing %s", dir)
	} else if err != nil {
		return nil, fmt.Errorf("an export is built beside %s: %w", dir, err)
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, f.Close())
		}
	}()
	if f.before, err = readRecord(f.current); err != nil {
		return nil, err
	}
	if err := os.RemoveAll(string(f.next)); err != nil { // left by a run that was killed
		return nil, err
	}
	if sameFile(tree(spare).at(recordPath), f.current.at(recordPath)) && os.Rename(spare, string(f.next)) == nil {
		f.fromSpare = true
		return f, nil
	}
	return f, os.Mkdir(string(f.next), 0o755)
}

// prepare returns the real path of dir, which it creates.
func prepare(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

func lockFolder(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

// Close removes whatever was built and not committed.
func (f *Folder) Close() error { return errors.Join(os.RemoveAll(f.work), f.lock.Close()) }

// claim reports whether path is new to this run.
func (f *Folder) claim(path string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	_, taken := f.files[path]
	if !taken {
		f.files[path] = false
	}
	return !taken
}

// linked reports whether the next tree has a file of the current one. Its count
// of links tells, which saves looking.
func (f *Folder) linked(file fs.FileInfo) bool {
	stat, ok := file.Sys().(*syscall.Stat_t)
	return ok && f.fromSpare && stat.Nlink > 1
}

// put leaves a file alone that has the content already.
func (f *Folder) put(path string, data []byte) error {
	if !fs.ValidPath(path[1:]) || path[0] != '/' {
		return &fs.PathError{Op: "write", Path: path, Err: fs.ErrInvalid}
	}
	if old, err := os.Lstat(f.current.at(path)); err == nil && old.Mode().IsRegular() && old.Size() == int64(len(data)) {
		if content, err := os.ReadFile(f.current.at(path)); err == nil && bytes.Equal(content, data) {
			if f.linked(old) {
				return nil
			}
			return f.next.link(f.current, path)
		}
	}
	if err := f.next.write(path, data); err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.files[path] = true
	return nil
}

// place runs store once for each path. Publishers choose parts of paths, so a
// path that cannot exist costs only its own file; ok is false then.
func (f *Folder) place(path string, store func() error) (ok bool, err error) {
	if !f.claim(path) {
		return true, nil
	}
	err = store()
	unfit := []error{syscall.ENOTDIR, syscall.EISDIR, syscall.ENAMETOOLONG, syscall.EINVAL, fs.ErrExist, fs.ErrInvalid}
	if !slices.ContainsFunc(unfit, func(cause error) bool { return errors.Is(err, cause) }) {
		return err == nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.files, path)
	f.skipped = append(f.skipped, fmt.Errorf("%s: %w", path, errors.Unwrap(err)))
	return false, nil
}
