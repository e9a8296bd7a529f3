package extapi

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/dop251/goja"

	"glrs/core/text"
)

func cliMembers() group {
	return group{
		"cli": method(func(c call) any {
			spec := c.arg(1, "spec")
			sub := Subcommand{entry: entryOf(c, ""), Tab: tabCompleterOf(spec)}
			if flags := spec.field("flags"); !flags.missing() {
				sub.Flags = flagsOf(flags)
			}
			c.suite.subcommands.claim(c, sub)
			return nil
		}),
		"flag": method(func(c call) any {
			c.suite.flags.claim(c, flagOf(entryOf(c, "--"), c.arg(1, "spec")))
			return nil
		}),
		"relaunch": method(func(c call) any {
			if c.host.options.Mode != CLI {
				c.check(errors.New("it works only in a subcommand"))
			}
			var args []string
			c.arg(0, "args").decode(&args)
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

func flagOf(e entry, spec arg) FlagSpec {
	return FlagSpec{e, spec.field("boolean").truthy(), spec.field("short").letter(), tabCompleterOf(spec)}
}

// flagsOf reads the flags that a subcommand declares. It never returns nil.
func flagsOf(declared arg) []FlagSpec {
	flags := []FlagSpec{}
	for _, name := range declared.object().Value.(*goja.Object).Keys() {
		spec := declared.field(name).object()
		flag := flagOf(entry{Name: name, Description: text.Flat(spec.field("description").strOr(""))}, spec)
		if flag.Short != "" && slices.ContainsFunc(flags, func(other FlagSpec) bool { return other.Short == flag.Short }) {
			spec.field("short").mustBe("a letter that no other flag has")
		}
		flags = append(flags, flag)
	}
	return flags
}

// letter reads the short form of a flag, which may be missing.
func (a arg) letter() string {
	short := a.strOr("")
	if len(short) > 1 || strings.ContainsFunc(short, func(r rune) bool { return !unicode.IsLetter(r) }) {
		a.mustBe("one letter")
	}
	return short
}

// An entry is something with a name that the user can type.
type entry struct {
	Name        string
	Description string
	// Extension is the name of the one that registered it.
	Extension string
	run       callback
}

func (e entry) key() string { return e.Name }

// entryOf reads a (name, spec) pair. Names are typed in any case, with prefix before them.
func entryOf(c call, prefix string) entry {
	name, spec := c.arg(0, "name"), c.arg(1, "spec").object()
	e := entry{
		Name:        strings.ToLower(strings.TrimPrefix(name.str(), prefix)),
		Description: text.Flat(spec.field("description").strOr("")),
		Extension:   c.name,
		run:         spec.field("run").function(),
	}
	untypable := func(r rune) bool { return r == '/' || r == '=' || unicode.IsSpace(r) || unicode.IsControl(r) }
	if e.Name == "" || e.Name[0] == '-' || strings.ContainsFunc(e.Name, untypable) {
		name.mustBe(fmt.Sprintf("one word, with no / or = (it is %q)", name.str()))
	}
	return e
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
