// Package terminal is what the full screen and the plain surface both need of the terminal:
// [CopyLocally] for the clipboard, and [HotKeyPause] to tell an answer from typing.
package terminal

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
)

// CopyLocally gives text to the desktop's clipboard program, or to tmux. Many
// terminals ignore the escape sequence for it, and so does tmux by default.
func CopyLocally(text string) {
	for _, program := range []struct {
		applies bool
		words   string
	}{
		{os.Getenv("TMUX") != "", "tmux load-buffer -w -"},
		{runtime.GOOS == "darwin", "pbcopy"},
		{os.Getenv("WAYLAND_DISPLAY") != "", "wl-copy"},
		{os.Getenv("DISPLAY") != "", "xclip -selection clipboard"},
	} {
		if words := strings.Fields(program.words); program.applies {
			cmd := exec.Command(words[0], words[1:]...)
			cmd.Stdin = strings.NewReader(text)
			_ = cmd.Run() // the escape sequence has been sent as well
		}
	}
}
