//go:build unix

package main

import (
	"regexp"
	"strings"
	"testing"

	"glrs/core/model/scripted"
)

func TestScreenShowsAFoldWhereItHappenedAlsoAfterAResume(t *testing.T) {
	s := newStage(t,
		scripted.Reply{Calls: []scripted.Call{{Name: "bash", Input: map[string]any{"command": "echo ran"}}}},
		scripted.Reply{Status: 400, Body: "prompt is too long"},
		scripted.Reply{Text: "summary"},
		scripted.Reply{Text: "recovered"},
	).start()
	turn := []string{"❯ the task", "echo ran", "The context overflowed: 1 earlier message", "recovered"}
	s.Submit("the task")
	s.Wait(turn...)
	s.Submit("exit")
	s.Exit()

	s.start("--resume").Wait("Resume which conversation?", "the task")
	s.Submit("")
	s.Wait(append(turn, "Resumed ", "1 turn · begun")...)
}

func TestScreenResumeBringsBackTheGrantsOfThatConversationAlone(t *testing.T) {
	s := guardedStage(t, `"manual"`).start()
	s.attempt("granted", "bash", command("make a"))
	s.Wait("1 │ make a", "Deny once")
	s.Type("s")
	s.told("granted", "ran unconfined: make a")
	s.Submit("/exit")
	s.Exit()

	s.start().attempt("elsewhere", "bash", command("make a"))
	s.Wait("1 │ make a", "Deny once")
	s.Type("c")
	s.idle("elsewhere")
	s.Submit("/resume")
	s.Wait("Resume which conversation?")
	s.Submit("")
	s.Wait("granted", "Resumed ")
	s.attempt("back", "bash", command("make a"))
	s.told("back", "ran confined: make a")
}

func TestScreenNewKeepsTheConversationBefore(t *testing.T) {
	s := newStage(t, scripted.Reply{Text: "first answer"}, scripted.Reply{Text: "second answer"}).start("the first task")
	s.idle("first answer")
	s.Submit("/new the second task")
	s.idle("second answer")
	s.lacks("first answer")
	if body := string(s.model.Requests()[1].Body()); strings.Contains(body, "the first task") {
		t.Errorf("the new conversation holds the old: %s", body)
	}
	s.Submit("/resume")
	s.Wait("Resume which conversation?")
	s.Submit("")
	s.Wait("first answer", "Resumed ")
}

func TestScreenShiftTabSwitchesPlanMode(t *testing.T) {
	s := newStage(t).start("--plan")
	s.Wait("· plan mode") // An extension's keys reach the screen with its status.
	s.Press("shift+tab")
	s.Wait("Plan mode is off")
	s.Gone("· plan mode")
	s.Press("shift+tab")
	s.Wait("Plan mode is on", "· plan mode")
}

func TestScreenPickerPutsTheTitleFirstAndTheIDLast(t *testing.T) {
	s := newStage(t, scripted.Reply{Text: "done"}).start("code", "the task")
	s.idle("done")
	s.Submit("exit")
	s.Exit()
	_, rest, _ := strings.Cut(s.Wait("glrs --resume "), "--resume ")
	row := regexp.MustCompile(`the task +\d{4}-\d\d-\d\d \d\d:\d\d +1 turn +` + strings.Fields(rest)[0])
	s.start("-r").Until("a row such as "+row.String(), row.MatchString)
	s.Submit("")
	s.Wait("done", "Resumed ")
}
