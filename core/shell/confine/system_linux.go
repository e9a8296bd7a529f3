package confine

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"glrs/core/shell/confine/keeper"
	"glrs/core/shell/process"
)

func setupFor(tier Tier) (keeper.Setup, error) {
	setup := keeper.Setup{Namespaces: tier == Full, Landlock: keeper.LandlockVersion()}
	if setup.Landlock < keeper.LandlockRenames || tier == Landlock && setup.Landlock < keeper.LandlockTruncates {
		return setup, errors.New("it takes Linux 6.2 or later on x86-64 or arm64, with Landlock and seccomp enabled")
	}
	return setup, nil
}

func keeperCommand(setup keeper.Setup) *exec.Cmd {
	// This name holds even after an update has replaced the binary.
	cmd := exec.Command("/proc/self/exe")
	attributes := process.OwnSession()
	if setup.Namespaces {
		attributes.Cloneflags = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWNET | unix.CLONE_NEWPID | unix.CLONE_NEWIPC
		attributes.UidMappings, attributes.GidMappings = sameIDs("uid_map", os.Geteuid()), sameIDs("gid_map", os.Getegid())
		attributes.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN}
	}
	cmd.SysProcAttr = attributes
	return cmd
}

// sameIDs maps ids to themselves: the user's own, or for root all that it has.
func sameIDs(table string, own int) []syscall.SysProcIDMap {
	text, err := os.ReadFile("/proc/self/" + table)
	if err != nil || os.Geteuid() != 0 {
		return []syscall.SysProcIDMap{{ContainerID: own, HostID: own, Size: 1}}
	}
	var all []syscall.SysProcIDMap
	for line := range strings.Lines(string(text)) {
		var first, outside, size int
		if _, err := fmt.Sscan(line, &first, &outside, &size); err == nil {
			all = append(all, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
		}
	}
	return all
}

func changeTime(info os.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctim.Unix())
}
