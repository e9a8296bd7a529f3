//go:build !linux && !darwin

package files

import "os"

func inheritAttributes(*os.File, string) error { return nil }
