package main

import (
	"strings"
	"syscall"
	"testing"
	"unsafe"
)

func TestAnEndThatCannotBeSavedIsAFailure(t *testing.T) {
	t.Parallel()
	sh, before := smallRun(t)
	apply, stderr := sh.installing()
	// Only Linux can take the room away from a process that is running.
	if _, _, errno := syscall.RawSyscall6(syscall.SYS_PRLIMIT64, uintptr(apply.Process.Pid), syscall.RLIMIT_FSIZE,
		uintptr(unsafe.Pointer(&syscall.Rlimit{})), 0, 0, 0); errno != 0 {
		t.Fatal(errno)
	}
	sh.must(apply.Process.Signal(syscall.SIGTERM))
	err := apply.Wait()
	for _, want := range []string{"was interrupted", "file too large", "Make room", "Next: shiftwiz resume c"} {
		if apply.ProcessState.ExitCode() != int(exitFailed) || !strings.Contains(stderr.String(), want) {
			t.Fatalf("%v, want %q in:\n%s", err, want, stderr)
		}
	}
	sh.resumesToOneCluster(before)
}
