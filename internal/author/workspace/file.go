package workspace

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/hubd/internal/fetch"
	"example.com/hubd/internal/model"
)

// ReadFile returns a file that the user has named, if it is within the hub's
// limit for one. The error is a [model.Problem].
func ReadFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, FileProblem(name, err)
	}
	defer file.Close()
	return ReadAll(name, file)
}

// ReadAll is ReadFile for a stream.
func ReadAll(name string, r io.Reader) ([]byte, error) {
	limit := model.DefaultLimits().File
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	switch {
	case err != nil:
		return nil, FileProblem(name, err)
	case int64(len(data)) > limit:
		return nil, fetch.TooLarge(name, limit)
	}
	return data, nil
}

// FileProblem puts a failure of the file system in the words of a problem.
func FileProblem(name string, err error) model.Problem {
	if errors.Is(err, fs.ErrNotExist) {
		return model.Problemf(model.CodeNotFound, name, "there is no such file or folder")
	}
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = withPath.Err
	}
	return model.Problemf(model.CodeUnreachable, name, "%v", err)
}

// WriteFile replaces a file in one step, so that a failure leaves the old one whole.
func WriteFile(name string, data []byte) error {
	dir := filepath.Dir(name)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dir, ".hubd-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(data)
	if err = errors.Join(err, draft.Chmod(0o644), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), name)
}
