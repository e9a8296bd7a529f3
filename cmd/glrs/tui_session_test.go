//go:build unix

package main

import (
	"testing"

	"glrs/core/model/scripted"
)

func TestSessionMembersOnScreen(t *testing.T) {
	s := newStage(t, scripted.Reply{Text: "answer {{n}}", Repeat: 3}).extend("sessions").start()
	s.Submit("one")
	s.idle("answer 1")
	s.Press("ctrl+g")
	s.Wait(`[{"key":"g","ctrl":true,"description":"Lists keys"}]`)
	s.Submit("/mark")
	s.Wait("marked")
	s.Submit("two")
	s.idle("answer 2")

	// A compaction shows, and Esc ends it.
	s.Submit("/fold")
	s.Wait("Compacting")
	s.Press("esc")
	s.idle("it was interrupted")

	s.Submit("/back")
	s.Gone("answer 2")
	s.Submit("three")
	s.sent(3, `"answer 1"},{"role":"user","content":"three"}`)
}
