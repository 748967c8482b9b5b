package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/internal/install"
	"mcp-recover/evidence/host"
	"mcp-recover/render"
	"mcp-recover/tools"
)

func installCommand(service *tools.Service) *cobra.Command {
	cmd := setupCommand("install", "Register the server with a coding client")
	cmd.Example = "  mcp-recover install claude-code --hooks\n  mcp-recover install codex --dry-run\n  mcp-recover install cursor"
	hooks := cmd.Flags().Bool("hooks", false, "also run the hook after edits and when a session starts or ends (claude-code, codex)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if service.Workspace != "" {
			return errors.New("--workspace does not go with install: the server is registered for all of your projects")
		}
		program, err := ownPath(service.Env)
		if err != nil {
			return err
		}
		options := install.Options{Program: program, Hooks: *hooks}
		for _, dir := range service.Histories {
			if dir, err = filepath.Abs(dir); err != nil {
				return err
			}
			options.Args = append(options.Args, "--history", dir)
		}
		plan, err := install.Install(service.Env, args[0], options)
		if err != nil {
			return err
		}
		return carryOut(cmd, service.Env, plan, "Installed. Start a new "+args[0]+" session to use it.", "Already installed; nothing changed.")
	}
	return cmd
}

func uninstallCommand(service *tools.Service) *cobra.Command {
	cmd := setupCommand("uninstall", "Remove the server and its hooks from a coding client")
	cmd.Flags().Bool("hooks", false, "accepted to mirror install; the hooks are always removed")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		plan, err := install.Uninstall(service.Env, args[0])
		if err != nil {
			return err
		}
		return carryOut(cmd, service.Env, plan, "Uninstalled.", "Not installed; nothing changed.")
	}
	return cmd
}

func setupCommand(verb, summary string) *cobra.Command {
	targets := strings.Join(install.Targets(), ", ")
	cmd := &cobra.Command{
		Use:       verb + " CLIENT",
		Short:     summary,
		Long:      summary + ", for the current user.\nCLIENT is one of " + targets + ".",
		ValidArgs: install.Targets(),
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("%s takes one client: %s", verb, targets)
			}
			return nil
		},
	}
	cmd.Flags().Bool("dry-run", false, "say what would be done, and do nothing")
	return cmd
}

func carryOut(cmd *cobra.Command, env host.Env, plan install.Plan, done, needless string) error {
	say := func(line string) { _, _ = fmt.Fprintln(cmd.OutOrStdout(), line) }
	if plan.Snippet != "" {
		// The snippet is alone on stdout, so that it can be piped to a file or the clipboard.
		cmd.PrintErrln(strings.Join(plan.Notes, "\n"))
		_, err := fmt.Fprint(cmd.OutOrStdout(), plan.Snippet)
		return err
	}
	dryRun, _ := cmd.Flags().GetBool("dry-run")
	for _, step := range plan.Steps {
		if dryRun {
			say("Would " + step.String())
			continue
		}
		say("> " + step.String())
		if err := step.Apply(cmd.Context(), env); err != nil && step.Optional {
			cmd.PrintErrln("warning:", render.Redact(err.Error()))
		} else if err != nil {
			return err
		}
	}
	if len(plan.Steps) > 0 && !dryRun {
		say(done)
	} else if len(plan.Steps)+len(plan.Notes) == 0 {
		say(needless)
	}
	for _, note := range plan.Notes {
		say(note)
	}
	return nil
}

// ownPath is absolute because a client's PATH may differ from the shell's. It
// prefers the entry on PATH: a package manager keeps that link across upgrades.
func ownPath(env host.Env) (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	if linked, found := env.Program("mcp-recover"); found && sameFile(linked, path) {
		return linked, nil
	}
	if strings.Contains(path, string(filepath.Separator)+"go-build") {
		return "", errors.New("this is a temporary build from go run: use go install ./cmd/mcp-recover, then run that program")
	}
	return path, nil
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}
