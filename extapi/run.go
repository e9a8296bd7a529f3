package extapi

import (
	"strings"

	"glrs/core"
)

// runMembers tell of this run of glrs, and steer it.
func runMembers() group {
	return group{
		"root":   property(func(e *extension) any { return e.host.Places.Root }),
		"places": property(func(e *extension) any { return e.host.Places }),
		"mode":   property(func(e *extension) any { return string(e.host.options.Mode) }),
		"send": inSession(func(c call) any {
			text, options := c.arg(0, "text"), c.arg(1, "options")
			if strings.TrimSpace(text.str()) == "" {
				text.mustBe("more than white space")
			}
			c.host.Agent.Send(core.Input{Text: text.str(), Label: options.field("label").strOr(""), Steer: options.field("steer").truthy()})
			return nil
		}),
		"readOnly": property(func(e *extension) any { return e.host.options.ReadOnly }),
		"shutdown": inSession(func(c call) any {
			c.host.leave()
			c.host.Agent.Interrupt()
			return nil
		}),
		"reload":        inSession(reload),
		"surviveReload": method(func(c call) any { c.survives.Store(true); return nil }),
		"trusted":       method(trusted),
		"abort":         inSession(func(c call) any { return c.host.Agent.Interrupt() }),
		"idle":          inSession(func(c call) any { return c.host.Agent.Idle() }),
		"pending":       inSession(func(c call) any { return c.host.Agent.Pending() }),
		"setExitCode": method(func(c call) any {
			code := c.arg(0, "code")
			if code.integer() < 0 || code.integer() > 255 {
				code.mustBe("from 0 to 255")
			}
			c.host.exitCode.Store(int32(code.integer()))
			return nil
		}),
	}
}
