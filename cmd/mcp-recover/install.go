package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/install"
	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/host"
	"mcp-recover/tools"
)

func installCommand(service *tools.Service) *cobra.Command {
	cmd := setupCommand("install", "Register the server with coding clients", "every client that is installed")
	cmd.Example = "  mcp-recover install --hooks --allow-read-only\n  mcp-recover install codex --dry-run\n  mcp-recover install cursor --write"
	var options install.Options
	cmd.Flags().BoolVar(&options.Hooks, "hooks", false, "also run the hook on prompts, after edits and when a\nsession starts or ends ("+clientsWithHooks()+")")
	cmd.Flags().BoolVar(&options.Allow, "allow-read-only", false, "let the tools that only read run without a prompt")
	write := cmd.Flags().Bool("write", false, "edit the settings of CLIENT even if it is an editor,\nor was not found")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if service.Workspace != "" {
			return errors.New("--workspace does not go with install: the server is registered for all of your projects")
		}
		known, err := knownTargets(service.Env, args)
		if err != nil {
			return err
		}
		named := len(args) > 0
		if named && options.Hooks && !known[0].HasHooks() {
			return errors.New("--hooks works only with " + clientsWithHooks())
		}
		program, err := completeOptions(&options, service)
		if err != nil {
			return err
		}
		run := newSetupRun(cmd)
		if named && !*write && known[0].SnippetPlace() != "" {
			return printSnippet(run, known[0], program, options)
		}
		targets, err := installedTargets(known, named, *write)
		if err != nil {
			return err
		}
		if err := run.copyProgram(program, run.say); err != nil {
			return err
		}
		return run.each(targets, installWords, func(target install.Target) (install.Plan, error) {
			return target.Install(cmd.Context(), options)
		})
	}
	return cmd
}

// completeOptions adds what does not come from install's own flags.
func completeOptions(options *install.Options, service *tools.Service) (install.Program, error) {
	for _, dir := range service.Histories {
		absolute, err := filepath.Abs(dir)
		if err != nil {
			return install.Program{}, err
		}
		options.Args = append(options.Args, "--history", absolute)
	}
	executable, err := os.Executable()
	if err != nil {
		return install.Program{}, err
	}
	program, err := install.Locate(service.Env, executable)
	options.Program = program.Path
	options.Variables = install.Variables(clients.All())
	return program, err
}

// printSnippet leaves the snippet alone on stdout, so that it can be piped to a file or the clipboard.
func printSnippet(run setupRun, editor install.Target, program install.Program, options install.Options) error {
	if options.Allow {
		return errors.New("--allow-read-only needs --write for an editor")
	}
	sayAside := func(line string) { run.cmd.PrintErrln(line) }
	snippet, err := editor.Snippet(options)
	if err != nil {
		return err
	}
	if err := run.copyProgram(program, sayAside); err != nil {
		return err
	}
	sayAside("Add this to " + editor.SnippetPlace() + ". With --write it is added for you.")
	_, err = run.cmd.OutOrStdout().Write(snippet)
	return err
}

// installedTargets keeps the targets that are on this machine. With write, a named client always has one.
func installedTargets(known []install.Target, named, write bool) ([]install.Target, error) {
	found := foundTargets(known)
	switch {
	case len(found) > 0:
		return found, nil
	case !named:
		return nil, errors.New("no coding client was found on PATH or in the home folder; to set one up anyway, name it and add --write")
	case write:
		return known[:1], nil
	}
	return nil, fmt.Errorf("%s is not on PATH and has no %s: install it first, or add --write", known[0].Title, known[0].Folder())
}

func uninstallCommand(service *tools.Service) *cobra.Command {
	cmd := setupCommand("uninstall", "Remove the server with its hooks and permissions", "every client")
	for _, flag := range []string{"hooks", "allow-read-only", "write"} {
		cmd.Flags().Bool(flag, false, "accepted to mirror install; it changes nothing")
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		known, err := knownTargets(service.Env, args)
		if err != nil {
			return err
		}
		run := newSetupRun(cmd)
		targets := foundTargets(known)
		if len(targets) == 0 {
			run.say(uninstallWords.needless)
		}
		if err := run.each(targets, uninstallWords, install.Target.Uninstall); err != nil || len(args) > 0 {
			return err
		}
		return run.removeCopy(service.Env)
	}
	return cmd
}

func setupCommand(verb, summary, byDefault string) *cobra.Command {
	ids := clients.IDs(clients.All())
	cmd := &cobra.Command{
		Use:       verb + " [CLIENT]",
		Short:     summary,
		Long:      summary + ", for the current user.\nCLIENT is one of " + strings.Join(ids, ", ") + ".\nWithout it: " + byDefault + ".",
		ValidArgs: ids,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 1 {
				return fmt.Errorf("%s takes one client, or none for %s", verb, byDefault)
			}
			return nil
		},
	}
	cmd.Flags().Bool("dry-run", false, "say what would be done, and do nothing")
	return cmd
}

// knownTargets returns the targets of the client that args names, or of all clients.
func knownTargets(env host.Env, args []string) ([]install.Target, error) {
	rows := clients.All()
	if len(args) > 0 {
		row, err := clients.Find(rows, args[0])
		if err != nil {
			return nil, err
		}
		rows = []clients.Client{row}
	}
	var all []install.Target
	for _, row := range rows {
		targets, err := install.Targets(env, row)
		if err != nil {
			return nil, err
		}
		all = append(all, targets...)
	}
	return all, nil
}

func foundTargets(known []install.Target) []install.Target {
	return slices.DeleteFunc(slices.Clone(known), func(target install.Target) bool { return !target.Found() })
}

func clientsWithHooks() string {
	rows := slices.DeleteFunc(clients.All(), func(row clients.Client) bool { return row.Settings[0].Hooks.File == "" })
	return strings.Join(clients.IDs(rows), ", ")
}
