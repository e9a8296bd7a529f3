package acp

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"glrs/core"
	"glrs/core/files"
	"glrs/core/session"
	"glrs/core/text"
	"glrs/extapi/ui"
)

// maxOutput is how many bytes of a running tool's output the editor is shown.
const maxOutput = 8 << 10

// A running call is one that the editor knows of, and whose result it lacks.
type running struct {
	title  string
	output string
	// unsent is set when output has grown.
	unsent bool
}

func kindOf(tool string) sdk.ToolKind {
	switch tool {
	case "read":
		return sdk.ToolKindRead
	case "write", "edit":
		return sdk.ToolKindEdit
	case "grep", "glob":
		return sdk.ToolKindSearch
	case "bash":
		return sdk.ToolKindExecute
	case "web_fetch":
		return sdk.ToolKindFetch
	}
	return sdk.ToolKindOther
}

func (c *conversation) startCall(e core.ToolStarted) {
	title := text.Clip(strings.Join(strings.Fields(e.Tool+" "+text.Reveal(ui.Detail(e.Input))), " "), 200)
	c.shown.running[e.CallID], c.shown.midText = &running{title: title}, false
	c.send(sdk.StartToolCall(sdk.ToolCallId(e.CallID), title,
		sdk.WithStartName(e.Tool), sdk.WithStartKind(kindOf(e.Tool)), sdk.WithStartStatus(sdk.ToolCallStatusInProgress),
		sdk.WithStartRawInput(e.Input), sdk.WithStartLocations(c.locations(e))))
}

// locations are the files that a call reads or changes.
func (c *conversation) locations(e core.ToolStarted) (found []sdk.ToolCallLocation) {
	var in struct {
		Path   string
		Offset *int64
		Files  []struct{ Path string }
	}
	if kind := kindOf(e.Tool); kind != sdk.ToolKindRead && kind != sdk.ToolKindEdit {
		return nil
	}
	_ = json.Unmarshal(e.Input, &in) // the tool refuses input of another shape
	if in.Path != "" {
		found = append(found, sdk.ToolCallLocation{Path: c.absolute(in.Path)})
		if in.Offset != nil && *in.Offset > 0 {
			found[0].Line = in.Offset
		}
	}
	for _, file := range in.Files {
		found = append(found, sdk.ToolCallLocation{Path: c.absolute(file.Path)})
	}
	return found
}

func (c *conversation) absolute(path string) string { return files.Root(c.Places.Root).Abs(path) }

func (c *conversation) keepOutput(e core.ToolOutput) {
	if call := c.shown.running[e.CallID]; call != nil {
		output := call.output + e.Text
		call.output, call.unsent = output[max(0, len(output)-maxOutput):], true
	}
}

// showOutput sends the output that has gathered. Each update replaces the last.
func (c *conversation) showOutput() {
	for id, call := range c.shown.running {
		if call.unsent {
			call.unsent = false
			c.send(sdk.UpdateToolCall(sdk.ToolCallId(id), sdk.WithUpdateContent(verbatim(call.output))))
		}
	}
}

func verbatim(output string) []sdk.ToolCallContent {
	return []sdk.ToolCallContent{sdk.ToolContent(sdk.TextBlock(fenced(text.Clean(output))))}
}

func (c *conversation) endCall(e *session.Entry) {
	if c.shown.running[e.CallID] == nil {
		return
	}
	delete(c.shown.running, e.CallID)
	status, content := sdk.ToolCallStatusCompleted, c.diffs(e)
	if e.Failed || e.Fruitless {
		status = sdk.ToolCallStatusFailed
	}
	if content == nil {
		content = verbatim(e.Text)
	}
	for _, image := range e.Images {
		content = append(content, sdk.ToolContent(sdk.ImageBlock(base64.StdEncoding.EncodeToString(image.Data), image.MediaType)))
	}
	c.send(sdk.UpdateToolCall(sdk.ToolCallId(e.CallID), sdk.WithUpdateStatus(status), sdk.WithUpdateContent(content)))
}

// diffs returns a diff for each hunk, of any tool whose data is what g.files returns for changes.
func (c *conversation) diffs(e *session.Entry) (content []sdk.ToolCallContent) {
	var changes []struct {
		Path    string
		Created bool
		Diff    files.Difference
	}
	if json.Unmarshal(e.Data, &changes) != nil {
		return nil
	}
	for _, change := range changes {
		for _, hunk := range hunksOf(change.Diff.Hunks) {
			if change.Created {
				content = append(content, sdk.ToolDiffContent(c.absolute(change.Path), string(hunk.after)))
			} else {
				content = append(content, sdk.ToolDiffContent(c.absolute(change.Path), string(hunk.after), string(hunk.before)))
			}
		}
		if change.Diff.Cut {
			content = append(content, verbatim(fmt.Sprintf("The rest of the change to %s is too long to show.", change.Path))...)
		}
	}
	return content
}

type hunk struct{ before, after []byte }

// hunksOf returns the two sides of each hunk of a unified diff.
func hunksOf(unified string) (hunks []hunk) {
	lines := strings.SplitAfter(unified, "\n")
	for i, line := range lines {
		if strings.HasPrefix(line, "@@") {
			hunks = append(hunks, hunk{})
		}
		if line == "" || len(hunks) == 0 {
			continue
		}
		if i+1 < len(lines) && strings.HasPrefix(lines[i+1], `\ No newline`) {
			line = strings.TrimSuffix(line, "\n")
		}
		last := &hunks[len(hunks)-1]
		if line[0] == ' ' || line[0] == '-' {
			last.before = append(last.before, line[1:]...)
		}
		if line[0] == ' ' || line[0] == '+' {
			last.after = append(last.after, line[1:]...)
		}
	}
	return hunks
}
