package extapi

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"glrs/core/text"
	"glrs/extapi/internal/arg"
	"glrs/extapi/ui"
)

func cliMembers() group {
	return group{
		"cli": method(func(c call) any {
			spec := c.arg(1, "spec")
			sub := Subcommand{entry: entryOf(c, ""), Tab: tabCompleterOf(c, spec)}
			if flags := spec.Field("flags"); !flags.Missing() {
				sub.Flags = flagsOf(c, flags)
			}
			c.suite.subcommands.claim(c, sub)
			return nil
		}),
		"flag": method(func(c call) any {
			c.suite.flags.claim(c, flagOf(c, entryOf(c, "--"), c.arg(1, "spec")))
			return nil
		}),
		"relaunch": method(func(c call) any {
			if c.host.options.Mode != CLI {
				c.check(errors.New("it works only in a subcommand"))
			}
			var args []string
			c.arg(0, "args").Decode(&args)
			c.host.sequel.Store(&args)
			return nil
		}),
		"stdin": method(func(c call) any {
			return c.rt.Async(func(context.Context) (any, error) {
				if c.host.options.Stdin == nil {
					return "", nil
				}
				return c.host.options.Stdin()
			})
		}),
	}
}

func flagOf(c call, e entry, spec arg.Value) FlagSpec {
	return FlagSpec{e, spec.Field("boolean").Truthy(), letter(spec.Field("short")), tabCompleterOf(c, spec)}
}

// flagsOf reads the flags that a subcommand declares. It never returns nil.
func flagsOf(c call, declared arg.Value) []FlagSpec {
	flags := []FlagSpec{}
	for _, name := range declared.Keys() {
		spec := declared.Field(name).Object()
		flag := flagOf(c, entry{Name: name, Description: text.Flat(spec.Field("description").StrOr(""))}, spec)
		if flag.Short != "" && slices.ContainsFunc(flags, func(other FlagSpec) bool { return other.Short == flag.Short }) {
			spec.Field("short").MustBe("a letter that no other flag has")
		}
		flags = append(flags, flag)
	}
	return flags
}

// letter reads the short form of a flag, which may be missing.
func letter(a arg.Value) string {
	short := a.StrOr("")
	if len(short) > 1 || strings.ContainsFunc(short, func(r rune) bool { return !unicode.IsLetter(r) }) {
		a.MustBe("one letter")
	}
	return short
}

// A Subcommand is a word after `glrs` that an extension answers to.
type Subcommand struct {
	entry
	// Flags, unless nil, are the ones that glrs is to pick out of its arguments.
	Flags []FlagSpec
	Tab   TabCompleter
	// Given has the values that the user gave them.
	Given map[string][]string
}

// Run hands extensions their flags, and runs the subcommand to its end. One
// that throws after it has set the exit status to 2 was used wrongly.
func (s Subcommand) Run(ctx context.Context, flags []Flag, args []string) error {
	values := map[string][]string{}
	for _, flag := range s.Flags {
		values[flag.Name] = append([]string{}, s.Given[flag.Name]...)
	}
	if err := s.run.ext.suite.runFlags(ctx, flags, nil); err != nil {
		return err
	}
	if err := s.run.await(ctx, nil, append([]string{}, args...), values); err != nil {
		err = fmt.Errorf("%s: %w", s.Name, s.run.ext.forUser(err))
		if s.run.ext.host.ExitCode() == 2 {
			return &UsageError{err}
		}
		return err
	}
	return nil
}

// Sequel returns the arguments with which a subcommand wants glrs to run next, if it does.
func (h *Host) Sequel() *[]string { return h.sequel.Load() }

// Subcommands lists what extensions have added to the command line.
func (h *Host) Subcommands() []Subcommand { return h.suite().subcommands.winners() }

// A FlagSpec is a flag that an extension takes.
type FlagSpec struct {
	entry
	// Boolean says that the next word is not the flag's value.
	Boolean bool
	// Short is a letter that stands for the flag after one dash, or "".
	Short string
	Tab   TabCompleter
}

// A Flag is one that the user gave.
type Flag struct{ Name, Value string }

// Flags lists the flags that extensions take.
func (h *Host) Flags() []FlagSpec { return h.suite().flags.winners() }

// runFlags hands each flag to its extension, or just those of only if that is not
// nil. One that is refused stops the run, which would otherwise not be the run that was asked for.
func (s *suite) runFlags(ctx context.Context, flags []Flag, only *extension) error {
	for _, flag := range flags {
		specs := s.flags.all()
		at := slices.IndexFunc(specs, func(spec *registered[FlagSpec]) bool {
			return spec.value.Name == flag.Name && !spec.ext.leaving.Load()
		})
		if at < 0 || only != nil && specs[at].ext != only {
			continue
		}
		if err := specs[at].value.run.patiently(ctx, nil, flag.Value); err != nil {
			return &UsageError{fmt.Errorf("--%s: %w", flag.Name, specs[at].ext.forUser(err))}
		}
	}
	return nil
}

// A TabCompleter is an extension's `complete` function: it tells a shell what may
// be typed next after a subcommand or a flag. The zero one has nothing to tell.
type TabCompleter struct{ callback }

func tabCompleterOf(c call, spec arg.Value) TabCompleter {
	if complete := spec.Field("complete"); !complete.Missing() {
		return TabCompleter{c.function(complete)}
	}
	return TabCompleter{}
}

// Complete returns what could stand where the user has typed the start of a
// word, after the words before. With files, it leaves the shell to offer those.
func (c TabCompleter) Complete(ctx context.Context, typed string, before []string) (found []ui.Completion, files bool, err error) {
	if c.fn == nil {
		return nil, true, nil
	}
	err = c.await(ctx, func(result arg.Value) {
		files = result.Missing()
		for _, item := range result.Items() {
			if item.IsString() {
				found = append(found, ui.Completion{Name: item.Str()})
			} else {
				found = append(found, ui.Completion{Name: item.Field("name").Str(), Description: item.Field("description").StrOr("")})
			}
		}
	}, typed, append([]string{}, before...))
	return found, files, err
}
