package extapi

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"glrs/core/config"
	"glrs/extapi/discover"
)

// choiceMembers record in the config what the user has chosen.
func choiceMembers() group {
	return group{
		"available":     method(available),
		"setExtension":  method(setExtension),
		"rememberModel": inSession(rememberModel),
		"userConfig":    group{"read": method(readUserConfig), "change": method(changeUserConfig)},
	}
}

// What can come of a write.
const (
	written    = "written"
	notAllowed = "not-allowed"
	already    = "already"
	notWritten = "failed"
)

// available goes by the files as they are now, which a reload would put in force.
func available(c call) any {
	decided := c.host.Config().Extensions
	if fresh, err := c.host.readSetup(); err == nil {
		decided = fresh.config.Extensions
	}
	var list []fields
	for _, src := range discover.FirstParty() {
		state := "undecided"
		if slices.ContainsFunc(decided.Disable, src.IsMeant) {
			state = "off"
		} else if slices.ContainsFunc(decided.Load, func(load config.Load) bool { return src.IsMeant(load.Entry) }) {
			state = "on"
		}
		list = append(list, fields{"name": src.Name, "summary": src.Summary(), "state": state})
	}
	return list
}

func setExtension(c call) any {
	h, name, on := c.host, discover.Canonical(c.arg(0, "name").Str()), false
	c.arg(1, "on").Decode(&on)
	return c.rt.Async(func(context.Context) (any, error) {
		if !slices.ContainsFunc(discover.FirstParty(), func(src discover.Source) bool { return src.IsMeant(name) }) {
			return "unknown", nil
		}
		from, to := "load", "disable"
		if on {
			from, to = to, from
		}
		outcome := h.remember("extensions", func(draft *config.Draft) {
			draft.MoveExtension(name, from, to, func(listed string) bool { return discover.Canonical(listed) == name })
		})
		if fresh, err := h.readSetup(); err == nil && on && (outcome == written || outcome == already) &&
			slices.ContainsFunc(fresh.config.Extensions.Disable, discover.Source{Name: name}.IsMeant) {
			h.warn(fmt.Errorf("%s stays off: another entry of extensions.disable names it", name))
		}
		return outcome, nil
	})
}

func rememberModel(c call) any {
	active, unset := c.suite.model()
	return c.rt.Async(func(context.Context) (any, error) {
		if unset != nil {
			return notAllowed, nil
		}
		return c.host.remember("model", func(draft *config.Draft) {
			draft.Set("model", active.Label)
			draft.Set("variant", active.Variant)
		}), nil
	})
}

// remember changes the project's config, if agentConfigAllowlist names the
// section. The file is as trusted afterwards as it was before.
func (h *Host) remember(section string, change func(*config.Draft)) (outcome string) {
	if h.options.Mode == CLI || !slices.Contains(h.Config().AgentConfigAllowlist, section) {
		return notAllowed
	}
	outcome = already
	file := filepath.Join(h.Places.Root, ".glrs", "config.json")
	err := config.Edit(file, 0o644, h.configLock(), change, func(before, after string) error {
		outcome = written
		if err := h.trust.Carry(file, before, after); err != nil || h.trust.Trusts(file, after) {
			return err
		}
		h.warn(fmt.Errorf("%s is not trusted, so the change has no effect until you run `glrs trust`", h.relative(file)))
		return nil
	})
	if err != nil {
		h.warn(fmt.Errorf("the choice of %s is not kept: %w", section, err))
		return notWritten
	}
	return outcome
}

func (h *Host) configLock() string     { return filepath.Join(h.Places.Data, "config.lock") }
func (h *Host) userConfigFile() string { return filepath.Join(h.Places.Config, "config.json") }

func readUserConfig(c call) any {
	for _, layer := range c.host.setup.Load().layers {
		if layer.Scope == config.User {
			values, _ := layer.Values(nil)
			return values
		}
	}
	return fields{}
}

// changeUserConfig sets keys in the user's own file, and puts the config in force.
func changeUserConfig(c call) any {
	h, changes := c.host, c.arg(0, "changes").Object().JSON()
	return c.rt.Async(func(context.Context) (any, error) {
		change := func(draft *config.Draft) { draft.Patch(changes) }
		// Unlike a project's shared file, it may come to hold keys.
		return h.userConfigFile(), config.Edit(h.userConfigFile(), 0o600, h.configLock(), change, func(_, _ string) error { return h.configure() })
	})
}
