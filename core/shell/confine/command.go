package confine

import (
	"encoding/json"
	"io"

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
	// Appeared lists those that were made, by anyone, while a background command ran.
	Appeared []string `json:"appeared,omitempty"`
	// Swept says that what it left in the background was killed.
	Swept bool `json:"swept,omitempty"`
}

// A Command is one that the keeper runs. Close it when done.
type Command struct {
	socket io.ReadWriteCloser
	before snapshot
	report Report
}

func begin(socket io.ReadWriteCloser, request *keeper.Request, before snapshot) *Command {
	c := &Command{socket: socket, before: before, report: Report{Tier: before.tier}}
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
	_ = json.NewDecoder(c.socket).Decode(&reply)
	c.report.Swept = reply.Swept
	c.report.Undone, c.report.Stuck = c.before.restore()
	c.report.Appeared = c.before.appeared()
	switch {
	case reply.Problem != "":
		return 0, &Error{reply.Problem}
	case reply.Errno != 0:
		return 0, reply.Errno
	}
	return reply.Code, nil
}

// Report is complete once Wait has returned.
func (c *Command) Report() *Report { return &c.report }

// Terminate asks the command and what it started to end.
func (c *Command) Terminate() { c.send(keeper.Stop{}) }

// Kill ends the command and what it started.
func (c *Command) Kill() { c.send(keeper.Stop{Force: true}) }

// Close lets go of the command.
func (c *Command) Close() { _ = c.socket.Close() }
