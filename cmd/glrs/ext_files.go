package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"glrs/core/config"
	"glrs/extapi"
	"glrs/extapi/discover"
	"glrs/extapi/kit"
)

// The verbs of `glrs ext` in this file work on files alone, so no broken
// extension or config stands in their way.

// writing makes a verb that writes into the user's extensions folder, or with --project the project's.
func writing(inv *invocation, cmd *cobra.Command, run func(places config.Places, dir string, args []string) error) *cobra.Command {
	project := cmd.Flags().Bool("project", false, "in this project's .glrs/extensions, instead of ~/.config/agents/extensions")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		places, err := config.Locate(inv.Dir)
		if err != nil {
			return err
		}
		folders := discover.Folders(places)
		if *project {
			return run(places, folders[0], args)
		}
		return run(places, folders[len(folders)-1], args)
	}
	return cmd
}

// authoring makes a verb that gives the user an extension to edit.
func authoring(inv *invocation, use, short, next string, write func(dir, name string) (entry string, err error)) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: arguments(cobra.ExactArgs(1))}
	return writing(inv, cmd, func(places config.Places, dir string, args []string) error {
		name := strings.ToLower(args[0])
		entry, err := write(dir, name)
		if err != nil {
			return err
		}
		say("Wrote %s\n%s", entry, strings.ReplaceAll(next, "NAME", name))
		if dir == discover.Folders(places)[0] {
			err = extapi.TrustOwn(places, entry)
		}
		return errors.Join(err, writeTypes(dir))
	})
}

func extNew(inv *invocation) *cobra.Command {
	return authoring(inv, "new NAME", "Write a working extension and its test",
		"Start glrs and type /NAME. Each save takes effect at once. `glrs ext test NAME` runs its test.", kit.New)
}

func extEject(inv *invocation) *cobra.Command {
	return authoring(inv, "eject NAME", "Copy a first-party extension, to change it",
		"It now runs in place of the first-party NAME. Delete its folder to go back.", kit.Eject)
}

func extTypes(inv *invocation) *cobra.Command {
	cmd := &cobra.Command{Use: "types [FOLDER]", Short: "Write the types that give an editor completion", Args: arguments(cobra.MaximumNArgs(1))}
	cmd.ValidArgsFunction = offerFolders
	return writing(inv, cmd, func(_ config.Places, dir string, args []string) error {
		if len(args) > 0 {
			dir = args[0]
		}
		if err := writeTypes(dir); err != nil {
			return err
		}
		say("Wrote %s", filepath.Join(dir, kit.TypesFolder, "glrs.d.ts"))
		return nil
	})
}

func writeTypes(dir string) error {
	wired, err := kit.Types(dir)
	if err == nil && !wired {
		say("For completion in your editor, add %s to %s.", kit.Extends, filepath.Join(dir, "tsconfig.json"))
	}
	return err
}

func extInstall(inv *invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "install URL|FOLDER[#REF]",
		ValidArgsFunction: offerFolders,
		Short:             "Copy in an extension from git or a folder, running none of it",
		Long: "Copies an extension from a git repository, at one commit, or from a plain folder. Nothing runs until\n" +
			"glrs next loads it. From then on it can do all that you can, so read it first.",
		Args: arguments(cobra.ExactArgs(1)),
	}
	name := cmd.Flags().String("name", "", "install it under this `NAME`")
	return writing(inv, cmd, func(_ config.Places, dir string, args []string) error {
		r, err := kit.Install(cmd.Context(), dir, args[0], *name)
		if err == nil {
			say("Installed %s in %s, as of %s.", r.Name, filepath.Join(dir, r.Name), pin(r))
		}
		return err
	})
}

func pin(r kit.Receipt) string {
	if r.Commit == "" {
		return "the folder's files now"
	}
	return "commit " + r.Commit[:min(len(r.Commit), 12)]
}

// searched returns where update and remove look: the user's folders, or the project's.
func searched(inv *invocation, project bool) ([]string, error) {
	places, err := config.Locate(inv.Dir)
	folders := discover.Folders(places)
	if project {
		return folders[:2], err
	}
	return folders[2:], err
}

func notThere(name, what string, project bool) error {
	if project {
		return fmt.Errorf("this project has no %s %q", what, name)
	}
	return fmt.Errorf("you have no %s %q; for one of this project's, pass --project", what, name)
}

func extUpdate(inv *invocation) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "update [NAME[#REF]]",
		Short: "Fetch an installed extension again, or all of them",
		Args:  arguments(cobra.MaximumNArgs(1)),
	}
	project := cmd.Flags().Bool("project", false, "among this project's extensions, instead of your own")
	force := cmd.Flags().Bool("force", false, "discard your changes to it")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		name, ref, _ := strings.Cut(strings.Join(args, ""), "#")
		folders, err := searched(inv, *project)
		if err != nil {
			return err
		}
		if name == "" && (*force || ref != "") {
			return usagef("name the extension to update")
		}
		var outcomes []error
		for _, dir := range folders {
			for _, was := range kit.Installed(dir) {
				if !strings.EqualFold(cmp.Or(name, was.Name), was.Name) {
					continue
				}
				now, changed, err := kit.Update(cmd.Context(), dir, was, ref, *force)
				if outcomes = append(outcomes, err); err == nil && changed {
					say("Updated %s to %s.", now.Name, pin(now))
				} else if err == nil {
					say("%s is up to date with %s.", now.Name, pin(now))
				}
			}
		}
		if outcomes == nil && name != "" {
			return notThere(name, "installed extension", *project)
		} else if outcomes == nil {
			say("No extension was installed here with `glrs ext install`.")
		}
		return errors.Join(outcomes...)
	}
	return cmd
}

func extRemove(inv *invocation) *cobra.Command {
	cmd := &cobra.Command{Use: "remove NAME", Short: "Delete an installed extension", Args: arguments(cobra.ExactArgs(1))}
	project := cmd.Flags().Bool("project", false, "among this project's extensions, instead of your own")
	force := cmd.Flags().Bool("force", false, "delete it even if you wrote or changed it")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		folders, err := searched(inv, *project)
		if err != nil {
			return err
		}
		for _, dir := range folders {
			removed, err := kit.Remove(dir, strings.ToLower(args[0]), *force)
			if err != nil {
				return err
			}
			if removed != nil {
				say("Removed %s.", strings.Join(removed, " and "))
				return nil
			}
		}
		return notThere(args[0], "extension", *project)
	}
	return cmd
}
