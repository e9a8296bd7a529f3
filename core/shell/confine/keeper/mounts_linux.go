package keeper

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// furnish sets up what all commands of the conversation share: their own list
// of processes, shared memory, terminals and loopback.
func furnish() error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("mounting in a user namespace: %w", err)
	}
	for _, m := range [][3]string{{"proc", "/proc"}, {"tmpfs", "/dev/shm"}, {"devpts", "/dev/pts", "ptmxmode=0666"}} {
		if err := unix.Mount(m[0], m[1], m[0], unix.MS_NOSUID, m[2]); err != nil && !errors.Is(err, unix.ENOENT) {
			return fmt.Errorf("mounting %s: %w", m[1], err)
		}
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err == nil {
		defer unix.Close(socket)
		loopback, _ := unix.NewIfreq("lo")
		loopback.SetUint16(unix.IFF_UP)
		err = unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback)
	}
	if err != nil {
		return fmt.Errorf("starting the loopback: %w", err)
	}
	return nil
}

// A cover is a mount that is yet to be put on its path.
type cover struct {
	path string
	tree int
}

// mountPlan gives the calling thread a view in which everything is read-only
// but what the plan lets it write, and in which the hidden paths are covered.
// own holds the folder that takes the place of each private one.
func mountPlan(plan *Plan, own map[string]string) error {
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return fmt.Errorf("making a mount namespace: %w", err)
	}
	restricted := slices.DeleteFunc(slices.Concat(plan.ReadOnly, plan.Protect), func(path string) bool {
		return !plan.Writable(path) && !slices.Contains(plan.Write, path)
	})
	// The copies are taken first, while what they copy is still writable.
	var covers []cover
	for _, kind := range []struct {
		paths []string
		make  func(path string) (int, error)
	}{
		{slices.Concat(plan.Write, plan.pins(), []string{"/dev/shm"}), func(path string) (int, error) { return copyTree(path, 0) }},
		{slices.Collect(maps.Keys(own)), func(path string) (int, error) { return copyTree(own[path], 0) }},
		{restricted, func(path string) (int, error) { return copyTree(path, unix.MOUNT_ATTR_RDONLY) }},
		{slices.DeleteFunc(slices.Clone(plan.Reserve), inUse), standIn},
		{plan.Hide, blank},
	} {
		for _, path := range kind.paths {
			tree, err := kind.make(path)
			if outOfReach(err) {
				continue
			} else if err != nil {
				return fmt.Errorf("preparing a mount for %s: %w", path, err)
			}
			defer unix.Close(tree)
			covers = append(covers, cover{path, tree})
		}
	}
	if err := unix.MountSetattr(unix.AT_FDCWD, "/", unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}); err != nil {
		return fmt.Errorf("making the file system read-only: %w", err)
	}
	slices.SortStableFunc(covers, func(a, b cover) int { return cmp.Compare(a.path, b.path) })
	for _, c := range covers {
		// What lies inside a hidden folder is gone by now.
		if err := unix.MoveMount(c.tree, "", unix.AT_FDCWD, c.path, unix.MOVE_MOUNT_F_EMPTY_PATH); err != nil && !outOfReach(err) {
			return fmt.Errorf("mounting %s: %w", c.path, err)
		}
	}
	return nil
}

func outOfReach(err error) bool {
	return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.EACCES)
}

// openExactly opens path for reference only. It follows no link, so a command
// cannot steer it by swapping one in.
func openExactly(path string) (int, error) {
	return unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{
		Flags: unix.O_PATH | unix.O_NOFOLLOW | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS,
	})
}

// copyTree returns a detached mount of path, with the attributes set.
func copyTree(path string, attributes uint64) (int, error) {
	source, err := openExactly(path)
	if err != nil {
		return 0, err
	}
	defer unix.Close(source)
	const whole = unix.AT_EMPTY_PATH | unix.AT_RECURSIVE
	tree, err := unix.OpenTree(source, "", whole|unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC)
	if err != nil {
		return 0, err
	}
	return tree, unix.MountSetattr(tree, "", whole, &unix.MountAttr{Attr_set: attributes})
}

// blank returns a mount to hide path with: an empty folder, or a device that cannot be opened.
func blank(path string) (int, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return 0, err
	}
	if !info.IsDir() {
		return copyTree(os.DevNull, unix.MOUNT_ATTR_RDONLY|unix.MOUNT_ATTR_NODEV)
	}
	return emptyTree("0", unix.MOUNT_ATTR_RDONLY)
}

func emptyTree(mode string, attributes int) (int, error) {
	empty, err := unix.Fsopen("tmpfs", unix.FSOPEN_CLOEXEC)
	if err != nil {
		return 0, err
	}
	defer unix.Close(empty)
	if err := errors.Join(unix.FsconfigSetString(empty, "mode", mode), unix.FsconfigCreate(empty)); err != nil {
		return 0, err
	}
	return unix.Fsmount(empty, unix.FSMOUNT_CLOEXEC, attributes)
}
