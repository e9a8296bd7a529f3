package confine

import (
	"encoding/json"
	"io"
	"time"

	"glrs/core/shell/confine/keeper"
)

// A Report is what confinement has to say about a command that has ended.
type Report struct {
	Tier Tier `json:"tier"`
	// Undone lists the protected paths that the command changed. What it put at
	// each now has [Suffix] added to its name, and what was there is back.
	Undone []string `json:"undone,omitempty"`
	// Stuck lists those that could not be put back.
	Stuck []string `json:"stuck,omitempty"`
	// Claimed lists those that the user changed meanwhile, which are left as they are.
	Claimed []string `json:"claimed,omitempty"`
	// Apart lists what commands have made in a private folder under a name that is taken outside.
	Apart []string `json:"apart,omitempty"`
	// Swept says that what it left in the background was killed.
	Swept bool `json:"swept,omitempty"`
}

// A Command is one that the keeper runs. Close it when done.
type Command struct {
	socket io.ReadWriteCloser
	policy Policy
	before snapshot
	report Report
}

func begin(socket io.ReadWriteCloser, request *keeper.Request, policy Policy, before snapshot) *Command {
	c := &Command{socket: socket, policy: policy, before: before, report: Report{Tier: before.tier}}
	c.send(request)
	return c
}

// send leaves it to Wait to notice a keeper that has gone.
func (c *Command) send(message any) { _ = json.NewEncoder(c.socket).Encode(message) }

// Wait returns the exit status of the command, or why it could not start.
func (c *Command) Wait() (int, error) {
	const killed = 128 + 9
	// This stands if the keeper dies.
	reply := keeper.Reply{Code: killed}
	ended := make(chan struct{})
	if c.policy.Background {
		go c.patrol(ended)
	}
	_ = json.NewDecoder(c.socket).Decode(&reply)
	close(ended)
	c.report.Swept, c.report.Apart = reply.Swept, reply.Apart
	if changed := c.before.changed(); len(changed) > 0 {
		if c.policy.Claim != nil && c.policy.Claim(changed) {
			c.report.Claimed = changed
		} else {
			c.report.Undone, c.report.Stuck = c.before.restore()
		}
	}
	switch {
	case reply.Problem != "":
		return 0, &Error{reply.Problem}
	case reply.Errno != 0:
		return 0, reply.Errno
	}
	return reply.Code, nil
}

// patrol kills the command when a protected path changes. Whoever made the change,
// the command's limits date from before it, and do not cover what is there now.
func (c *Command) patrol(ended <-chan struct{}) {
	tick := time.NewTicker(250 * time.Millisecond)
	defer tick.Stop()
	for len(c.before.changed()) == 0 {
		select {
		case <-ended:
			return
		case <-tick.C:
		}
	}
	c.Kill()
}

// Report is complete once Wait has returned.
func (c *Command) Report() *Report { return &c.report }

// Terminate asks the command and what it started to end.
func (c *Command) Terminate() { c.send(keeper.Stop{}) }

// Kill ends the command and what it started.
func (c *Command) Kill() { c.send(keeper.Stop{Force: true}) }

// Close lets go of the command.
func (c *Command) Close() { _ = c.socket.Close() }
