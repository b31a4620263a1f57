package folder

import "golang.org/x/sys/unix"

// errNoExchange is how a file system says that it cannot.
const errNoExchange = unix.EINVAL

func exchange(a, b string) error {
	return unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
}
