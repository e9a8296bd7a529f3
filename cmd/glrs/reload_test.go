//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"glrs/core/model/scripted"
)

const userExtensions = "home/.config/agents/extensions/"

// showing is an extension that puts a word in the footer.
func showing(word string) string {
	return fmt.Sprintf(`export default (g) => g.footer(() => [[{ text: "<" + %q + ">" }]]);`, word)
}

// move applies os.Rename or os.Symlink to two paths of the stage.
func (s *stage) move(by func(from, to string) error, from, to string) {
	s.t.Helper()
	if err := by(filepath.Join(s.dir, from), filepath.Join(s.dir, to)); err != nil {
		s.t.Fatal(err)
	}
}

func TestSavingReloadsAnExtension(t *testing.T) {
	s := newStage(t).start().loaded()
	s.write(userExtensions+"x.ts", showing("in a new folder"))
	s.Wait("<in a new folder>", "[extension x] loaded")

	for _, word := range []string{"renamed once", "renamed twice"} {
		s.write(userExtensions+".x.ts.swp", showing(word))
		s.move(os.Rename, userExtensions+".x.ts.swp", userExtensions+"x.ts")
		s.Wait("<" + word + ">")
	}
	s.lacks("<renamed once>")

	s.write(userExtensions+"x.ts", `export { default } from "./lib/deep/y";`)
	s.Wait("last good version stays", "<renamed twice>")
	s.write(userExtensions+"lib/deep/y.ts", showing("imported"))
	s.Wait("<imported>")
	s.write(userExtensions+"lib/deep/y.ts", showing("import saved"))
	s.Wait("<import saved>")

	s.move(os.Rename, userExtensions+"x.ts", "home/x.ts")
	s.Gone("<import saved>")

	s.write("elsewhere/real.ts", showing("linked"))
	s.move(os.Symlink, "elsewhere/real.ts", userExtensions+"link.ts")
	s.Wait("<linked>")
	s.move(os.Rename, "elsewhere/real.ts", "elsewhere/real.ts~")
	s.Gone("<linked>")
	s.write("elsewhere/real.ts", showing("target saved"))
	s.Wait("<target saved>")
}

func TestASavedProjectExtensionNeedsTrustAgain(t *testing.T) {
	const file, question = "project/.glrs/extensions/x.ts", "Trust this extension"
	s := newStage(t).start().loaded()
	save := func(word, key string) {
		s.write(file, showing(word))
		s.Wait(question)
		s.lacks("<" + word + ">")
		s.Gone("stop typing")
		s.Press(key)
		s.Gone(question)
	}
	save("one", "y")
	s.Wait("<one>")
	save("two", "n")
	s.Wait("not trusted", "<one>")
	save("three", "a")
	s.Wait("<three>")
	s.write(file, showing("four"))
	s.Wait("<four>")
}

func TestASaveWaitsForTheRunningCall(t *testing.T) {
	s := newStage(t, calls("wait", map[string]any{"chunks": []string{"begun\n"}}), scripted.Reply{Text: "finished"})
	s.extend("chores").start("code", "go").Wait("│ begun")
	s.write("home/.config/glrs/extensions/chores.ts", showing("replaced"))
	s.Submit("/chore10")
	s.Wait("ran 10")
	s.Submit("/release")
	s.Wait("finished", "<replaced>")
	s.sent(2, "begun")
}
