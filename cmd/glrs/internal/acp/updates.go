package acp

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"glrs/core"
	"glrs/core/session"
	"glrs/core/text"
)

// shown is what the editor has been told.
type shown struct {
	reply, thought stream
	// midText is set while the last thing sent is the model's text.
	midText bool
	running map[string]*running
	// end is that of the last turn.
	end      core.TurnEnded
	commands []sdk.AvailableCommand
	title    string
}

// A stream is the text of one step. The protocol cannot take text back, so after
// a retry it holds back what repeats the broken attempt.
type stream struct {
	sent []byte
	// at is how much of sent the present attempt has written.
	at int
}

// next returns what to send for a piece, and whether the text starts again with it.
func (s *stream) next(piece string) (fresh string, again bool) {
	overlap := min(len(piece), len(s.sent)-s.at)
	again = string(s.sent[s.at:s.at+overlap]) != piece[:overlap]
	if again {
		s.sent = append(s.sent[:s.at], piece...)
		fresh = string(s.sent)
	} else {
		fresh = piece[overlap:]
		s.sent = append(s.sent, fresh...)
	}
	s.at += len(piece)
	return fresh, again
}

const startsAgain = "The reply broke off, and starts again."

func (c *conversation) show(e core.Event) {
	switch e := e.(type) {
	case errand:
		e()
	case core.StepStarted:
		c.shown.reply, c.shown.thought = stream{}, stream{}
	case core.Retrying:
		c.shown.reply.at, c.shown.thought.at = 0, 0
		fmt.Fprintf(c.agent.stderr, "glrs: retry %d: %s\n", e.Attempt, text.Clean(e.Reason))
	case core.Delta:
		c.showDelta(e)
	case core.ToolStarted:
		c.startCall(e)
	case core.ToolOutput:
		c.keepOutput(e)
	case core.Logged:
		c.showEntry(e.Entry)
	case core.Printed:
		c.showPrinted(e)
	case core.Switched:
		if e.ID != string(c.id) {
			c.tell("This thread goes on as the conversation " + e.ID + ".")
		}
	case core.TurnEnded:
		c.shown.end = e
	}
}

func (c *conversation) showDelta(e core.Delta) {
	if e.Reasoning {
		if info, _ := c.Model(); c.ShowsReasoning(info.Variant) {
			if fresh, again := c.shown.thought.next(e.Text); again {
				c.sendText("agent_thought_chunk", "\n\n"+fresh)
			} else if fresh != "" {
				c.sendText("agent_thought_chunk", fresh)
			}
		}
		return
	}
	fresh, again := c.shown.reply.next(e.Text)
	if again {
		c.tell(startsAgain)
	}
	c.say(fresh)
}

// say sends text of the model's.
func (c *conversation) say(said string) {
	if said != "" {
		c.sendText("agent_message_chunk", said)
		c.shown.midText = true
	}
}

// tell sends a paragraph of glrs's own.
func (c *conversation) tell(paragraph string) {
	if c.shown.midText {
		paragraph = "\n\n" + paragraph
	}
	c.sendText("agent_message_chunk", paragraph+"\n\n")
	c.shown.midText = false
}

func (c *conversation) showPrinted(e core.Printed) {
	printed := strings.TrimRight(text.Plain(e.Lines), "\n")
	switch {
	case printed == "":
	case e.Problem && len(e.Lines[0]) > 0 && e.Lines[0][0].Tone == text.Muted:
		// What an extension logs is for its author.
		fmt.Fprintln(c.agent.stderr, printed)
	default:
		c.tell(literal(printed))
	}
}

func (c *conversation) showEntry(e *session.Entry) {
	switch e.Type {
	case session.User:
		c.shown.midText = false
	case session.Assistant:
		// A retry may have ended short of the attempt before it.
		if reply := c.shown.reply; reply.at < len(reply.sent) {
			c.tell(startsAgain)
			c.say(e.Text)
		}
		c.showUsage()
	case session.Tool:
		c.endCall(e)
	case session.Custom:
		c.showPlan(e)
	case session.Notice:
		if e.Text != core.InterruptedNotice {
			c.tell(text.Clean(e.Text))
		}
	}
}

