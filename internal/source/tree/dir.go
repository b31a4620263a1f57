package tree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/model"
)

// settleTime is the coarsest clock of a file system. A file that is younger
// could be rewritten with no change to its times.
const settleTime = 2 * time.Second

// LocalPath returns the place on this machine that src names. Only the host's
// own sources may name one.
func LocalPath(src model.Source) (string, error) {
	switch {
	case !src.Local():
		return "", model.Problemf(model.CodeInvalidSource, fetch.Redact(src.URL), "a source of kind %s must be a local folder", src.Kind)
	case !src.Curated:
		return "", model.Problemf(model.CodeAddressRefused, "", "only the hub's host may list local files").WithFix("use an https address")
	case !strings.HasPrefix(src.URL, "file://"):
		return src.URL, nil
	}
	u, err := url.Parse(src.URL)
	if err != nil {
		return "", model.Problemf(model.CodeInvalidSource, "", "the file:// address is malformed").WithFix("write it like file:///srv/operators")
	}
	return u.Path, nil
}

// FromDir returns the files below dir, without .git. Reading one of
// over limit bytes fails. A folder that cannot be listed becomes one of the
// tree's Gaps.
func FromDir(dir string, limit int64) (*Tree, error) {
	d := disk{dir: dir, limit: limit, settled: time.Now().Add(-settleTime), links: map[string]string{}}
	if err := d.walk("."); err != nil {
		return nil, err
	}
	t := New(d.files, d.read)
	t.Gaps = d.gaps
	t.Follow(d.links)
	return t, nil
}

type disk struct {
	dir     string
	limit   int64
	settled time.Time
	files   []File
	links   map[string]string
	gaps    []model.Problem
}

func (d *disk) walk(folder string) error {
	entries, err := os.ReadDir(filepath.Join(d.dir, folder))
	if err != nil {
		return diskProblem(folder, err)
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		switch {
		case entry.Name() == ".git":
			continue
		case entry.IsDir():
			err = d.walk(name)
		case entry.Type().IsRegular():
			err = d.add(name)
		case entry.Type()&fs.ModeSymlink != 0:
			err = d.addLink(name)
		default:
			continue
		}
		if err != nil {
			d.gaps = append(d.gaps, model.AsProblem(err, model.CodeUnreachable, name))
		}
	}
	return nil
}

func (d *disk) add(name string) error {
	var stat unix.Stat_t
	if err := unix.Lstat(filepath.Join(d.dir, name), &stat); err != nil {
		return diskProblem(name, err)
	}
	f := File{Path: name, ID: fmt.Sprintf("%x.%x.%x.%x", stat.Ino, stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano())}
	if time.Unix(stat.Ctim.Unix()).After(d.settled) {
		// A file that cannot be read says so when it is asked for.
		if data, err := d.read(f); err == nil {
			f.ID = string(model.DigestOf(data))
		}
	}
	d.files = append(d.files, f)
	return nil
}

func (d *disk) addLink(name string) (err error) {
	if d.links[name], err = os.Readlink(filepath.Join(d.dir, name)); err != nil {
		return diskProblem(name, err)
	}
	return nil
}

func (d *disk) read(f File) ([]byte, error) {
	// A folder on the way may have become a link since it was listed.
	file, err := os.OpenInRoot(d.dir, f.Path)
	if err != nil {
		return nil, diskProblem(f.Path, err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, diskProblem(f.Path, err)
	}
	if info.Size() > d.limit {
		return nil, fetch.TooLarge(f.Path, d.limit)
	}
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := content.ReadFrom(io.LimitReader(file, info.Size())); err != nil {
		return nil, diskProblem(f.Path, err)
	}
	return content.Bytes(), nil
}

// diskProblem leaves out where the tree lies on the hub's machine, since
// problems are public.
func diskProblem(name string, err error) model.Problem {
	code := model.CodeUnreachable
	if errors.Is(err, fs.ErrNotExist) {
		code = model.CodeNotFound
	}
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = withPath.Err
	}
	return model.Problemf(code, name, "it cannot be read: %v", err).AsTransient()
}
