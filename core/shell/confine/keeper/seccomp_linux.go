package keeper

import (
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Where a filter finds the parts of a call. Of an argument it reads the low half.
const (
	atNumber       = 0
	atArchitecture = 4
	atFirst        = 16
	atSecond       = 24
)

// architecture returns the kernel's name for this one, or 0 if no filter is written for it.
func architecture() uint32 {
	return map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
}

type program = []unix.SockFilter

// filterCalls refuses the system calls that lead around the other restrictions.
func filterCalls(setup Setup) error {
	// A ring makes calls that no filter sees, and the kernel's keyrings hold credentials.
	refused := []uint32{unix.SYS_IO_URING_SETUP, unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY}
	var families []uint32
	if setup.Namespaces {
		families = []uint32{unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK}
	} else {
		refused = append(refused, sharedWithOutside()...)
	}
	// Of a pair of datagram sockets, either can send to any address.
	pairs := []uint32{unix.SOCK_STREAM, unix.SOCK_SEQPACKET}
	if setup.Landlock >= LandlockSockets {
		families, pairs = append(families, unix.AF_UNIX), append(pairs, unix.SOCK_DGRAM)
	}

	const x32, socketType = 0x40000000, 0xf
	allow, refuse := verdict(unix.SECCOMP_RET_ALLOW), verdict(unix.SECCOMP_RET_ERRNO|uint32(unix.EPERM))
	filter := slices.Concat(
		load(atArchitecture), program{{Code: unix.BPF_JMP | unix.BPF_JEQ, K: architecture(), Jt: 1}}, refuse,
		load(atNumber), program{{Code: unix.BPF_JMP | unix.BPF_JGE, K: x32, Jf: 1}}, refuse,
		when(refused, refuse),
		when([]uint32{unix.SYS_SOCKET}, load(atFirst), when(families, allow), refuse),
		when([]uint32{unix.SYS_SOCKETPAIR},
			load(atSecond), program{{Code: unix.BPF_ALU | unix.BPF_AND, K: socketType}}, when(pairs, allow), refuse),
		allow,
	)
	_, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER,
		uintptr(unsafe.Pointer(&unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]})))
	if errno != 0 {
		return errno
	}
	return nil
}

// sharedWithOutside lists the calls for memory and queues that only a namespace keeps apart.
func sharedWithOutside() []uint32 {
	return []uint32{
		unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL, unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK,
		unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL,
	}
}

func load(offset uint32) program {
	return program{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}

func verdict(action uint32) program { return program{{Code: unix.BPF_RET, K: action}} }

// when runs the steps, which must end in a verdict, if one of values was loaded.
func when(values []uint32, steps ...program) (all program) {
	body := slices.Concat(steps...)
	for _, value := range values {
		all = append(all, unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ, K: value, Jf: uint8(len(body))})
		all = append(all, body...)
	}
	return all
}
