package folder

import (
	"os"
	"sync"
)

// A Job makes files. It is safe for concurrent use.
type Job struct {
	folder *Folder
	mu     sync.Mutex
	made   job
}

// A job is what a [Job] made.
type job struct {
	Result string           `json:"result,omitempty"`
	Files  map[string]int64 `json:"files,omitempty"` // their sizes, by path
	Parts  []string         `json:"parts,omitempty"` // the keys of the jobs that it asked for
	// Partial is true if a file was skipped.
	Partial bool `json:"partial,omitempty"`
}

// Put adds a file, by a path that starts with a slash. Of two with one path, the first stays.
func (j *Job) Put(path string, data []byte) error {
	ok, err := j.folder.place(path, func() error { return j.folder.put(path, data) })
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.made.Partial = j.made.Partial || !ok; ok {
		j.made.Files[path] = int64(len(data))
	}
	return err
}

// Once runs work and returns its result, unless this run or the last has run
// work of the same key: that work's files and result are used then. So key must
// change with anything that they depend on.
func (j *Job) Once(key string, work func(*Job) (string, error)) (string, error) {
	j.mu.Lock()
	j.made.Parts = append(j.made.Parts, key)
	j.mu.Unlock()
	made, err := j.folder.once(key, work)
	if err != nil {
		return "", err
	}
	return made.Result, nil
}

func (f *Folder) once(key string, work func(*Job) (string, error)) (*job, error) {
	f.mu.Lock()
	if f.jobs[key] == nil {
		f.jobs[key] = sync.OnceValues(func() (*job, error) {
			if f.intact(key) {
				return f.keep(key)
			}
			return f.run(key, work)
		})
	}
	do := f.jobs[key]
	f.mu.Unlock()
	return do()
}

func (f *Folder) run(key string, work func(*Job) (string, error)) (_ *job, err error) {
	j := &Job{folder: f, made: job{Files: map[string]int64{}}}
	j.made.Result, err = work(j)
	return f.note(key, &j.made), err
}

// intact reports whether the last run did all of a job, and its files are still there.
func (f *Folder) intact(key string) (ok bool) {
	if known, checked := f.checked.Load(key); checked {
		return known == true
	}
	defer func() { f.checked.Store(key, ok) }()
	made := f.before[key]
	if made == nil || made.Partial {
		return false
	}
	for path, size := range made.Files {
		info, err := os.Lstat(f.current.at(path))
		if err != nil || info.Size() != size {
			return false
		}
		if !f.linked(info) {
			f.unlinked.Store(path, true)
		}
	}
	for _, part := range made.Parts {
		if !f.intact(part) {
			return false
		}
	}
	return true
}

func (f *Folder) keep(key string) (*job, error) {
	made := *f.before[key]
	for path := range made.Files {
		ok, err := f.place(path, func() error {
			if _, lacking := f.unlinked.Load(path); !lacking {
				return nil
			}
			return f.next.link(f.current, path)
		})
		if err != nil {
			return nil, err
		}
		made.Partial = made.Partial || !ok
	}
	for _, part := range made.Parts {
		if _, err := f.once(part, nil); err != nil { // intact too, so there is no work
			return nil, err
		}
	}
	return f.note(key, &made), nil
}

func (f *Folder) note(key string, made *job) *job {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.after[key] = made
	return made
}
