package files

import (
	"errors"

	"golang.org/x/sys/unix"
)

func openWithoutLinks(path string, flags int) (int, error) {
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: uint64(flags), Resolve: unix.RESOLVE_NO_SYMLINKS})
	// Kernels before 5.6 lack the call, and some containers forbid it. Neither confines commands.
	if errors.Is(err, unix.ENOSYS) || errors.Is(err, unix.EPERM) {
		return unix.Open(path, flags|unix.O_NOFOLLOW, 0)
	}
	return fd, err
}
