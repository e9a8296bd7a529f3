package keeper

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// reservations are empty folders that stand in for protected ones, since only
// what exists can be mounted on. The sticky bit tells them from the user's own,
// and each keeper that relies on one holds a shared lock on it.
type reservations map[string]*os.File

func (r *reservations) add(paths []string) {
	if *r == nil {
		*r = reservations{}
	}
	for _, path := range paths {
		if made := unix.Mkdir(path, unix.S_ISVTX|0o777) == nil; !made && (*r)[path] != nil {
			continue
		}
		if info, err := os.Lstat(path); err != nil || !info.IsDir() || info.Mode()&os.ModeSticky == 0 {
			continue
		}
		if folder, err := os.Open(path); err == nil {
			_ = unix.Flock(int(folder.Fd()), unix.LOCK_SH|unix.LOCK_NB)
			(*r)[path] = folder
		}
	}
}

// release removes those that are still empty, and that no other keeper holds.
func (r *reservations) release() {
	for path, folder := range *r {
		if unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil {
			_ = unix.Rmdir(path)
		}
	}
}

// standIn returns a mount for a reserved folder that git ignores. Otherwise git
// would try to remove it when it cleans or stashes, and fail.
func standIn(string) (int, error) {
	tree, err := emptyTree("755", 0)
	if err == nil {
		err = os.WriteFile(fmt.Sprintf("/proc/self/fd/%d/.gitignore", tree), []byte("*\n"), 0o644)
	}
	if err != nil {
		return 0, err
	}
	return tree, unix.MountSetattr(tree, "", unix.AT_EMPTY_PATH, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
}

// inUse reports whether path is anything but an empty folder.
func inUse(path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.IsDir() {
		return true
	}
	entries, err := os.ReadDir(path)
	return err != nil || len(entries) > 0
}
