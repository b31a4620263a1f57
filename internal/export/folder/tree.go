package folder

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"syscall"
)

// A tree is a folder, whose files go by paths that start with a slash.
type tree string

func (t tree) at(name string) string { return string(t) + name }

func sameFile(a, b string) bool {
	first, errA := os.Lstat(a)
	second, errB := os.Lstat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// write never opens a file that exists, which may be a link to one that is being served.
func (t tree) write(name string, data []byte) error {
	return t.create(name, func(at string) error {
		file, err := os.OpenFile(at, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if err != nil {
			return err
		}
		_, err = file.Write(data)
		return errors.Join(err, file.Close())
	})
}

// link makes a file of t the same as that of another tree.
func (t tree) link(from tree, name string) error {
	return t.create(name, func(at string) error { return os.Link(from.at(name), at) })
}

// create tries first, since there is seldom a file in the way or a folder missing.
func (t tree) create(name string, create func(at string) error) error {
	err := create(t.at(name))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = os.MkdirAll(t.at(path.Dir(name)), 0o755)
	case errors.Is(err, fs.ErrExist):
		err = os.Remove(t.at(name))
	default:
		return err
	}
	if err != nil {
		return err
	}
	return create(t.at(name))
}

// remove deletes a file, and the folders that this leaves empty.
func (t tree) remove(name string) error {
	if err := os.Remove(t.at(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for name = path.Dir(name); name != "/" && syscall.Rmdir(t.at(name)) == nil; {
		name = path.Dir(name)
	}
	return nil
}

// others returns the files and folders below dir that hold nothing known, each
// folder before its content.
func (t tree) others(dir string, known map[string]bool) (found []string, holdsKnown bool, err error) {
	entries, err := os.ReadDir(t.at(dir))
	if err != nil {
		return nil, false, err
	}
	for _, entry := range entries {
		name := dir + "/" + entry.Name()
		var below []string
		ours := known[name] && !entry.IsDir()
		if entry.IsDir() {
			if below, ours, err = t.others(name, known); err != nil {
				return nil, false, err
			}
		}
		if !ours {
			found = append(found, name)
		}
		found, holdsKnown = append(found, below...), holdsKnown || ours
	}
	return found, holdsKnown, nil
}

// adopt gives t a file or a folder of another tree, with its permissions.
func (t tree) adopt(from tree, name string) error {
	info, err := os.Lstat(from.at(name))
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return t.link(from, name)
	}
	return errors.Join(os.MkdirAll(t.at(name), 0o755), os.Chmod(t.at(name), info.Mode()))
}
