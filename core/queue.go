package core

import (
	"slices"

	"glrs/core/model"
)

// An Input is a message on its way to the model.
type Input struct {
	// Text is the message as the user wrote it.
	Text string `json:"text"`
	// Attached follows Text to the model, and stays out of the transcript.
	Attached string        `json:"-"`
	Images   []model.Image `json:"-"`
	// Label, if set, stands for Text in the transcript.
	Label string `json:"label,omitempty"`
	// Steer lets the message join the running turn before its next step.
	Steer bool `json:"steer,omitempty"`
	// Onward has the model go on from the history as it stands, with no new message.
	Onward bool `json:"-"`
}

// queue holds the inputs that wait, oldest first.
type queue struct {
	waiting []Input
	held    bool
	// announced is set while subscribers were last told that something waits.
	announced bool
}

// take removes the oldest input that steers, or that does not. With all, it
// removes every such input and joins them.
func (q *queue) take(steer, all bool) (taken Input, ok bool) {
	q.waiting = slices.DeleteFunc(q.waiting, func(in Input) bool {
		switch {
		case in.Steer != steer, ok && !all:
			return false
		case ok:
			taken.Text = Paragraphs(taken.Text, in.Text)
			taken.Attached = Paragraphs(taken.Attached, in.Attached)
			taken.Images = slices.Concat(taken.Images, in.Images)
			taken.Label = ""
		default:
			taken, ok = in, true
		}
		return true
	})
	return taken, ok
}

// Paragraphs joins the texts that are not empty, with a blank line between them.
func Paragraphs(texts ...string) (joined string) {
	for _, text := range texts {
		if joined != "" && text != "" {
			joined += "\n\n"
		}
		joined += text
	}
	return joined
}
