package extapi

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"glrs/core"
	"glrs/core/prompts"
	"glrs/core/session"
)

// storeMembers reach the stored sessions, from a subcommand too.
func storeMembers() group {
	return group{"sessions": method(storedSessions), "deleteSession": method(deleteSession)}
}

func storedSessions(c call) any {
	var wanted struct {
		Matching []string `json:"matching"`
		Limit    *int     `json:"limit"`
	}
	c.arg(0, "options").DecodeIfGiven(&wanted)
	found := []any{}
	c.rt.Blocking(func() {
		all, err := c.host.Sessions().List()
		c.check(err)
		for _, l := range all {
			if (wanted.Limit == nil || len(found) < *wanted.Limit) && (wanted.Matching == nil || l.Holds(wanted.Matching)) {
				updated := time.Unix(0, l.Updated).UTC().Format("2006-01-02T15:04:05.000Z")
				found = append(found, fields{"id": l.ID, "root": l.Root, "title": l.Title, "turns": l.Turns, "updatedAt": updated})
			}
		}
	})
	return found
}

func deleteSession(c call) any {
	h, id := c.host, c.arg(0, "id").Str()
	return c.rt.Async(func(ctx context.Context) (any, error) {
		if id == h.Agent.Log().ID {
			return nil, errors.New("the conversation that is open cannot be deleted")
		}
		return nil, h.Sessions().Delete(id, func(root string) error {
			c.suite.tell(ctx, sessionDelete, fields{"id": id, "root": root})
			if root == h.Places.Root {
				return h.Prompts.Forget(id)
			}
			return prompts.Open(promptsIn(h.Places), root, false).Forget(id)
		})
	})
}

// readLog gives entries of this session's log, or of a stored one.
func readLog(c call) any {
	var types []session.Type
	wanted := struct {
		Session  string   `json:"session"`
		From     int      `json:"from"`
		To       int      `json:"to"`
		Matching []string `json:"matching"`
		All      bool     `json:"all"`
		Last     int      `json:"last"`
	}{To: math.MaxInt}
	c.arg(0, "types").DecodeIfGiven(&types)
	c.arg(1, "options").DecodeIfGiven(&wanted)
	log := c.suite.attended().agent.Log()
	if wanted.Session == "" && c.host.options.Mode == CLI {
		c.rt.Throw(needsSession(c.member))
	} else if wanted.Session != "" && wanted.Session != log.ID {
		var err error
		c.rt.Blocking(func() { log, err = c.host.Sessions().Read(wanted.Session) })
		if err != nil {
			c.rt.Throw(err)
		}
		c.host.warnOfDamage(wanted.Session, log)
	}
	entries, found := log.Entries(), []core.Logged{}
	inForce := entries.InForce()
	for i := max(wanted.From, 0); i < min(wanted.To, entries.Len()); i++ {
		if _, current := slices.BinarySearch(inForce, i); !current && !wanted.All || types != nil && !slices.Contains(types, entries.Type(i)) {
			continue
		}
		var e *session.Entry
		var err error
		c.rt.Blocking(func() { e, err = entries.At(i) })
		if c.check(err); e.Mentions(wanted.Matching) {
			found = append(found, core.Logged{Index: i, Entry: e})
		}
	}
	if wanted.Last > 0 {
		return found[max(len(found)-wanted.Last, 0):]
	}
	return found
}