// showPlan sends the to-do list, if the entry is one.
func (c *conversation) showPlan(e *session.Entry) {
	var items []struct{ Text, Status string }
	if e.Custom != "todo" || json.Unmarshal(e.Data, &items) != nil {
		return
	}
	statuses := map[string]sdk.PlanEntryStatus{"active": sdk.PlanEntryStatusInProgress, "done": sdk.PlanEntryStatusCompleted}
	plan := []sdk.PlanEntry{}
	for _, item := range items {
		plan = append(plan, sdk.PlanEntry{
			Content: item.Text, Priority: sdk.PlanEntryPriorityMedium, Status: cmp.Or(statuses[item.Status], sdk.PlanEntryStatusPending),
		})
	}
	c.send(sdk.UpdatePlan(plan...))
}

func (c *conversation) showUsage() {
	usage := c.Usage()
	if usage.Tokens == nil || usage.Context == 0 {
		return
	}
	update := &sdk.SessionUsageUpdate{Used: int64(*usage.Tokens), Size: int64(usage.Context)}
	if usage.Total.Cost > 0 {
		update.Cost = &sdk.Cost{Amount: usage.Total.Cost, Currency: "USD"}
	}
	c.send(sdk.SessionUpdate{UsageUpdate: update})
}

// announce sends the commands and the title, if they have changed.
func (c *conversation) announce() {
	// The editor does these itself, or has no use for them.
	terminalOnly := []string{"exit", "quit", "mouse", "verbose", "resume", "new"}
	commands := []sdk.AvailableCommand{}
	for _, command := range c.Commands() {
		if !slices.Contains(terminalOnly, command.Name) {
			commands = append(commands, sdk.AvailableCommand{Name: command.Name, Description: command.Description})
		}
	}
	if !reflect.DeepEqual(commands, c.shown.commands) {
		c.shown.commands = commands
		c.send(sdk.SessionUpdate{AvailableCommandsUpdate: &sdk.SessionAvailableCommandsUpdate{AvailableCommands: commands}})
	}
	if sum := c.Agent.Log().Summary(); sum.Turns > 0 && sum.Name() != c.shown.title {
		c.shown.title = sum.Name()
		c.send(sdk.SessionUpdate{SessionInfoUpdate: &sdk.SessionSessionInfoUpdate{Title: sdk.PatchSet(sum.Name())}})
	}
}

// replay sends a recorded conversation. It comes before follow.
func (c *conversation) replay(entries session.Entries) {
	for _, e := range entries.Current() {
		switch e.Type {
		case session.User:
			c.shown.midText = false
			c.sendText("user_message_chunk", e.Shown())
			for _, image := range e.Images {
				c.send(sdk.UpdateUserMessage(sdk.ImageBlock(base64.StdEncoding.EncodeToString(image.Data), image.MediaType)))
			}
		case session.Assistant:
			if e.Reasoning != "" && c.ShowsReasoning(e.Variant) {
				c.sendText("agent_thought_chunk", e.Reasoning)
			}
			c.say(e.Text)
			for _, call := range e.Calls {
				c.startCall(core.ToolStarted{CallID: call.ID, Tool: call.Tool, Input: call.Input})
			}
		case session.Tool:
			c.endCall(e)
		case session.Custom:
			c.showPlan(e)
		case session.Notice, session.Error:
			c.tell(text.Clean(e.Text))
		}
	}
	for id := range c.shown.running {
		c.send(sdk.UpdateToolCall(sdk.ToolCallId(id), sdk.WithUpdateStatus(sdk.ToolCallStatusFailed)))
	}
	clear(c.shown.running)
	c.showUsage()
}

// literal keeps text that is laid out for a terminal from being read as Markdown.
func literal(s string) string {
	if !strings.ContainsAny(s, "\n*_[<#|\\") {
		return s
	}
	return fenced(s)
}

func fenced(s string) string {
	longest, run := 2, 0
	for _, r := range s {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "\n" + strings.TrimSuffix(s, "\n") + "\n" + fence
}
