package store

import (
	"errors"
	"io"
	"net"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// Unreachable reports whether an error of the store means that Postgres is down,
// restarting or cut off, and not that a query is wrong.
func Unreachable(err error) bool {
	const shutdown = "57P" // the start of the codes with which Postgres ends a session
	_, refused := errors.AsType[*pgconn.ConnectError](err)
	_, broken := errors.AsType[*net.OpError](err)
	said, answered := errors.AsType[*pgconn.PgError](err)
	return refused || broken || answered && strings.HasPrefix(said.Code, shutdown) ||
		errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed)
}
