//go:build unix

package main

import (
	"testing"

	"glrs/core/model/scripted"
)

func TestSubagentAsksTheUserAndStopsAtEsc(t *testing.T) {
	s := newStage(t,
		calls("task", map[string]any{"prompt": "dig", "description": "Dig a hole"}),
		calls("bash", command("echo child'-'ran")),
		scripted.Reply{Stall: true, Text: "thinking"},
	)
	s.configure(`"approvals": "manual"`)
	s.start().Submit("go")
	s.Wait("task Dig a hole", "1 │ echo child'-'ran", "Deny once")
	s.Type("s")
	s.sent(3, "child-ran")
	s.Wait("│ bash echo child'-'ran")
	s.Press("esc")
	s.idle("Interrupted.")
	s.Submit("/debug subagents")
	s.Wait("general: dig", "[interrupted, mock/m, 1 step")
}

func TestPlanIsEditedAndAccepted(t *testing.T) {
	propose := func(plan string) scripted.Reply { return calls("propose_plan", map[string]any{"plan": plan}) }
	items := []map[string]string{{"text": "Paint it", "status": "active"}}
	s := newStage(t, propose("1. Paint it red."), propose("1. Paint it blue."),
		calls("todo", map[string]any{"items": items}), scripted.Reply{Text: "Under way."})
	s.write("editor", "#!/bin/sh\necho ' 2. Let it dry.' >> \"$1\"\n")
	s.env = []string{"EDITOR=" + s.dir + "/editor"}
	s.start().Submit("/plan paint it")
	s.Wait("Accept this plan?", "Paint it red.", "plan mode")
	s.Type("n")
	s.Wait("What should change?")
	s.Submit("not red")
	s.sent(2, "Revise it: not red")
	s.Wait("Accept this plan?", "Paint it blue.")
	s.Type("e")
	s.Wait("Accept this plan?", "2. Let it dry.")
	s.Type("y")
	s.sent(3, `It now reads:\n1. Paint it blue. 2. Let it dry.`)
	s.sent(3, `"name":"write"`)
	s.idle("Under way.")
	s.Wait("◐ Paint it")
	s.lacks("plan mode")
}
