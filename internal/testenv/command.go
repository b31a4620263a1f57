package testenv

import "os/exec"

// Command returns a command for the caller to stop. It does not outlive a test
// binary that times out.
func Command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...) //nolint:noctx // clean-ups still need it when the test's context has ended
	cmd.SysProcAttr = diesWithParent()
	return cmd
}
