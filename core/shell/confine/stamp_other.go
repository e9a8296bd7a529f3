//go:build !linux

package confine

import (
	"os"
	"time"
)

// changeTime has every file count as just changed: only Linux watches their content.
func changeTime(os.FileInfo) time.Time { return time.Now() }
