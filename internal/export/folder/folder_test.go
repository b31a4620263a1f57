package folder_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/hubd/internal/export/folder"
	"example.com/hubd/internal/model"
)

type files = map[string]string

// A place has a folder to replace, alone in its parent, and room for a spare.
type place struct {
	t          *testing.T
	out, spare string
	made       []string // the paths that the last run had to make
}

func newPlace(t *testing.T) *place {
	return &place{t: t, out: filepath.Join(t.TempDir(), "out"), spare: filepath.Join(t.TempDir(), "spare")}
}

func (p *place) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *place) run(work func(*folder.Job) error) (folder.Report, error) {
	f, err := folder.Open(p.out, p.spare)
	if err != nil {
		return folder.Report{}, err
	}
	defer func() { p.must(f.Close()) }()
	return f.Replace(work)
}

// write makes each file in a job of its own, within one for them all.
func (p *place) write(content files) folder.Report {
	p.t.Helper()
	p.made = nil
	report, err := p.run(func(j *folder.Job) error {
		_, err := j.Once(fmt.Sprint(content), func(j *folder.Job) (_ string, err error) {
			for _, path := range slices.Sorted(maps.Keys(content)) {
				result, failure := j.Once(path+"="+content[path], func(j *folder.Job) (string, error) {
					p.made = append(p.made, path)
					return path, j.Put(path, []byte(content[path]))
				})
				if err = errors.Join(err, failure); result != path {
					p.t.Errorf("the result of %s is %q", path, result)
				}
			}
			return "", err
		})
		return err
	})
	p.must(err)
	return report
}

// holds compares the folder with want, where an empty folder's content is "empty".
func (p *place) holds(want files) {
	p.t.Helper()
	got := files{}
	p.must(filepath.WalkDir(p.out, func(path string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, p.out)
		if err != nil || name == "" || name == "/.hubd-export" {
			return err
		}
		if entries, _ := os.ReadDir(path); entry.IsDir() && len(entries) == 0 {
			got[name] = "empty"
		} else if !entry.IsDir() {
			content, _ := os.ReadFile(path)
			got[name] = string(content)
		}
		return nil
	}))
	if !maps.Equal(got, want) {
		p.t.Fatalf("the folder holds %v, want %v", got, want)
	}
	if beside, _ := os.ReadDir(filepath.Dir(p.out)); len(beside) != 1 {
		p.t.Fatalf("left beside the folder: %v", beside)
	}
}

func (p *place) add(content files) {
	for path, text := range content {
		p.must(errors.Join(os.MkdirAll(filepath.Dir(p.out+path), 0o755), os.WriteFile(p.out+path, []byte(text), 0o644)))
	}
}

func TestOnlyWhatChangedIsMadeAndWritten(t *testing.T) {
	p := newPlace(t)
	p.write(files{"/same": "1", "/a/changed": "1", "/b/c/gone": "1"})
	before, err := os.Stat(p.out + "/same")
	p.must(err)
	next := files{"/same": "1", "/a/changed": "2", "/new": "1"}
	report := p.write(next)
	p.holds(next)
	if report.Files != 3 || report.Written != 2 || report.Removed != 1 || !slices.Equal(p.made, []string{"/a/changed", "/new"}) {
		t.Errorf("made %v: %+v", p.made, report)
	}
	if after, err := os.Stat(p.out + "/same"); err != nil || !os.SameFile(before, after) || !after.ModTime().Equal(before.ModTime()) {
		t.Error("a file that did not change was written again")
	}
	if report := p.write(next); report.Written+report.Removed+len(p.made) != 0 {
		t.Errorf("with no change, made %v: %+v", p.made, report)
	}
}

