package print

import (
	"strings"

	"glrs/core"
	"glrs/core/session"
	"glrs/core/text"
)

// showJSON writes an event as a line of stdout. Errors and what extensions
// print go to stderr as they do without JSON.
func (r *Run) showJSON(e core.Event) {
	switch e := e.(type) {
	case core.Printed:
		r.show(e)
	case core.Logged:
		r.write(jsonLine(e))
		if e.Type == session.Error {
			r.show(e)
		}
	default:
		rest := strings.TrimPrefix(jsonLine(e), "{")
		if rest != "}\n" {
			rest = "," + rest
		}
		r.write(`{"type":"` + e.Kind() + `"` + rest)
	}
}

// sessionLine opens the stream with what a script needs to resume the conversation.
func sessionLine(log *session.Log) string {
	return jsonLine(struct {
		session.Header
		File string `json:"file,omitempty"`
	}{log.Header, log.Path()})
}

func jsonLine(v any) string {
	line, _ := text.JSON(v) // events hold only plain data
	return string(line) + "\n"
}
