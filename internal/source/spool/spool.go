// Package spool keeps what is too large for the heap in a file with no name, so
// that not even a crash leaves it behind.
package spool

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"example.com/hubd/internal/model"
)

// A File is gone once it is closed.
type File struct {
	file   *os.File
	mapped []byte
}

// New returns an empty file in dir, or, if that is "", in the system's temporary folder.
func New(dir string) (*File, error) {
	if dir != "" {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, failure(err)
		}
	}
	file, err := os.CreateTemp(dir, "spool-")
	if err != nil {
		return nil, failure(err)
	}
	if err := os.Remove(file.Name()); err != nil {
		_ = file.Close()
		return nil, failure(err)
	}
	return &File{file: file}, nil
}

// Write appends data.
func (f *File) Write(data []byte) (int, error) {
	n, err := f.file.Write(data)
	if err != nil {
		return n, failure(err)
	}
	return n, nil
}

// Section returns a reader of up to size bytes, from offset on.
func (f *File) Section(offset, size int64) io.Reader {
	return io.NewSectionReader(f.file, offset, size)
}

// Bytes returns all that was written. Call it once; the result is valid until Close.
func (f *File) Bytes() ([]byte, error) {
	info, err := f.file.Stat()
	if err == nil && info.Size() > 0 {
		f.mapped, err = syscall.Mmap(int(f.file.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_SHARED)
	}
	if err != nil {
		return nil, failure(err)
	}
	return f.mapped, nil
}

// Close frees the file.
func (f *File) Close() error {
	if f.mapped == nil {
		return f.file.Close()
	}
	return errors.Join(syscall.Munmap(f.mapped), f.file.Close())
}

// failure leaves out the file's place, since problems are public.
func failure(err error) model.Problem {
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = withPath.Err
	}
	return model.Problemf(model.CodeInternal, "", "the hub cannot use its cache folder: %v", err).AsTransient()
}