func TestAnyRunOfChangesAndMishapsGivesTheRightFolder(t *testing.T) {
	p, random := newPlace(t), rand.New(rand.NewPCG(4, 4))
	for range 150 {
		content := files{}
		for range random.IntN(12) {
			content[fmt.Sprintf("/%d/%d/%d.html", random.IntN(2), random.IntN(2), random.IntN(3))] = fmt.Sprint(random.IntN(2))
		}
		p.write(content)
		p.holds(content)
		switch random.IntN(8) {
		case 0:
			p.must(os.RemoveAll(p.spare))
		case 1:
			p.must(os.RemoveAll(p.out + "/0"))
		case 2:
			p.must(os.RemoveAll(p.spare + "/1"))
		case 3:
			p.must(os.RemoveAll(p.out))
		case 4:
			if paths := slices.Sorted(maps.Keys(content)); len(paths) > 0 {
				p.add(files{paths[0]: "edited"})
			}
		}
	}
}

func TestReadersSeeTheOldFolderUntilTheNewOneIsWhole(t *testing.T) {
	p, old, failure := newPlace(t), files{"/a": "old", "/b": "old"}, errors.New("failure")
	p.write(old)
	_, err := p.run(func(j *folder.Job) error {
		p.must(errors.Join(j.Put("/a", []byte("new")), j.Put("/c", []byte("new"))))
		if content, _ := os.ReadFile(p.out + "/a"); string(content) != "old" {
			t.Errorf("a reader saw %q too early", content)
		}
		if _, err := folder.Open(p.out, p.spare); !errors.Is(err, model.ErrConflict) {
			t.Errorf("a second run at the same time gave %v", err)
		}
		return failure
	})
	if !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	p.holds(old)
	p.write(old)
	p.holds(old)
}

func TestAnotherFolderIsRefused(t *testing.T) {
	for _, content := range []files{{"/index.html": "mine"}, {"/.git/HEAD": "mine"}, {"/a": "mine", "/.hubd-export": "no record"}} {
		p := newPlace(t)
		p.add(content)
		if _, err := p.run(func(*folder.Job) error { return nil }); !errors.Is(err, model.ErrConflict) {
			t.Errorf("with %v: got %v", content, err)
		}
		delete(content, "/.hubd-export")
		p.holds(content)
	}
}

func TestTheOwnersFilesStay(t *testing.T) {
	p := newPlace(t)
	p.write(files{"/a/old": "1"})
	p.add(files{"/CNAME": "mine", "/a/notes": "mine"})
	p.must(errors.Join(os.MkdirAll(p.out+"/.git/refs", 0o700), os.Chmod(p.out, 0o750)))
	p.write(files{"/b": "1"})
	p.holds(files{"/b": "1", "/CNAME": "mine", "/a/notes": "mine", "/.git/refs": "empty"})
	for path, want := range map[string]fs.FileMode{"": 0o750, "/.git": 0o700} {
		if info, err := os.Stat(p.out + path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%q lost its permissions: %v, %v", path, info.Mode(), err)
		}
	}

	p.must(os.Remove(p.out + "/a/notes"))
	p.must(os.Remove(p.out + "/a"))
	p.write(files{"/b": "2"})
	want := files{"/b": "2", "/CNAME": "mine", "/.git/refs": "empty"}
	p.holds(want)
	if _, err := p.run(func(j *folder.Job) error { return j.Put("/CNAME", []byte("ours")) }); !errors.Is(err, model.ErrConflict) {
		t.Errorf("writing over the owner's file gave %v", err)
	}
	p.holds(want)
}

func TestAPathThatCannotExistCostsOnlyItself(t *testing.T) {
	p := newPlace(t)
	content := files{"/a.html": "1", "/a.html/b": "1", "/../outside": "1", "/" + strings.Repeat("x", 300): "1", "/nul\x00": "1"}
	for range 2 {
		if report := p.write(content); len(report.Skipped) != 4 {
			t.Errorf("skipped %v", report.Skipped)
		}
		p.holds(files{"/a.html": "1"})
	}
}

func TestALinkToTheFolderStaysALink(t *testing.T) {
	p := newPlace(t)
	target := t.TempDir()
	p.must(os.Symlink(target, p.out))
	p.write(files{"/a": "1"})
	if _, err := os.Stat(target + "/a"); err != nil {
		t.Error(err)
	}
}
