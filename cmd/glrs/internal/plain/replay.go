package plain

import (
	"strings"

	"glrs/core/session"
	"glrs/core/text"
)

// said returns the turns of a session that is carried on, and the notices among them.
func said(log *session.Log) string {
	var b strings.Builder
	for _, e := range log.Entries().Current() {
		switch {
		case e.Type == session.User:
			b.WriteString(sign + e.Shown() + "\n")
		case e.Type == session.Assistant && e.Text != "":
			b.WriteString(strings.TrimSpace(e.Text) + "\n\n")
		case e.Type == session.Notice || e.Type == session.Error:
			b.WriteString(e.Text + "\n")
		}
	}
	return text.Clean(b.String())
}
