package extapi

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"glrs/core/session"
	"glrs/core/shell"
	"glrs/core/shell/confine"
	"glrs/core/shell/script"
	"glrs/core/text"
	"glrs/extapi/clock"
)

// The limits of g.exec. It holds more bytes than any result has characters.
const (
	execTimeout = 600 * time.Second
	execBytes   = 16 << 20
)

func shellMembers() group {
	return group{
		"exec": method(execCommand),
		"shell": group{
			"run":         method(runCommand),
			"parse":       method(parseScript),
			"confinement": method(confinement),
		},
	}
}

func runCommand(c call) any {
	options := c.arg(1, "options")
	var given struct {
		Args      []string          `json:"args"`
		Cwd       string            `json:"cwd"`
		Env       map[string]string `json:"env"`
		Stdin     string            `json:"stdin"`
		Login     bool              `json:"login"`
		Reap      bool              `json:"reap"`
		Mask      bool              `json:"mask"`
		TimeoutMs float64           `json:"timeoutMs"`
		MaxStdout int               `json:"maxStdout"`
		MaxStderr int               `json:"maxStderr"`
		Confine   *struct {
			confine.Policy
			Denied []string          `json:"denied"`
			Env    map[string]string `json:"env"`
		} `json:"confine"`
	}
	options.DecodeIfGiven(&given)
	command := shell.Command{
		Script: c.arg(0, "command").Str(), Args: given.Args, Dir: c.root().Abs(given.Cwd),
		Stdin: given.Stdin, Login: given.Login, Timeout: milliseconds(given.TimeoutMs, 0),
		MaxStdout: given.MaxStdout, MaxStderr: given.MaxStderr, Mask: given.Mask,
	}
	if given.Reap {
		command.Leftovers = &c.host.leftovers
	}
	var denied []string
	if limits := given.Confine; limits != nil {
		command.Box, command.Policy, denied = &c.host.box, limits.Policy, limits.Denied
		command.Env, command.Policy.Claim = pairs(limits.Env), c.host.claimed
	}
	command.Env = append(command.Env, pairs(given.Env)...)
	if onOutput := options.Field("onOutput"); !onOutput.Missing() {
		command.OnOutput = c.listener(onOutput)
	}
	return c.cancellable(options, func(ctx context.Context) (any, error) {
		hidden, err := c.root().Excluded(ctx, denied)
		if err != nil {
			return nil, err
		}
		command.Policy.Hide = append(command.Policy.Hide, hidden...)
		return shell.Run(ctx, command)
	})
}

// claimed asks who changed protected paths during a confined command, which the system does not record.
func (h *Host) claimed(paths []string) bool {
	const shown = 20
	list := paths[:min(len(paths), shown)]
	if len(paths) > shown {
		list = append(slices.Clip(list), fmt.Sprintf("and %d more", len(paths)-shown))
	}
	var body []text.Line
	for _, path := range list {
		body = append(body, text.Lines(text.OneLine(path), text.Highlight)...)
	}
	return h.agrees(h.ctx, "Protected paths changed while a command ran. Was that you?", body, "No, undo it", "Yes, leave them")
}

func pairs(env map[string]string) (all []string) {
	for name, value := range env {
		all = append(all, name+"="+value)
	}
	return all
}

func confinement(c call) any {
	tier, why := c.host.box.Tier()
	return fields{"tier": string(tier), "why": why}
}

func parseScript(c call) any {
	dir := c.root().Abs(c.arg(1, "options").Field("cwd").StrOr(""))
	parsed, err := script.Parse(c.arg(0, "script").Str(), dir, c.host.Places.Home)
	c.check(err)
	return parsed
}

func execCommand(c call) any {
	command := shell.Command{
		Script: c.arg(0, "command").Str(), Dir: c.host.Places.Root,
		Login: true, Timeout: execTimeout, MaxStdout: execBytes, MaxStderr: execBytes,
	}
	c.arg(1, "args").DecodeIfGiven(&command.Args)
	return c.cancellable(c.arg(2, "options"), func(ctx context.Context) (any, error) {
		result, err := shell.Run(ctx, command)
		if err != nil {
			return nil, err
		}
		stdout, stderr, code, mark := execText(result.Stdout), execText(result.Stderr), result.Code, ""
		switch {
		case result.TimedOut:
			code, mark = 130, "["+clock.TimedOut{After: execTimeout}.Error()+"]"
		case result.Interrupted:
			code, mark = 130, session.Interrupted
		case code != 0:
			mark = fmt.Sprintf("[exit %d]", code)
		}
		parts := slices.DeleteFunc([]string{stdout, stderr, mark}, func(part string) bool { return part == "" })
		return fields{"output": strings.Join(parts, "\n"), "stdout": stdout, "stderr": stderr, "code": code, "ok": code == 0}, nil
	})
}

func execText(out shell.Output) string {
	return capped(strings.TrimRightFunc(out.Head+out.Tail, unicode.IsSpace))
}
