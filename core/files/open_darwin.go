package files

import "golang.org/x/sys/unix"

func openWithoutLinks(path string, flags int) (int, error) {
	return unix.Open(path, flags|unix.O_NOFOLLOW_ANY, 0)
}
