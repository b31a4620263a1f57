package folder

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"example.com/hubd/internal/model"
)

// Replace runs work, and then makes its files those of the folder, all at once.
// Files that no run wrote, such as a .git folder, stay. If it fails, the folder
// is as it was.
func (f *Folder) Replace(work func(*Job) error) (Report, error) {
	if _, err := f.run("", func(j *Job) (string, error) { return "", work(j) }); err != nil {
		return Report{}, err
	}
	known := f.before.paths()
	var written, stale []string
	for path, fresh := range f.files {
		if fresh {
			written = append(written, path)
		}
	}
	for path := range known {
		if _, stays := f.files[path]; !stays && path != recordPath {
			stale = append(stale, path)
		}
	}
	report := Report{Files: len(f.files), Written: len(written), Removed: len(stale), Skipped: f.skipped}

	var others []string
	var group errgroup.Group
	group.Go(func() (err error) {
		others, _, err = f.current.others("", known)
		return err
	})
	group.Go(func() error {
		text, err := f.after.encode()
		if err != nil {
			return err
		}
		return f.put(recordPath, text)
	})
	if err := group.Wait(); err != nil {
		return Report{}, err
	}
	if len(written)+len(stale) == 0 && !f.files[recordPath] {
		f.keepSpare(nil, nil)
		return report, nil
	}
	if err := f.complete(stale, others); err != nil {
		return Report{}, err
	}
	if err := f.swap(); err != nil {
		return Report{}, fmt.Errorf("replace %s (which must not be a mount point): %w", f.current, err)
	}
	f.keepSpare(append(written, recordPath), append(stale, others...))
	return report, nil
}

// complete takes the stale files from the next tree, and gives it those that no run wrote.
func (f *Folder) complete(stale, others []string) error {
	for _, path := range stale {
		if err := f.next.remove(path); err != nil {
			return err
		}
	}
	for _, path := range append([]string{""}, others...) {
		if _, wanted := f.files[path]; wanted {
			return model.Errorf(model.ErrConflict, "%s is not from an export, and is in the way of one: move it", f.current.at(path))
		}
		if err := f.next.adopt(f.current, path); err != nil {
			return err
		}
	}
	return nil
}

// swap leaves the folder absent for a moment where the file system cannot exchange two.
func (f *Folder) swap() error {
	current, next := string(f.current), string(f.next)
	if err := exchange(next, current); !errors.Is(err, errNoExchange) {
		return err
	}
	// Not within the work folder, which a run that follows a kill would clear.
	aside := f.work + "-old"
	if err := os.Rename(current, aside); err != nil {
		return err
	}
	if err := os.Rename(next, current); err != nil {
		return errors.Join(err, os.Rename(aside, current))
	}
	return os.Rename(aside, next)
}

// keepSpare moves away the tree that is not in use, once it is like the one
// that is. Should that fail, the next run only takes longer.
func (f *Folder) keepSpare(written, gone []string) {
	// Moved first, to spare the work where the place is on another file system.
	spare := tree(f.spare)
	if errors.Join(os.RemoveAll(f.spare), os.MkdirAll(filepath.Dir(f.spare), 0o700), os.Rename(string(f.next), f.spare)) != nil {
		return
	}
	for _, path := range slices.Backward(gone) {
		if spare.remove(path) != nil {
			return
		}
	}
	// The record comes last, as it marks the spare as whole.
	for _, path := range written {
		if spare.link(f.current, path) != nil {
			return
		}
	}
}
