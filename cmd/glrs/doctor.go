package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"glrs/core/config"
	"glrs/extapi"
)

// A checkup is what `glrs doctor` found.
type checkup struct {
	Version  string  `json:"version"`
	Model    *string `json:"model"`
	Provider *string `json:"provider"`
	// Missing are the credentials that the model lacks, and Note is why there is no model.
	Missing     []string         `json:"missing"`
	Note        *string          `json:"note"`
	Checks      []extapi.Finding `json:"checks"`
	Extensions  []extapi.Found   `json:"extensions"`
	Diagnostics []string         `json:"diagnostics"`

	origins []string
}

func doctorCommand(inv *invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Show the model, credentials and extensions that a session would have, and what is wrong",
		Args:  arguments(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			c := checkup{Version: extapi.Version(), Missing: []string{}, Extensions: []extapi.Found{}, Checks: programs()}
			err := rehearse(cmd, inv.Options, func(h *extapi.Host, warnings func() []string) error {
				if info, err := h.Model(); err == nil {
					c.Model, c.Provider, c.Missing = &info.Label, &info.Provider, append(c.Missing, info.Missing...)
				} else {
					c.Note = new(err.Error())
				}
				c.Checks, c.Extensions = slices.Concat(c.Checks, folders(h.Places), h.Diagnose(cmd.Context())), h.Roster()
				for _, f := range c.Extensions {
					c.origins = append(c.origins, originOf(f, h))
				}
				c.Diagnostics = warnings()
				return nil
			})
			if _, misconfigured := errors.AsType[*config.Error](err); misconfigured {
				c.Note, c.Diagnostics, err = new("unknown until the config is mended"), []string{err.Error()}, status(2)
			} else if err != nil {
				return err
			}
			if inv.json {
				return errors.Join(printJSON(c), err)
			}
			return errors.Join(c.print(), err)
		},
	}
	cmd.Flags().BoolVar(&inv.json, "json", inv.json, "print JSON")
	return withTrustFlag(cmd, inv)
}

// programs looks for those that glrs runs.
func programs() (findings []extapi.Finding) {
	for _, name := range []string{"bash", "git"} {
		path, err := exec.LookPath(name)
		findings = append(findings, extapi.Finding{Name: name, OK: err == nil, Detail: cmp.Or(path, "not on PATH")})
	}
	return findings
}

// folders finds fault with those that glrs writes to. It leaves nothing in them.
func folders(places config.Places) (findings []extapi.Finding) {
	for _, folder := range [][2]string{{"data", places.Data}, {"cache", places.Cache}, {"temp", places.Temp}} {
		dir := folder[1]
		for _, err := os.Stat(dir); err != nil && dir != places.Temp && dir != filepath.Dir(dir); _, err = os.Stat(dir) {
			dir = filepath.Dir(dir)
		}
		f, err := os.CreateTemp(dir, ".glrs-")
		if err == nil {
			_, err = f.WriteString("room")
			err = cmp.Or(err, f.Close(), os.Remove(f.Name()))
		}
		if err != nil {
			findings = append(findings, extapi.Finding{Name: folder[0], Detail: fmt.Sprintf("cannot write in %s: %v", folder[1], errors.Unwrap(err))})
		}
	}
	return findings
}

func (c checkup) print() error {
	var rows [][]string
	row := func(ok bool, name, detail string) {
		rows = append(rows, []string{map[bool]string{true: "ok", false: "!!"}[ok], name, detail})
	}
	row(true, "glrs", c.Version)
	if c.Model == nil {
		row(false, "model", *c.Note)
	} else {
		row(true, "model", *c.Model)
		row(true, "provider", *c.Provider)
	}
	if len(c.Missing) > 0 {
		row(false, "credentials", "missing "+strings.Join(c.Missing, ", "))
	}
	for _, finding := range c.Checks {
		row(finding.OK, finding.Name, finding.Detail)
	}
	for i, f := range c.Extensions {
		row(f.State != extapi.Broken && f.State != extapi.Untrusted, "extension", fmt.Sprintf("%s (%s): %s", f.Name, c.origins[i], f.State))
	}
	for _, diagnostic := range c.Diagnostics {
		row(false, "problem", diagnostic)
	}
	return table(rows)
}
