//go:build unix

package main

import (
	"testing"

	"glrs/core/model/scripted"
)

func TestScreenDrawsTheTools(t *testing.T) {
	edit := map[string]any{"path": "a.txt", "edits": []any{map[string]any{"old_string": "line 20\n", "new_string": "x\ny\n"}}}
	s := newStage(t,
		calls("read", map[string]any{"path": "a.txt", "offset": 19, "limit": 2}),
		calls("grep", map[string]any{"pattern": "line 2"}),
		calls("edit", map[string]any{"files": []any{edit}}),
		calls("bash", map[string]any{"command": `seq 9; until [ -e go ]; do sleep 0.01; done; printf '1%%\rfull'`}),
		scripted.Reply{Text: "All done."},
	)
	s.configure(`"approvals": "bypass"`)
	s.write("project/a.txt", numbered("line %d\r\n", 20))
	s.start("code", "go")
	s.Wait("read a.txt · lines 19-20 of 20", "grep line 2 · 2 found",
		"edit a.txt · +2 -1", "19   line 19", "20 - line 20", "20 + x", "21 + y", "│ 9")
	s.write("project/go", "")
	s.idle("All done.")
	s.Wait("│ 7", "│ full")
	s.lacks("│ 6")
}
