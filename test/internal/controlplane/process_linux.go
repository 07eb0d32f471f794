package controlplane

import "syscall"

// endWithParent covers a test that times out, as that skips its clean-up.
func endWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
