package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"glrs/core"
	"glrs/core/text"
	"glrs/extapi"
	"glrs/extapi/exttest"
)

func extCommand(inv *invocation) *cobra.Command {
	ext := &cobra.Command{
		Use:   "ext",
		Short: "Make, test and install extensions",
		Args:  cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return cmd.Help()
			}
			var known []string
			for _, verb := range cmd.Commands() {
				known = append(known, verb.Name())
			}
			return usagef("glrs ext has no %q%s; see glrs ext --help", args[0], text.Suggest(args[0], known))
		},
	}
	for _, runs := range []*cobra.Command{extList(inv), extCheck(inv), extTest(inv)} {
		ext.AddCommand(withTrustFlag(runs, inv))
	}
	ext.AddCommand(extNew(inv), extEject(inv), extTypes(inv), extInstall(inv), extUpdate(inv), extRemove(inv))
	return ext
}

func withTrustFlag(cmd *cobra.Command, inv *invocation) *cobra.Command {
	cmd.Flags().BoolVar(&inv.Trust, "trust", inv.Trust, "trust the project's extensions and config for this run")
	return cmd
}

// rehearse sets the extensions up as for a session in which no turn can start,
// and gives f the host and a function that returns the warnings so far.
func rehearse(cmd *cobra.Command, options extapi.Options, f func(h *extapi.Host, warnings func() []string) error) error {
	options.Mode, options.NoSession, options.Resume, options.Continue = extapi.Print, true, "", false
	return withHost(options, func(h *extapi.Host) error {
		var mu sync.Mutex
		warnings := []string{}
		h.Agent.Close()
		h.Agent.Subscribe(func(e core.Event) {
			if warning, ok := extapi.Warning(e); ok {
				mu.Lock()
				defer mu.Unlock()
				warnings = append(warnings, warning)
			}
		})
		if err := h.Load(cmd.Context(), nil); err != nil {
			return err
		}
		return f(h, func() []string {
			mu.Lock()
			defer mu.Unlock()
			return warnings
		})
	})
}

func printJSON(v any) error {
	data, err := text.JSON(v)
	if err != nil {
		return err
	}
	var indented bytes.Buffer
	_ = json.Indent(&indented, data, "", "  ") // it is valid
	_, err = fmt.Println(&indented)
	return err
}

// say prints a line that may hold names and text from anywhere.
func say(format string, args ...any) { fmt.Println(text.Clean(fmt.Sprintf(format, args...))) }

// table prints rows in columns, each cell on one line.
func table(rows [][]string) error {
	var aligned strings.Builder
	out := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprint(out, text.Flat(cell), "\t")
		}
		fmt.Fprintln(out)
	}
	err := out.Flush()
	for line := range strings.Lines(aligned.String()) {
		fmt.Println(strings.TrimRight(line, " \n"))
	}
	return err
}

func extList(inv *invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "Show each extension, where it is from, what it registers and its load time",
		Args:  arguments(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return rehearse(cmd, inv.Options, func(h *extapi.Host, _ func() []string) error {
				if inv.json {
					return printJSON(h.Roster())
				}
				rows := [][]string{{"NAME", "LOAD", "ORIGIN", "REGISTERS"}}
				for _, f := range h.Roster() {
					state := string(f.State)
					if f.State == extapi.Running {
						state = fmt.Sprintf("%.1f ms", f.LoadMs)
					}
					rows = append(rows, []string{f.Name, state, originOf(f, h), f.Contributed + f.Problem})
				}
				return table(rows)
			})
		},
	}
	cmd.Flags().BoolVar(&inv.json, "json", inv.json, "print JSON")
	return cmd
}

// originOf says briefly where an extension is from.
func originOf(f extapi.Found, h *extapi.Host) string {
	separator := string(os.PathSeparator)
	if inside, ok := strings.CutPrefix(f.Path, h.Places.Root+separator); ok {
		return inside
	} else if inside, ok := strings.CutPrefix(f.Path, h.Places.Home+separator); ok {
		return "~" + separator + inside
	} else if f.Path == "" {
		return "first-party"
	}
	return f.Path
}

// find returns the extension with a name or a path, if it may run and compiles.
func find(inv *invocation, wanted string) (found extapi.Found, cache string, err error) {
	inv.Mode = extapi.CLI
	err = withHost(inv.Options, func(h *extapi.Host) error {
		found, err = h.Find(wanted)
		cache = h.Places.Cache
		return err
	})
	return found, cache, err
}

func extCheck(inv *invocation) *cobra.Command {
	return &cobra.Command{
		Use:   "check NAME|PATH",
		Short: "Compile an extension, run its setup and validate what it registers",
		Args:  arguments(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			found, _, err := find(inv, args[0])
			if err != nil {
				return err
			}
			inv.Only = args[0]
			return rehearse(cmd, inv.Options, func(h *extapi.Host, warnings func() []string) error {
				faults := h.CheckTools(found.Name)
				for _, warning := range warnings() {
					if strings.HasPrefix(warning, "[extension "+found.Name+"]") {
						faults = append(faults, errors.New(warning))
					}
				}
				for _, e := range h.Extensions() {
					if e.Origin == found.Origin && faults == nil {
						say("%s is fine, and sets up in %.1f ms. %s", e.Name, e.LoadMs, e.Contributed)
					}
				}
				return errors.Join(faults...)
			})
		},
	}
}

func extTest(inv *invocation) *cobra.Command {
	var only string
	cmd := &cobra.Command{
		Use:   "test NAME|PATH",
		Short: "Run an extension's NAME.test.ts against a scripted model",
		Args:  arguments(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			found, cache, err := find(inv, args[0])
			if err != nil {
				return err
			}
			if found.Path == "" {
				return usagef("%s is first-party: run `glrs ext eject %[1]s` for a copy to test", found.Name)
			}
			tests, err := exttest.TestsOf(found.Name, found.Path)
			if err != nil {
				return err
			}
			os.Setenv("GLRS_OFFLINE", "1")
			subject := exttest.Subject{Name: found.Name, Entry: found.Path, Tests: tests, Cache: cache}
			if err = exttest.Run(cmd.Context(), subject, only, os.Stdout); errors.Is(err, exttest.ErrFailed) {
				return status(1)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&only, "run", "", "run only the tests whose names contain `TEXT`")
	return cmd
}
