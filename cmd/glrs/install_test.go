package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestInstall builds the last commit as a user would, which takes a minute.
func TestInstall(t *testing.T) {
	if os.Getenv("GLRS_TEST_INSTALL") == "" {
		t.Skip("set GLRS_TEST_INSTALL=1 to install glrs from a clone")
	}
	params := scriptParams()
	params.Dir, params.Files = "", []string{"testdata/install.txtar"}
	params.Setup = func(env *testscript.Env) error {
		for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPROXY"} {
			value, err := exec.Command("go", "env", name).Output()
			if err != nil {
				return err
			}
			env.Setenv(name, strings.TrimSpace(string(value)))
		}
		return setUp(env)
	}
	testscript.Run(t, params)
}
