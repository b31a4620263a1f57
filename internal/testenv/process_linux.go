package testenv

import "syscall"

// diesWithParent keeps a test binary that times out from leaving servers behind.
func diesWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
