package tui

import (
	"cmp"
	"context"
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
	return m.runEditor(m.composer.Text(), func(edited string, err error) {
		if err != nil {
			m.warn(fmt.Sprintf("The draft is unchanged: %v.", err))
		} else {
			m.composer.Set(edited)
		}
	})
}

// Edit hands the terminal and a text to the user's editor, and returns what they saved.
func (s *Screen) Edit(ctx context.Context, text string) (string, error) {
	var saved string
	done := make(chan error, 1)
	s.change(func(m *model) tea.Cmd {
		return m.runEditor(text, func(edited string, err error) { saved = edited; done <- err })
	})
	select {
	case err := <-done:
		return saved, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// runEditor calls done as part of an update.
func (m *model) runEditor(text string, done func(edited string, err error)) tea.Cmd {
	editor := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")), "vi")
	failed := func(err error) change {
		return func(*model) tea.Cmd {
			done("", fmt.Errorf("%s: %w. Set $EDITOR to choose another editor", editor, err))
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
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return failed(errors.Join(err, os.Remove(file.Name())))(m)
	}
	cmd := exec.CommandContext(m.ctx, words[0], append(words[1:], file.Name())...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	m.lent = true
	return tea.ExecProcess(cmd, func(err error) tea.Msg {
		defer os.Remove(file.Name())
		edited, readErr := os.ReadFile(file.Name())
		return change(func(m *model) tea.Cmd {
			m.lent = false
			if err := cmp.Or(err, readErr); err != nil {
				return failed(err)(m)
			}
			done(strings.TrimRight(strings.TrimPrefix(string(edited), "\ufeff"), "\r\n"), nil)
			return nil
		})
	})
}
