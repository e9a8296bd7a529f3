// Package confine limits what a command can reach.
//
// A conversation has one [Box]. On first use it starts a process, the keeper,
// that holds what the conversation's commands share and starts each of them
// under a [Policy]. How much of a policy holds depends on the system: see [Tier].
// docs/confinement.md has the whole account.
package confine

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"glrs/core/files"
	"glrs/core/shell/confine/keeper"
)

// A Tier is how far a system can confine a command.
type Tier string

const (
	// Full enforces all of a policy, and offers a loopback.
	Full Tier = "full"
	// Landlock offers no loopback, and undoes changes to protected paths after the command.
	Landlock Tier = "landlock"
	// None only keeps secrets out of the environment.
	None Tier = "none"
)

// ceiling names the variable by which the user holds confinement to a lower tier.
const ceiling = "GLRS_CONFINEMENT"

// maxHidden bounds the mounts or rules that one command takes.
const maxHidden = 2000

// A Box confines the commands of one conversation. The zero value is ready for use.
type Box struct {
	mu     sync.Mutex
	tier   Tier
	why    string
	setup  keeper.Setup
	keeper *link
	closed bool
	watch  watch
}

// Tier returns the tier in force and, unless that is Full, the reason.
func (b *Box) Tier() (tier Tier, why string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.detect()
	return b.tier, b.why
}

// detect settles the tier by starting a keeper, as nothing less tells whether one would work.
func (b *Box) detect() {
	if b.tier != "" {
		return
	}
	b.tier = None
	limit := Tier(os.Getenv(ceiling))
	for _, tier := range []Tier{Full, Landlock} {
		if limit == None || limit == Landlock && tier == Full {
			b.why = fmt.Sprintf("%s is set to %s", ceiling, limit)
			continue
		}
		var err error
		if b.setup, err = setupFor(tier); err == nil {
			err = b.open()
		}
		if err == nil {
			b.tier = tier
			return
		}
		if b.why == "" {
			b.why = err.Error()
		}
	}
}

func (b *Box) open() error {
	if b.closed {
		return errors.New("the conversation has ended")
	}
	temp, err := os.MkdirTemp("", "glrs-")
	if err != nil {
		// TMPDIR may name a folder that is gone. Commands get this one in its place.
		if temp, _ = os.MkdirTemp("/tmp", "glrs-"); temp == "" {
			return fmt.Errorf("it needs a temporary folder, so set TMPDIR to one that you can write: %w", err)
		}
	}
	if b.setup.Temp, err = files.Resolve(temp); err == nil {
		b.keeper, err = startKeeper(b.setup)
	}
	if err != nil {
		_ = os.Remove(temp)
	}
	return err
}

// Start starts cmd under the policy, at any tier but None. It reads cmd's Path,
// Args, Dir, Env and Stdin, and does not touch its Process.
func (b *Box) Start(policy Policy, cmd *exec.Cmd, stdout, stderr *os.File) (*Command, error) {
	dir, err := filepath.Abs(cmd.Dir)
	if err = errors.Join(cmd.Err, err); err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.detect(); b.keeper == nil || b.keeper.lost() {
		if err := b.open(); err != nil {
			return nil, &Error{err.Error()}
		}
	}
	if len(policy.Hide) > maxHidden {
		return nil, &Error{fmt.Sprintf("more than %d paths are to be hidden from it: deny folders in place of their files", maxHidden)}
	}
	_ = os.Mkdir(b.setup.Temp, 0o700) // In case it has been cleared away.
	plan := policy.plan(b.setup.Temp)
	before, err := b.watch.record(&plan, b.tier)
	if err != nil {
		return nil, &Error{err.Error()}
	}
	request := keeper.Request{Plan: plan, Path: cmd.Path, Args: cmd.Args, Dir: dir, Env: append(cmd.Env, "TMPDIR="+b.setup.Temp)}
	request.Env = (&exec.Cmd{Env: request.Env}).Environ() // The last of each name.
	socket, err := b.keeper.send(cmd.Stdin, stdout, stderr)
	if err != nil {
		return nil, &Error{err.Error()}
	}
	return begin(socket, &request, policy, before), nil
}

// Close kills all that the box's commands left running.
func (b *Box) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.keeper != nil {
		b.keeper.close()
	}
	b.keeper, b.closed = nil, true
}

// An Error is why a command could not be confined. Such a command does not run.
type Error struct{ Problem string }

func (e *Error) Error() string { return "cannot confine the command: " + e.Problem }
