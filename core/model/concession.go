package model

import (
	"net/http"
	"slices"
	"strings"
)

// A Concession is a change to a request that a provider had refused.
//
// What made the provider refuse is still in the conversation at the next step,
// so the reply records its concessions and later requests to that model repeat
// them. That holds across a resume, and keeps the prefix the same.
type Concession string

const (
	// These two reach back from the reply that records them. Later messages go whole.
	noImages     Concession = "no-images"
	noSignatures Concession = "no-signatures"
	// noNewImages reaches back only to the model's reply before, so images that it took stay.
	noNewImages Concession = "no-new-images"

	// alternate lets the user speak only after a reply.
	alternate    Concession = "alternate"
	noSummary    Concession = "no-summary"
	noEncryption Concession = "no-encryption"
	// noEffort is followed by the variant that was refused.
	noEffort Concession = "no-effort:"
)

const (
	alternationWords = `must alternate|should alternate|alternate (between )?user|unexpected role .user. after`
	signatureWords   = `signature|reasoning_content.{0,20}unsupported|encrypted.content|thinking.{0,40}cannot be modified|item.{0,80}(not found|required)`
	effortWords      = `reasoning|thinking|\bthink\b|effort`
	imageWords       = `image|vision|multi-?modal`
	crowdedWords     = `too many images|many-image|(at most|up to|more than) \d+ image|number of images`
	shortReply       = "I have the results."
)

func (r Request) concedes(c Concession) bool { return slices.Contains(r.conceded, c) }

func (r Request) thinkingOff() bool { return r.Variant == "none" || r.Variant == "off" }

// concessions lists those that may get the refused request through, the likeliest first.
func concessions(refused Request, failure *Error) (list []Concession) {
	switch {
	case failure.Status == http.StatusInternalServerError: // From llama.cpp, for what its template or model cannot take.
	case failure.Status == http.StatusRequestEntityTooLarge:
	case failure.Class != Fatal:
		return nil
	}
	says := func(pattern string) bool { return find(pattern, failure.words) != nil }
	offer := func(c Concession, helps bool) {
		// One that an earlier reply records has not reached the messages since.
		if helps && (c == noImages || c == noSignatures || !refused.concedes(c)) {
			list = append(list, c)
		}
	}
	signed := slices.ContainsFunc(refused.Messages, func(m *Message) bool { return m.signed() && m.Model == refused.Model })
	pictured := slices.ContainsFunc(refused.Messages, func(m *Message) bool { return len(m.Images) > 0 })
	offer(alternate, says(alternationWords))
	offer(noSummary, says(`reasoning.summar`))
	offer(noEncryption, says(`encrypted content is not supported`))
	offer(noSignatures, signed && says(signatureWords))
	// Where the images are too many, dropping only the new ones would leave no room for any later one.
	fresh, crowded := hasNewImages(refused), failure.Status == http.StatusRequestEntityTooLarge || says(crowdedWords)
	offer(noNewImages, fresh && !crowded && says(imageWords))
	offer(noImages, pictured && says(imageWords))
	offer(noEffort+Concession(refused.Variant), refused.Variant != "" && failure.Status != http.StatusNotFound &&
		failure.Class == Fatal && says(effortWords))
	// Servers that take only text seldom say so.
	offer(noImages, fresh && crowded)
	offer(noNewImages, fresh && slices.Contains([]int{http.StatusBadRequest,
		http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity}, failure.Status))
	return list
}

// hasNewImages reports whether req has images that its model has yet to accept.
func hasNewImages(req Request) bool {
	for _, m := range slices.Backward(req.Messages) {
		if len(m.Images) > 0 || m.Model == req.Model {
			return len(m.Images) > 0
		}
	}
	return false
}

// warning is what the user should know of a concession, if anything.
func (c Concession) warning(label string, failure *Error) string {
	if variant, ok := strings.CutPrefix(string(c), string(noEffort)); ok {
		return label + " runs without the effort " + variant + ", since " + failure.Message
	}
	if which := map[Concession]string{noImages: "so far", noNewImages: "just sent"}[c]; which != "" {
		return label + " gets a note in place of the images " + which + ", since " + failure.Message
	}
	return ""
}

// fitted returns req as the model takes it: with the concessions that are known
// to be needed, those that its earlier replies record, and fresh ones.
func (t target) fitted(req Request, fresh []Concession) Request {
	req.conceded = slices.Clone(fresh)
	if t.alternates {
		req.conceded = append(req.conceded, alternate)
	}
	if t.metadata.Images != nil && !*t.metadata.Images {
		req.conceded = append(req.conceded, noImages)
	}
	req.Messages = slices.Clone(req.Messages)
	refusedHere := req.concedes(noNewImages)
	for i, m := range slices.Backward(req.Messages) {
		if m.Model == req.Model {
			refusedHere = slices.Contains(m.Conceded, noNewImages)
		}
		if len(m.Images) > 0 && (refusedHere || req.concedes(noImages)) {
			req.Messages[i] = m.withoutImages()
		}
		if m.Model == req.Model && m.signed() && req.concedes(noSignatures) {
			req.Messages[i] = &Message{Role: m.Role, Text: m.Text, Calls: m.Calls} // As if another model wrote it.
		}
		for _, c := range m.Conceded {
			if m.Model == req.Model && c != noNewImages && !req.concedes(c) {
				req.conceded = append(req.conceded, c)
			}
		}
	}
	if req.concedes(noEffort + Concession(req.Variant)) {
		req.Variant = ""
	}
	if req.concedes(alternate) {
		req.Messages = alternating(req.Messages)
	}
	return req
}

func (m *Message) signed() bool {
	return m.Native != nil || slices.ContainsFunc(m.Calls, func(c Call) bool { return c.Native != nil })
}

// silent reports whether m is a reply that says nothing, which providers refuse.
func (m *Message) silent() bool { return m.Role == Assistant && m.Text == "" && len(m.Calls) == 0 }

func (m *Message) withoutImages() *Message {
	note := strings.Repeat("\n[An image was left out: this model cannot take it.]", len(m.Images))
	return &Message{Role: m.Role, Text: strings.TrimPrefix(m.Text+note, "\n"),
		Calls: m.Calls, CallID: m.CallID, Tool: m.Tool, Failed: m.Failed}
}

// alternating joins the user's messages that a failed turn or a summary leaves
// side by side. After a result, where there is nothing to join, it adds a reply.
func alternating(history []*Message) []*Message {
	out := make([]*Message, 0, len(history)+1)
	for _, m := range history {
		last := len(out) - 1
		switch {
		case m.silent():
		case m.Role != User || last < 0 || out[last].Role == Assistant:
			out = append(out, m)
		case out[last].Role == User:
			out[last] = &Message{Role: User, Text: out[last].Text + "\n\n" + m.Text, Images: slices.Concat(out[last].Images, m.Images)}
		default:
			out = append(out, &Message{Role: Assistant, Text: shortReply}, m)
		}
	}
	return out
}
