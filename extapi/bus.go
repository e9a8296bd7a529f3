package extapi

// A listener waits on the bus that extensions share.
type listener struct {
	name string
	callback
}

func busMembers() group {
	return group{"events": group{
		"on": method(func(c call) any {
			c.suite.listeners.add(c.extension, listener{c.arg(0, "name").str(), c.arg(1, "handler").function()})
			return nil
		}),
		"emit": method(func(c call) any {
			name := c.arg(0, "name").str()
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
