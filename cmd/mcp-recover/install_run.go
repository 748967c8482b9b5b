package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/install"
	"mcp-recover/evidence/host"
	"mcp-recover/render"
)

// setupWords say how a target's set-up has ended.
type setupWords struct{ done, needless string }

var (
	installWords   = setupWords{done: "Installed. Start a new session to use it.", needless: "Already installed; nothing changed."}
	uninstallWords = setupWords{done: "Uninstalled.", needless: "Not installed; nothing changed."}
)

// A setupRun carries out install or uninstall, and says what it does.
type setupRun struct {
	cmd    *cobra.Command
	dryRun bool
}

func newSetupRun(cmd *cobra.Command) setupRun {
	dryRun, _ := cmd.Flags().GetBool("dry-run")
	return setupRun{cmd: cmd, dryRun: dryRun}
}

func (r setupRun) say(line string) { _, _ = fmt.Fprintln(r.cmd.OutOrStdout(), line) }

// announce words an order, such as "edit FILE to ...", as about to happen or as left undone.
func (r setupRun) announce(order string) string {
	if r.dryRun {
		return "Would " + order
	}
	return "> " + order
}

// each goes on after a target has failed, and names the failures in its error.
func (r setupRun) each(targets []install.Target, words setupWords, plan func(install.Target) (install.Plan, error)) error {
	var failed []string
	for _, target := range targets {
		if err := r.cmd.Context().Err(); err != nil {
			return err
		}
		r.say(target.Title)
		planned, err := plan(target)
		if err == nil {
			err = r.carryOut(planned, words)
		}
		if err != nil && len(targets) == 1 {
			return err
		}
		if err != nil {
			r.say("  Failed: " + render.Redact(err.Error()))
			failed = append(failed, target.Title)
		}
	}
	if len(failed) > 0 {
		return fmt.Errorf("%s failed for %d of %d: %s", r.cmd.Name(), len(failed), len(targets), strings.Join(failed, ", "))
	}
	return nil
}

func (r setupRun) carryOut(plan install.Plan, words setupWords) error {
	announce := func(step install.Step) { r.say("  " + r.announce(step.Order)) }
	switch {
	case len(plan.Steps) == 0:
		r.say("  " + words.needless)
	case r.dryRun:
		for _, step := range plan.Steps {
			announce(step)
		}
	default:
		if err := plan.Apply(r.cmd.Context(), announce, r.leaveToUser); err != nil {
			return err
		}
		if len(plan.Obstacles) > 0 {
			words.done = "The settings are written."
		}
		r.say("  " + words.done)
	}
	for _, obstacle := range plan.Obstacles {
		r.say("  But " + obstacle + ". That setting was left as it is.")
	}
	for _, note := range plan.Notes {
		r.say("  " + note)
	}
	return nil
}

func (r setupRun) leaveToUser(file *install.Unwritable) {
	if len(file.Entry) == 0 {
		r.say("  Not done, since " + file.Reason.Error() + ". Make this change by hand.")
		return
	}
	r.say("  Not done, since " + file.Reason.Error() + ". Merge this into it by hand:\n\n" + string(file.Entry))
}

func (r setupRun) copyProgram(program install.Program, say func(string)) error {
	if program.Source == "" {
		return nil
	}
	say(r.announce("copy the program to " + program.Path + ", since a package cache does not last"))
	if r.dryRun {
		return nil
	}
	return program.Copy()
}

// removeCopy is for when no client starts the program any more.
func (r setupRun) removeCopy(env host.Env) error {
	path := install.CopyPath(env)
	if _, err := os.Lstat(path); err != nil {
		return nil
	}
	r.say(r.announce("delete " + path))
	if r.dryRun {
		return nil
	}
	return install.RemoveCopy(env)
}
