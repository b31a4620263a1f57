package model

import (
	"errors"
	"fmt"
)

// The causes that callers tell apart. The API maps each to one status.
var (
	ErrNotFound     = errors.New("not found")
	ErrInvalid      = errors.New("invalid")
	ErrConflict     = errors.New("conflict")
	ErrUnauthorized = errors.New("unauthorized")
	ErrUnavailable  = errors.New("unavailable")
	ErrForbidden    = errors.New("forbidden")
)

// Errorf returns an error that is cause, and whose text is written for users.
func Errorf(cause error, format string, args ...any) error {
	return &causedError{cause: cause, text: fmt.Sprintf(format, args...)}
}

type causedError struct {
	cause error
	text  string
}

func (e *causedError) Error() string { return e.text }
func (e *causedError) Unwrap() error { return e.cause }
