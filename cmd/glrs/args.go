package main

import (
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/pflag"

	"glrs/core/text"
	"glrs/extapi"
)

// An invocation is a command line, read.
type invocation struct {
	extapi.Options
	print, json, help, version bool
	tui, noTUI                 bool
	// pick is --resume with no id.
	pick bool

	// command is the first bare word, if it comes before -p.
	command string
	// before are the arguments that stand before a subcommand.
	before []string
	// words are the prompt, or a subcommand's own arguments.
	words []string
	// flags are the ones that glrs does not know itself.
	flags []extapi.Flag
}

// define declares glrs's own flags.
func (inv *invocation) define(flags *pflag.FlagSet) {
	flags.SortFlags = false
	flags.BoolVarP(&inv.print, "print", "p", false, "answer one prompt and exit; piped stdin is added to it")
	flags.BoolVar(&inv.json, "json", false, "with -p, write every event to stdout as a line of JSON")
	flags.StringVar(&inv.Model, "model", "", "the model to use, as `provider/id`")
	flags.BoolVarP(&inv.Continue, "continue", "c", false, "carry on this project's latest conversation")
	flags.StringVarP(&inv.Resume, "resume", "r", "", "carry on the conversation with this `ID`, or pick one")
	flags.BoolVar(&inv.NoSession, "no-session", false, "do not record the conversation")
	flags.BoolVar(&inv.Trust, "trust", false, "trust the project's extensions and config for this run")
	flags.BoolVar(&inv.tui, "tui", false, "take the full screen, whatever the config says")
	flags.BoolVar(&inv.noTUI, "no-tui", false, "use a plain prompt instead of the full screen")
	flags.BoolVarP(&inv.help, "help", "h", false, "show this help")
	flags.BoolVarP(&inv.version, "version", "v", false, "show the version")
}

// isSession tells the commands that open a conversation from subcommands.
func isSession(command string) bool { return command == "" || command == "code" || command == "chat" }

// parse reads a command line. Flags stand anywhere before "--", and all that
// follows a subcommand is its own. Extensions' flags are not known before the
// extensions load, so a line is read once without specs, and again with them.
func parse(args []string, specs []extapi.FlagSpec) (*invocation, error) {
	inv, all := &invocation{}, args
	own := pflag.NewFlagSet("glrs", pflag.ContinueOnError)
	inv.define(own)

	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		spelt, value, hasValue := strings.Cut(arg, "=")
		name, long := strings.CutPrefix(strings.ToLower(spelt), "--")
		flag := lookUp(own, spelt)
		if long {
			flag = own.Lookup(name) // in any letter case
		}
		if i := slices.IndexFunc(specs, func(s extapi.FlagSpec) bool { return s.Short != "" && "-"+s.Short == spelt }); i >= 0 {
			name, long = specs[i].Name, true
		} else if specs == nil && !inv.print && isShort(spelt) {
			long = true // an extension may take it
		}
		// A prompt may well speak of -h or -v.
		if flag != nil && inv.print && (flag.Name == "help" || flag.Name == "version") && len(inv.words)+len(args) > 0 {
			flag, long = nil, false
		}

		switch {
		case arg == "--":
			inv.words, args = append(inv.words, args...), nil
		case flag != nil:
			if !hasValue {
				value = flag.NoOptDefVal
			}
			if value == "" && !hasValue && len(args) > 0 && !strings.HasPrefix(args[0], "-") {
				value, args = args[0], args[1:]
			}
			if value == "" && !hasValue && flag.Name == "resume" {
				inv.pick = true
			} else if value == "" {
				return nil, usagef("%s needs a value", spelt)
			}
			if err := flag.Value.Set(value); err != nil {
				return nil, usagef("%s takes no value", spelt)
			}
		case long && !strings.ContainsFunc(name, unicode.IsSpace):
			boolean := slices.ContainsFunc(specs, func(s extapi.FlagSpec) bool { return s.Name == name && s.Boolean })
			if !hasValue && !boolean && len(args) > 0 && !strings.HasPrefix(args[0], "-") {
				value, args = args[0], args[1:]
			}
			inv.flags = append(inv.flags, extapi.Flag{Name: name, Value: value})
		case inv.print || inv.command != "" || len(inv.words) > 0 || strings.ContainsFunc(arg, unicode.IsSpace):
			// No subcommand has a blank in its name.
			inv.words = append(inv.words, arg)
		case strings.HasPrefix(arg, "-"):
			return nil, usagef("unknown flag %s; see glrs --help", arg)
		case isSession(strings.ToLower(arg)):
			inv.command = strings.ToLower(arg)
		default:
			inv.before = all[:len(all)-len(args)-1]
			inv.command, inv.words, args = arg, args, nil
		}
	}
	inv.ReadOnly = inv.command == "chat"
	return inv, inv.conflicts()
}

func isShort(spelt string) bool { return len(spelt) == 2 && spelt[0] == '-' && spelt != "--" }

// lookUp returns the flag of a set that is spelt as --name or -n, or nil.
func lookUp(set *pflag.FlagSet, spelt string) *pflag.Flag {
	if name, long := strings.CutPrefix(spelt, "--"); long {
		return set.Lookup(name)
	}
	if isShort(spelt) {
		return set.ShorthandLookup(spelt[1:])
	}
	return nil
}

func isPrint(arg string) bool { return arg == "-p" || arg == "--print" }

func (inv *invocation) conflicts() error {
	resumes := inv.Continue || inv.Resume != "" || inv.pick
	switch {
	case inv.pick && inv.print:
		return usagef("with -p, --resume needs an id; see glrs history list")
	case inv.Continue && (inv.Resume != "" || inv.pick):
		return usagef("give --continue or --resume, not both")
	case inv.tui && inv.noTUI:
		return usagef("give --tui or --no-tui, not both")
	case resumes && inv.NoSession:
		return usagef("--no-session cannot carry on a recorded conversation")
	case inv.json && !inv.print && isSession(inv.command):
		return usagef("--json needs -p")
	}
	return nil
}

// checkFlags refuses a flag that no extension takes.
func (inv *invocation) checkFlags(specs []extapi.FlagSpec) error {
	var known []string
	own := pflag.NewFlagSet("glrs", pflag.ContinueOnError)
	new(invocation).define(own)
	own.VisitAll(func(flag *pflag.Flag) { known = append(known, "--"+flag.Name) })
	for _, spec := range specs {
		known = append(known, "--"+spec.Name)
	}
	for _, flag := range inv.flags {
		if name := "--" + flag.Name; !slices.Contains(known, name) {
			return usagef("unknown flag %s%s; words after -- are never flags", name, text.Suggest(name, known))
		}
	}
	return nil
}
