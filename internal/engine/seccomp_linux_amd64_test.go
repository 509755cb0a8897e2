package engine_test

import (
	"os"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// allowedCalls are those that Go's runtime makes, and getrusage. systemd's
// @system-service has all of them: see `systemd-analyze syscall-filter`.
var allowedCalls = []uint32{
	unix.SYS_BRK, unix.SYS_CLOCK_GETTIME, unix.SYS_CLONE, unix.SYS_CLONE3, unix.SYS_EPOLL_CREATE1, unix.SYS_EPOLL_CTL,
	unix.SYS_EPOLL_PWAIT, unix.SYS_EVENTFD2, unix.SYS_EXIT, unix.SYS_EXIT_GROUP, unix.SYS_FUTEX, unix.SYS_GETPID,
	unix.SYS_GETRUSAGE, unix.SYS_GETTID, unix.SYS_MADVISE, unix.SYS_MMAP, unix.SYS_MPROTECT, unix.SYS_MUNMAP,
	unix.SYS_NANOSLEEP, unix.SYS_PRCTL, unix.SYS_PREAD64, unix.SYS_READ, unix.SYS_RESTART_SYSCALL, unix.SYS_RSEQ,
	unix.SYS_RT_SIGACTION, unix.SYS_RT_SIGPROCMASK, unix.SYS_RT_SIGRETURN, unix.SYS_SCHED_GETAFFINITY,
	unix.SYS_SCHED_YIELD, unix.SYS_SET_ROBUST_LIST, unix.SYS_SIGALTSTACK, unix.SYS_TGKILL, unix.SYS_WRITE,
}

// confine makes any other system call, on any thread, kill the process.
func confine() error {
	filter := []unix.SockFilter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}} // the call's number
	for _, call := range allowedCalls {
		filter = append(filter,
			unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: call, Jf: 1},
			unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW})
	}
	filter = append(filter, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_KILL_PROCESS})
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return errno
	}
	return nil
}

func TestConversionsRunInAHardenedService(t *testing.T) {
	const converted, noFilter = "converted everything", "cannot install a filter"
	if os.Getenv(childSetting) == "" {
		if testing.Short() {
			t.Skip("it converts outputs that are large enough to stream")
		}
		output, err := runChild(t, t.Name(), "confined")
		if strings.Contains(output, noFilter) {
			t.Skip(output)
		}
		require.NoError(t, err, output)
		require.Contains(t, output, converted)
		return
	}
	if err := confine(); err != nil {
		t.Fatal(noFilter, err)
	}
	for _, e := range entries(4096, 2560) {
		require.NoError(t, e.run(e.dst(), e.src()), e.name)
	}
	_, _ = os.Stdout.WriteString(converted)
	unix.Exit(0) // before package testing makes calls of its own
}
