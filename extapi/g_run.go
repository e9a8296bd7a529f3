package extapi

import (
	"errors"
	"path/filepath"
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
			if strings.TrimSpace(text.Str()) == "" {
				text.MustBe("more than white space")
			}
			c.host.Agent.Send(core.Input{Text: text.Str(), Label: options.Field("label").StrOr(""), Steer: options.Field("steer").Truthy()})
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
			if code.Int() < 0 || code.Int() > 255 {
				code.MustBe("from 0 to 255")
			}
			c.host.exitCode.Store(int32(code.Int()))
			return nil
		}),
	}
}

func trusted(c call) any {
	h, given := c.host, c.arg(0, "file")
	if given.Missing() || h.trust.Whole() {
		return h.trust.Whole()
	}
	file := filepath.Clean(c.root().Abs(given.Str()))
	digest := digestOf(file)
	if digest == "" {
		return false
	}
	if h.trust.Trusts(file, digest) {
		return true
	}
	h.wanted.add(file)
	return false
}

// reload is g.reload. Its caller is replaced too, and lingers to go on with its work.
func reload(c call) any {
	h := c.host
	// A handler or a tool may be what a reload would have to wait for.
	serving := c.serving.Load() > 0
	if !c.ready.Load() || serving && len(h.updating) > 0 && !h.held() {
		c.check(errors.New("the extensions are being loaded; call it from a command, a tool or a later event"))
	}
	promise, resolve, reject := c.rt.VM().NewPromise()
	if serving && h.held() {
		h.reloadDue.Store(true)
		go h.updateOrWarn(h.ctx)
		_ = resolve(undefined)
		return c.rt.VM().ToValue(promise)
	}

	finish := c.begin()
	c.lingers.Store(true)
	go func() {
		err := h.Reload(h.ctx)
		c.scope.Post(func() {
			if err == nil {
				_ = resolve(undefined)
			} else {
				_ = reject(c.rt.VM().NewGoError(err))
			}
		})
		c.scope.Post(finish)
	}()
	return c.rt.VM().ToValue(promise)
}
