package confine

import (
	"errors"
	"os"
	"os/exec"

	"glrs/core/shell/confine/keeper"
	"glrs/core/shell/process"
)

func setupFor(tier Tier) (keeper.Setup, error) {
	if tier != Full {
		return keeper.Setup{}, errors.New("macOS has no Landlock")
	}
	return keeper.Setup{}, nil
}

func keeperCommand(keeper.Setup) *exec.Cmd {
	self, err := os.Executable()
	return &exec.Cmd{Path: self, Err: err, SysProcAttr: process.OwnSession()}
}
