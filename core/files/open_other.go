//go:build unix && !linux && !darwin

package files

import "syscall"

// openWithoutLinks can vouch only for the last name of the path here.
func openWithoutLinks(path string, flags int) (int, error) {
	return syscall.Open(path, flags|syscall.O_NOFOLLOW, 0)
}
