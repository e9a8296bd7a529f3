package main

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestToolchains does everyday work under confinement, with the real tools.
// They must be on PATH and work with an empty home folder, as a version manager's shims may not.
func TestToolchains(t *testing.T) {
	if os.Getenv("GLRS_TEST_TOOLCHAINS") == "" {
		t.Skip("set GLRS_TEST_TOOLCHAINS=1 to run go, npm, pytest, cargo and curl confined")
	}
	params := scriptParams()
	params.Dir = "testdata/toolchains"
	testscript.Run(t, params)
}
