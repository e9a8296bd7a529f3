//go:build linux

package main

import (
	"context"

	"glrs/core/model/scripted"
)

// subagents runs 100 tasks from one reply, each of which answers at once.
func subagents(ctx context.Context, t *trial) (figures, error) {
	const tasks = 100
	var spawn scripted.Reply
	for range tasks {
		spawn.Calls = append(spawn.Calls, scripted.Call{Name: "task", Input: map[string]string{"prompt": "Report."}})
	}
	o, err := t.converse(ctx, nil, spawn, scripted.Reply{Text: "report-{{n}}-made", Repeat: tasks}, scripted.Reply{Text: lastWord})
	if err != nil {
		return nil, err
	}
	return o.figures, holdsAll(o.requests[len(o.requests)-1], "report-%d-made", 1, tasks)
}
