package extapi

import (
	"fmt"
	"slices"

	"glrs/core/text"
)

func eventMembers() group {
	return group{"on": method(func(c call) any {
		name, handler := c.arg(0, "event").Str(), c.function(c.arg(1, "handler"))
		switch ev := event(slices.Index(eventNames[:], name)); {
		case ev == -1:
			c.check(fmt.Errorf("there is no event %q%s", name, text.Suggest(name, eventNames[:])))
		case duties[ev] != noDuty:
			c.addGuard(&c.suite.handlers[ev], handler)
		default:
			c.suite.handlers[ev].add(c.extension, handler)
		}
		return nil
	})}
}

// A listener waits on the bus that extensions share.
type listener struct {
	name string
	callback
}

func busMembers() group {
	return group{"events": group{
		"on": method(func(c call) any {
			c.suite.listeners.add(c.extension, listener{c.arg(0, "name").Str(), c.function(c.arg(1, "handler"))})
			return nil
		}),
		"emit": method(func(c call) any {
			name := c.arg(0, "name").Str()
			for _, one := range c.suite.listeners.all() {
				if one.value.name != name {
					continue
				}
				if _, err := one.value.now(c.js.Argument(1)); err != nil {
					one.ext.report(name+" listener failed", err)
				}
			}
			return nil
		}),
	}}
}
