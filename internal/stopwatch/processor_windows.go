package stopwatch

import (
	"time"

	"golang.org/x/sys/windows"
)

func processorTime() time.Duration {
	var created, exited, kernel, user windows.Filetime
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &created, &exited, &kernel, &user) // it fails only on a bad handle
	// Nanoseconds counts from 1601, which drops out of a difference.
	return time.Duration(kernel.Nanoseconds() + user.Nanoseconds())
}
