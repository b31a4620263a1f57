package folder

import "golang.org/x/sys/unix"

// errNoExchange is how a file system says that it cannot.
const errNoExchange = unix.ENOTSUP

func exchange(a, b string) error { return unix.RenamexNp(a, b, unix.RENAME_SWAP) }
