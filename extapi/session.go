package extapi

import (
	"encoding/json"
	"strings"

	"glrs/core/session"
	"glrs/core/text"
)

func sessionMembers() group {
	return group{
		"session": inSession(func(c call) any { return sessionInfo(c.host.Agent.Log()) }),
		"appendEntry": inSession(func(c call) any {
			c.host.Agent.Record(&session.Entry{
				Type: session.Custom, Custom: c.arg(0, "type").str(), Data: c.arg(1, "data").json(),
			})
			return nil
		}),
		"entries": inSession(func(c call) any {
			custom, found := c.arg(0, "type").str(), []json.RawMessage{}
			for _, e := range c.host.Agent.Log().Entries() {
				if e.Type == session.Custom && e.Custom == custom {
					found = append(found, e.Data)
				}
			}
			return found
		}),
	}
}

func sessionInfo(log *session.Log) fields {
	return fields{
		"id": log.ID, "file": log.Path(), "title": titleOf(log),
		"events": len(log.Entries()), "createdAt": log.At,
	}
}

// titleOf returns the name that a session was given, or else its first message.
func titleOf(log *session.Log) string {
	if title := log.Summary().Title; title != "" {
		return title
	}
	for _, e := range log.Entries() {
		if e.Type == session.User {
			return text.Clip(strings.Join(strings.Fields(text.Clean(e.Shown())), " "), 72)
		}
	}
	return "New session"
}
