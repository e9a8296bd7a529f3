package extapi

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	builtin "glrs/builtin-extensions"
	"glrs/core/config"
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
	for _, src := range firstParty() {
		state := "undecided"
		if slices.ContainsFunc(decided.Disable, src.isMeant) {
			state = "off"
		} else if slices.ContainsFunc(decided.Load, func(load config.Load) bool { return src.isMeant(load.Entry) }) {
			state = "on"
		}
		list = append(list, fields{"name": src.name, "summary": src.summary(), "state": state})
	}
	return list
}

// isMeant reports whether a name in the config stands for the extension.
func (s source) isMeant(name string) bool { return slices.Contains(meant(name), s.name) }

// summary is the first sentence of the comment that a first-party extension opens with.
func (s source) summary() string {
	code, _ := builtin.Sources.ReadFile(s.name + "/index.ts")
	var words []string
	for line := range strings.Lines(string(code)) {
		comment, ok := strings.CutPrefix(line, "//")
		if !ok {
			break
		}
		words = append(words, strings.Fields(comment)...)
	}
	sentence, _, _ := strings.Cut(strings.Join(words, " ")+" ", ". ")
	return strings.TrimSpace(sentence)
}

func setExtension(c call) any {
	h, name, on := c.host, canonical(c.arg(0, "name").str()), false
	c.arg(1, "on").decode(&on)
	return c.rt.Async(func(context.Context) (any, error) {
		if !slices.ContainsFunc(firstParty(), func(src source) bool { return src.isMeant(name) }) {
			return "unknown", nil
		}
		from, to := "load", "disable"
		if on {
			from, to = to, from
		}
		outcome := h.remember("extensions", func(draft *config.Draft) {
			draft.MoveExtension(name, from, to, func(listed string) bool { return canonical(listed) == name })
		})
		if fresh, err := h.readSetup(); err == nil && on && (outcome == written || outcome == already) &&
			slices.ContainsFunc(fresh.config.Extensions.Disable, source{name: name}.isMeant) {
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
	err := config.Edit(file, h.configLock(), change, func(before, after string) error {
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
	h, changes := c.host, c.arg(0, "changes").object().json()
	return c.rt.Async(func(context.Context) (any, error) {
		change := func(draft *config.Draft) { draft.Patch(changes) }
		return h.userConfigFile(), config.Edit(h.userConfigFile(), h.configLock(), change, func(_, _ string) error { return h.configure() })
	})
}
