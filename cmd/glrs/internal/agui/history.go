package agui

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"glrs/core/session"
)

// A client sends its whole history with each run, while the log holds more than
// the client sees: attachments, signed reasoning, summaries. So the log stands as
// far as the two agree, and from there on it is rewound and takes the client's
// version. They are compared by digests, which the log keeps as marks.

// An exchange is a message of the user's and all that follows it up to the next.
// The first may lack that message, as when a page opens with a greeting.
type exchange struct {
	asked   *message
	replies []*message
}

func exchangesOf(history []*message) (exchanges []exchange) {
	for _, m := range history {
		switch m.Role {
		case "user":
			exchanges = append(exchanges, exchange{asked: m})
		case "assistant", "tool":
			if exchanges == nil {
				exchanges = []exchange{{}}
			}
			last := &exchanges[len(exchanges)-1]
			last.replies = append(last.replies, m)
		}
	}
	return exchanges
}

func (x exchange) askedDigest() string {
	if x.asked == nil {
		return digest()
	}
	return digest(append([]string{x.asked.Text}, x.asked.encoded...)...)
}

// toldDigest leaves out ids, and how the replies are split and ordered, in which clients differ.
func (x exchange) toldDigest() string {
	var said strings.Builder
	var facts []string
	for _, m := range x.replies {
		if m.Role == "tool" {
			facts = append(facts, digest(append([]string{m.ToolCallID, m.Text}, m.encoded...)...))
			continue
		}
		said.WriteString(m.Text)
		for _, call := range m.ToolCalls {
			facts = append(facts, digest(call.ID, call.Function.Name))
		}
	}
	slices.Sort(facts)
	return digest(append(facts, said.String())...)
}

// awaitsModel reports whether it is the model's turn to speak.
func (x exchange) awaitsModel() bool {
	if len(x.replies) == 0 {
		return true
	}
	last := x.replies[len(x.replies)-1]
	return last.Role == "tool" || len(last.ToolCalls) > 0
}

func digest(parts ...string) string {
	sum := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(sum, "%d:%s", len(part), part)
	}
	return fmt.Sprintf("%.12x", sum.Sum(nil))
}

const markType = "ag-ui"

// A mark with Asked opens an exchange in the log. One without says what the
// client has been told of it or, with no Told either, that the client left early.
type mark struct {
	Asked string `json:"asked,omitempty"`
	Told  string `json:"told,omitempty"`
}

func (m mark) entry() *session.Entry {
	data, _ := json.Marshal(m)
	return &session.Entry{Type: session.Custom, Custom: markType, Data: data}
}

// A recorded exchange is one that is in force in the log.
type recorded struct {
	mark
	// start is the index of its mark, and reply that of its first reply or else of what follows it.
	start, reply int
	// heard is set if its message reached the log.
	heard bool
}

func recordedIn(entries session.Entries) (all []recorded) {
	for _, i := range entries.InForce() {
		m, marks := mark{}, false
		if entries.IsCustom(i, markType) {
			e, _ := entries.At(i) // one that is lost counts as damaged
			marks = json.Unmarshal(e.Data, &m) == nil
		}
		if len(all) > 0 {
			switch last := &all[len(all)-1]; {
			case entries.Type(i) == session.Assistant || m.Asked != "":
				last.reply = min(last.reply, i)
			case entries.Type(i) == session.User:
				last.heard = true
			case marks:
				last.Told = m.Told
			}
		}
		if m.Asked != "" {
			all = append(all, recorded{mark: m, start: i, reply: entries.Len()})
		}
	}
	return all
}

// agreed counts the first exchanges that the log and the client have alike. Of one
// that the client left early, the log knows better: a tool may have run since.
func agreed(log []recorded, client []exchange) (n int) {
	for n < min(len(log), len(client)) && log[n].Asked == client[n].askedDigest() &&
		(log[n].Told == "" && log[n].heard || log[n].Told == client[n].toldDigest()) {
		n++
	}
	return n
}

// reconcile returns the entries that make the log hold the client's exchanges, and no more.
func reconcile(log *session.Log, client []exchange) (adding []*session.Entry, err error) {
	entries := log.Entries()
	known := recordedIn(entries)
	n, keep := agreed(known, client), entries.Len()
	// Where only the replies differ, the message stays, with its attachments and any fold before them.
	sameAsk := n < min(len(known), len(client)) && known[n].heard && known[n].Asked == client[n].askedDigest()
	if sameAsk {
		keep = known[n].reply
	} else if n < len(known) {
		keep = known[n].start
	}
	if keep < entries.Len() {
		rewound, err := log.Rewind(keep)
		if err != nil {
			return nil, err
		}
		adding = append(adding, rewound)
	}
	if n > 0 && !sameAsk && known[n-1].Told == "" {
		adding = append(adding, mark{Told: client[n-1].toldDigest()}.entry())
	}

	tools := map[string]string{}
	for i, x := range client[n:] {
		messages := x.replies
		if i > 0 || !sameAsk {
			if adding = append(adding, mark{Asked: x.askedDigest()}.entry()); x.asked != nil {
				messages = append([]*message{x.asked}, messages...)
			}
		}
		for _, m := range messages {
			e, err := m.entry()
			if err != nil {
				return nil, err
			}
			for _, call := range e.Calls {
				tools[call.ID] = call.Tool
			}
			e.Tool = tools[e.CallID]
			adding = append(adding, e)
		}
		adding = append(adding, mark{Told: x.toldDigest()}.entry())
	}
	return adding, nil
}
