//go:build !linux && !darwin

package confine

import (
	"errors"
	"io"
	"os"

	"glrs/core/shell/confine/keeper"
)

var errSystem = errors.New("it takes Linux or macOS")

// A link is never made here.
type link struct{}

func setupFor(Tier) (keeper.Setup, error) { return keeper.Setup{}, errSystem }

func startKeeper(keeper.Setup) (*link, error) { return nil, errSystem }

func (*link) send(io.Reader, *os.File, *os.File) (io.ReadWriteCloser, error) { return nil, errSystem }

func (*link) lost() bool { return true }

func (*link) close() {}
