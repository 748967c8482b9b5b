package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/install"
	"mcp-recover/evidence/clients"
)

func (a *app) installCommand() *cobra.Command {
	var options install.Options
	var write bool
	cmd := a.setupCommand("install", "Register the server with coding clients", "every client that is installed",
		func(setup install.Setup, known []install.Target, isNamed bool) error {
			return a.install(setup, known, options, isNamed, write)
		})
	cmd.Example = "  mcp-recover install --hooks --allow-read-only\n  mcp-recover install codex --dry-run\n  mcp-recover install cursor --write"
	cmd.Flags().BoolVar(&options.Hooks, "hooks", false, "also run the hook on prompts, after edits and when a\nsession starts or ends ("+clientsWithHooks()+")")
	cmd.Flags().BoolVar(&options.Allow, "allow-read-only", false, "let the tools that only read run without a prompt")
	cmd.Flags().BoolVar(&write, "write", false, "edit the settings of CLIENT even if it is an editor,\nor was not found")
	return cmd
}

func (a *app) install(setup install.Setup, known []install.Target, options install.Options, isNamed, write bool) error {
	executable, err := os.Executable()
	if err == nil {
		options.Program, err = install.Locate(a.Env, executable)
	}
	for _, home := range a.Histories {
		options.Args = append(options.Args, "--history", a.Env.Absolute(home))
	}
	wantsSnippet := isNamed && !write && known[0].IsEditor()
	found := install.Found(known)
	switch {
	case a.Workspace != "":
		return errors.New("--workspace does not go with install: the server is registered for all of your projects")
	case isNamed && options.Hooks && !known[0].HasHooks():
		return errors.New("--hooks works only with " + clientsWithHooks())
	case err != nil:
		return err
	case wantsSnippet && options.Allow:
		return errors.New("--allow-read-only needs --write for an editor")
	case wantsSnippet:
		setup.Out = a.cmd.ErrOrStderr() // The snippet is alone on stdout, so that it can be piped to a file or the clipboard.
		snippet, err := setup.Snippet(known[0], options)
		_, unwritten := a.cmd.OutOrStdout().Write(snippet)
		return cmp.Or(err, unwritten)
	case len(found) > 0:
		return setup.Install(a.cmd.Context(), found, options)
	case !isNamed:
		return errors.New("no coding client was found on PATH or in the home folder; to set one up anyway, name it and add --write")
	case !write:
		return fmt.Errorf("%s is not on PATH and has no %s: install it first, or add --write", known[0].Title, known[0].Folder())
	}
	return setup.Install(a.cmd.Context(), known[:1], options)
}

func (a *app) uninstallCommand() *cobra.Command {
	cmd := a.setupCommand("uninstall", "Remove the server with its hooks and permissions", "every client",
		func(setup install.Setup, known []install.Target, isNamed bool) error {
			if err := setup.Uninstall(a.cmd.Context(), install.Found(known)); err != nil || isNamed {
				return err
			}
			return setup.RemoveCopy(a.Env)
		})
	for _, flag := range []string{"hooks", "allow-read-only", "write"} {
		cmd.Flags().Bool(flag, false, "accepted to mirror install; it changes nothing")
	}
	return cmd
}

// setupCommand gives run the targets of the client that is named, or of all clients.
func (a *app) setupCommand(verb, summary, byDefault string, run func(_ install.Setup, known []install.Target, isNamed bool) error) *cobra.Command {
	ids := clients.IDs(clients.All())
	var dryRun bool
	cmd := &cobra.Command{
		Use:               verb + " [CLIENT]",
		Short:             summary,
		Long:              summary + ", for the current user.\nCLIENT is one of " + strings.Join(ids, ", ") + ".\nWithout it: " + byDefault + ".",
		ValidArgsFunction: complete(1, func() []string { return ids }),
		RunE: func(cmd *cobra.Command, words []string) error {
			if len(words) > 1 {
				return fmt.Errorf("%s takes one client, or none for %s", verb, byDefault)
			}
			isNamed := len(words) > 0
			if !isNamed {
				words = ids
			}
			known, err := install.Targets(a.Env, words...)
			if err != nil {
				return err
			}
			return run(install.Setup{Out: cmd.OutOrStdout(), DryRun: dryRun}, known, isNamed)
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "say what would be done, and do nothing")
	return cmd
}

func clientsWithHooks() string {
	rows := slices.DeleteFunc(clients.All(), func(row clients.Client) bool { return row.Settings[0].Hooks.File == "" })
	return strings.Join(clients.IDs(rows), ", ")
}
