package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"glrs/cmd/glrs/internal/acp"
	"glrs/cmd/glrs/internal/agui"
	"glrs/cmd/glrs/internal/served"
	"glrs/extapi"
)

func acpCommand(inv *invocation) *cobra.Command {
	cmd := &cobra.Command{Use: "acp", Short: "Serve an editor over the Agent Client Protocol, on stdin and stdout"}
	return serving(cmd, inv, func(ctx context.Context, setup served.Setup) error {
		// Whatever else writes to stdout must not break into the protocol.
		protocol := os.Stdout
		os.Stdout = os.Stderr
		return acp.Serve(ctx, setup, extapi.Version(), os.Stdin, protocol, os.Stderr)
	})
}

func apiCommand(inv *invocation) *cobra.Command {
	const tokenVariable = "GLRS_API_TOKEN" //nolint:gosec // the name of a variable
	cmd := &cobra.Command{
		Use: "ag-ui", Short: "Serve web clients over AG-UI, on this machine only",
		Long: "Serves web clients over AG-UI on 127.0.0.1. They need the bearer token in " + tokenVariable + ",\n" +
			"or else the one that is printed.",
	}
	options := agui.Options{Stderr: os.Stderr}
	port := cmd.Flags().Uint16("port", 3000, "the port, or 0 for any that is free")
	cmd.Flags().StringSliceVar(&options.Origins, "cors-origin", nil, "let the pages of this `origin` call the server")
	cmd.Flags().IntVar(&options.MaxThreads, "max-threads", 256, "how many conversations may be open at once")
	cmd.Flags().DurationVar(&options.Idle, "idle", 30*time.Minute, "close a conversation that has had no run for this long")

	api := &cobra.Command{Use: "api", Short: "Serve web clients: glrs api ag-ui", Args: arguments(cobra.NoArgs)}
	api.RunE = func(*cobra.Command, []string) error { return usagef("name the protocol: glrs api ag-ui") }
	api.AddCommand(serving(cmd, inv, func(ctx context.Context, setup served.Setup) error {
		if options.MaxThreads < 1 || options.Idle <= 0 {
			return usagef("--max-threads and --idle must be more than 0")
		}
		for i, given := range options.Origins {
			origin, err := url.Parse(strings.ToLower(strings.TrimSpace(given)))
			if err != nil || origin.Host == "" || strings.Trim(origin.Path, "/") != "" || strings.Contains(given, "*") {
				return usagef("--cors-origin takes an origin such as http://localhost:5173, not %q", given)
			}
			options.Origins[i] = origin.Scheme + "://" + origin.Host
		}
		given := strings.TrimSpace(os.Getenv(tokenVariable))
		options.Token = cmp.Or(given, rand.Text())
		// With the token, a command of the model's could approve the next one.
		if err := os.Unsetenv(tokenVariable); err != nil {
			return err
		}

		listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(int(*port))))
		if err != nil {
			return fmt.Errorf("%w; choose another port with --port", err)
		}
		defer listener.Close()
		server, err := agui.New(ctx, setup, options)
		if err != nil {
			return err
		}
		if fmt.Printf("Serving AG-UI at http://%s/agents/glrs/run\n", listener.Addr()); given == "" {
			fmt.Println("Bearer token:", options.Token)
		}
		// Stdout has had its say, so the server outlives whoever read it.
		signal.Reset(syscall.SIGPIPE)
		// The heap is mostly conversations that stay, and would otherwise get as much again in slack.
		settledGrowth.Store(40)
		return server.Serve(ctx, listener)
	}))
	return api
}

// serving makes a command take the flags of a session and those of extensions, beside its own.
func serving(cmd *cobra.Command, outer *invocation, serve func(context.Context, served.Setup) error) *cobra.Command {
	readOnly := cmd.Flags().Bool("read-only", false, "withhold every tool that may change something")
	cmd.DisableFlagParsing = true
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		inv, err := parse(slices.Concat([]string{"code"}, outer.before, args), nil)
		switch {
		case err != nil:
			return err
		case inv.help:
			return cmd.Help()
		case len(inv.words) > 0:
			return usagef("unexpected %q; see %s --help", inv.words[0], cmd.CommandPath())
		case inv.print || inv.pick || inv.Continue || inv.Resume != "":
			return usagef("the client sends the prompts and picks the conversation; see %s --help", cmd.CommandPath())
		}
		given := inv.flags
		inv.flags = nil
		for _, flag := range given {
			if own := cmd.Flags().Lookup(flag.Name); own == nil {
				inv.flags = append(inv.flags, flag)
			} else if err := own.Value.Set(cmp.Or(flag.Value, own.NoOptDefVal)); err != nil {
				return usagef("--%s cannot be %q; see %s --help", flag.Name, flag.Value, cmd.CommandPath())
			}
		}
		inv.ReadOnly = *readOnly
		return serve(cmd.Context(), served.Setup{Options: inv.Options, Flags: func(h *extapi.Host) ([]extapi.Flag, error) {
			return inv.flags, inv.checkFlags(h.Flags())
		}})
	}
	return cmd
}
