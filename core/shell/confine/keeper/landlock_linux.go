package keeper

import (
	"path/filepath"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The versions of Landlock that brought what the keeper relies on.
const (
	// LandlockRenames lets files move between folders.
	LandlockRenames = 2
	// LandlockTruncates governs truncation, which only a read-only mount stops otherwise.
	LandlockTruncates = 3
	// LandlockSignals keeps signals and abstract sockets inside.
	LandlockSignals = 6
	// LandlockSockets does so for the Unix sockets that have a path.
	LandlockSockets = 9
)

const (
	readFiles  = unix.LANDLOCK_ACCESS_FS_READ_FILE
	writeFiles = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	changeTree = unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK |
		unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_SYM | unix.LANDLOCK_ACCESS_FS_REFER
	makeDevices = unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
)

// LandlockVersion returns the version that the kernel offers, or 0 if it has
// none or if the keeper could not filter system calls here.
func LandlockVersion() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 || architecture() == 0 || unix.Prctl(unix.PR_GET_SECCOMP, 0, 0, 0, 0) != nil {
		return 0
	}
	return int(version)
}

// rules are a plan in Landlock's terms. It can only grant, so to leave a path
// out means to grant all that lies beside the way to it.
type rules struct {
	version int
	// scoped does for signals and abstract sockets what namespaces do otherwise.
	scoped bool
	// temp holds the sockets that stay in reach when the rules are made anew.
	temp               string
	write              []string
	unread, notWritten []string
}

func (k *keeper) rules(plan *Plan) rules {
	r := rules{
		version: k.Landlock,
		temp:    k.Temp,
		scoped:  !k.Namespaces && k.Landlock >= LandlockSignals,
		write: append([]string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/shm"},
			plan.Write...),
		// Root could read a whole disk from its device.
		unread: append([]string{"/dev"}, plan.Hide...),
	}
	if !k.Namespaces {
		r.notWritten = slices.Concat(plan.Hide, plan.ReadOnly)
		return r
	}
	// Inside what is writable the mounts do it, and leave room for new files.
	r.write = append(r.write, "/dev/ptmx", "/dev/pts")
	r.unread = slices.DeleteFunc(r.unread, func(path string) bool { return innermost(plan.Write, path) > 0 })
	return r
}

// split returns the folders that are granted entry by entry.
func (r rules) split() []string {
	folders := []string{"/"}
	for _, path := range slices.Concat(r.unread, r.notWritten) {
		for dir := filepath.Dir(path); !slices.Contains(folders, dir); dir = filepath.Dir(dir) {
			folders = append(folders, dir)
		}
	}
	return folders
}

func (r rules) enforce() error {
	attributes := unix.LandlockRulesetAttr{Handled_access_fs: readFiles | writeFiles | changeTree | makeDevices}
	if r.version < LandlockTruncates {
		attributes.Handled_access_fs &^= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if r.version >= LandlockSockets {
		// Sockets that were made under these same rules need no grant.
		attributes.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	}
	if r.scoped {
		attributes.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attributes)), unsafe.Sizeof(attributes), 0)
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(ruleset))
	for _, path := range Around("/", r.unread) {
		grant(ruleset, path, readFiles)
	}
	for _, tree := range r.write {
		for _, path := range Around(tree, r.notWritten) {
			grant(ruleset, path, (readFiles|writeFiles|changeTree)&attributes.Handled_access_fs)
		}
	}
	if r.version >= LandlockSockets {
		grant(ruleset, r.temp, unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX)
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// grant allows access to path and all below it. If that fails, it stays denied.
func grant(ruleset uintptr, path string, access uint64) {
	fd, err := openExactly(path)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	// A file takes only the rights that are about files.
	for _, access := range []uint64{access, access &^ changeTree} {
		rule := unix.LandlockPathBeneathAttr{Allowed_access: access, Parent_fd: int32(fd)}
		_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
		if errno == 0 {
			return
		}
	}
}
