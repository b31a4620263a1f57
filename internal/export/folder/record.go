package folder

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/klauspost/compress/gzip"

	"example.com/hubd/internal/model"
)

// recordPath also marks a folder as one that may be replaced.
const recordPath = "/.hubd-export"

// A record lists the jobs of a run, by key.
type record map[string]*job

func readRecord(t tree) (record, error) {
	var r record
	file, err := os.Open(t.at(recordPath))
	if errors.Is(err, fs.ErrNotExist) {
		entries, err := os.ReadDir(string(t))
		if len(entries) > 0 {
			err = model.Errorf(model.ErrConflict, "%s holds %s, and is not an earlier export: name a new or an empty folder", t, entries[0].Name())
		}
		return r, err
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err == nil {
		err = json.NewDecoder(text).Decode(&r)
	}
	if err != nil {
		return nil, model.Errorf(model.ErrConflict, "%s is damaged (%v): remove the folder, or name another", file.Name(), err)
	}
	return r, nil
}

func (r record) encode() ([]byte, error) {
	for _, made := range r {
		slices.Sort(made.Parts)
		made.Parts = slices.Compact(made.Parts)
	}
	var out bytes.Buffer
	text, err := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	if err != nil {
		return nil, err
	}
	err = errors.Join(json.NewEncoder(text).Encode(r), text.Close())
	return out.Bytes(), err
}

// paths returns those of the run's files, and that of the record itself.
func (r record) paths() map[string]bool {
	paths := map[string]bool{recordPath: true}
	for _, made := range r {
		for path := range made.Files {
			paths[path] = true
		}
	}
	return paths
}
