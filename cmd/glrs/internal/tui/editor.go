package tui

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"

	tea "charm.land/bubbletea/v2"
	"mvdan.cc/sh/v3/shell"
)

// edit hands the terminal and the draft to the user's editor.
func (m *model) edit() tea.Cmd {
	editor := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")), "vi")
	failed := func(err error) change {
		return func(m *model) tea.Cmd {
			m.warn(fmt.Sprintf("The draft is unchanged: %s: %v. Set $EDITOR to choose another editor.", editor, err))
			return nil
		}
	}
	words, err := shell.Fields(editor, nil)
	if err != nil || len(words) == 0 {
		return failed(cmp.Or(err, exec.ErrNotFound))(m)
	}
	file, err := os.CreateTemp("", "glrs-message-*.md")
	if err != nil {
		return failed(err)(m)
	}
	_, err = file.WriteString(m.composer.Text())
	if err = errors.Join(err, file.Close()); err != nil {
		return failed(errors.Join(err, os.Remove(file.Name())))(m)
	}
	cmd := exec.CommandContext(m.ctx, words[0], append(words[1:], file.Name())...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	return tea.ExecProcess(cmd, func(err error) tea.Msg {
		defer os.Remove(file.Name())
		edited, readErr := os.ReadFile(file.Name())
		if err = cmp.Or(err, readErr); err != nil {
			return failed(err)
		}
		return change(func(m *model) tea.Cmd {
			m.composer.Set(strings.TrimRight(strings.TrimPrefix(string(edited), "\ufeff"), "\r\n"))
			return nil
		})
	})
}
