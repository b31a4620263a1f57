package pgserver

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"strconv"
	"syscall"
)

// childPath is how a child names the folder that it inherits as its first extra
// file. It needs no right to pass through the folders above, such as /root.
func childPath(*os.File) string { return "/proc/self/fd/3" }

// shortAlias is a short path to dir that holds while dir is open.
func shortAlias(dir *os.File) (path string, remove func() error, err error) {
	return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), dir.Fd()), func() error { return nil }, nil
}

// stopOrphan has nothing to do: the kernel signalled the orphan when its parent died.
func stopOrphan(*os.File) {}

func processAttributes(dir *os.File) (*syscall.SysProcAttr, error) {
	// In a group of its own, Postgres outlasts a Ctrl-C until hubd has finished with it.
	attr := &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGINT}
	if os.Geteuid() != 0 {
		return attr, nil
	}
	var stat syscall.Stat_t
	if err := syscall.Fstat(int(dir.Fd()), &stat); err != nil {
		return nil, err
	}
	// Postgres refuses to run as root, so it runs as the folder's owner.
	attr.Credential = &syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}
	if stat.Uid == 0 {
		attr.Credential = unprivileged()
		if err := giveAway(dir.Name(), attr.Credential); err != nil {
			return nil, fmt.Errorf("hand the data to an unprivileged user: %w", err)
		}
	}
	return attr, nil
}

// unprivileged is the postgres account, or else nobody.
func unprivileged() *syscall.Credential {
	if account, err := user.Lookup("postgres"); err == nil {
		uid, uidErr := strconv.ParseUint(account.Uid, 10, 32)
		gid, gidErr := strconv.ParseUint(account.Gid, 10, 32)
		if errors.Join(uidErr, gidErr) == nil {
			return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		}
	}
	const nobody = 65534
	return &syscall.Credential{Uid: nobody, Gid: nobody}
}

// giveAway changes the owner of a new folder, or of one that root has copied.
// The folder itself goes last, so that an interrupted change is done again.
func giveAway(path string, to *syscall.Credential) error {
	root, err := os.OpenRoot(path)
	if err != nil {
		return err
	}
	defer root.Close()
	err = fs.WalkDir(root.FS(), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		return root.Lchown(name, int(to.Uid), int(to.Gid))
	})
	if err != nil {
		return err
	}
	return os.Chown(path, int(to.Uid), int(to.Gid))
}
