//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"glrs/core/model/scripted"
)

func TestAnswersSavedAtOnceAreAllKept(t *testing.T) {
	const instances = 4
	write := callOf("write", doc{"path": "file{{n}}", "content": ""})
	write.Repeat = instances
	s := newStage(t, scripted.Reply{Match: `"role":"tool"`, Repeat: instances, Text: "done"}, write)
	s.configure(`"approvals": "manual"`)
	var editors []*editor
	var questions []any
	for range instances {
		e, message := s.editor(doc{}).open(), doc{}
		for e.begin("go"); message["method"] != "session/request_permission"; {
			s.must(e.out.Decode(&message))
		}
		editors, questions = append(editors, e), append(questions, message["id"])
	}
	var all sync.WaitGroup
	for i, e := range editors {
		all.Go(func() {
			e.send(doc{"id": questions[i], "result": picks("allow-always")})
			e.response()
		})
	}
	all.Wait()
	saved, err := os.ReadFile(filepath.Join(s.dir, "home/.local/share/glrs/approvals", editors[0].project(), "grants.json"))
	s.must(err)
	for n := 1; n <= instances; n++ {
		s.inOrder(string(saved), fmt.Sprintf("file%d'", n))
	}
}
