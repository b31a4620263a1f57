package helm

import (
	"syscall"

	"github.com/prometheus/procfs"
)

// capMemory has the kernel refuse this process more than extra further bytes.
func capMemory(extra int64) error {
	self, err := procfs.Self()
	if err != nil {
		return err
	}
	status, err := self.NewStatus()
	if err != nil {
		return err
	}
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_DATA, &limit); err != nil {
		return err
	}
	limit.Cur = min(limit.Cur, status.VmData+uint64(extra))
	return syscall.Setrlimit(syscall.RLIMIT_DATA, &limit)
}
