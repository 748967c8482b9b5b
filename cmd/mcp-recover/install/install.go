// Package install registers the server, its hooks and its permissions with
// coding clients, for the current user, and takes them out again. What it knows
// of a client comes from that client's row in the table.
package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/host"
	"mcp-recover/render"
)

// name is what the server, its program and its plugin are called.
const name = "mcp-recover"

// Options says what to register.
type Options struct {
	Program Program
	Args    []string // the server's arguments; with none, an existing entry keeps its own
	Hooks   bool     // ignored for a client that has none
	Allow   bool     // let the read-only tools run without a question
}

// A Setup carries out install or uninstall, and says what it does.
type Setup struct {
	Out    io.Writer
	DryRun bool
}

// A task is what is done with each target, and the words for how that has ended.
type task struct {
	verb, done, needless string
	plan                 func(Target) *plan
}

const notInstalled = "Not installed; nothing changed."

// Install registers the server with each target.
func (s Setup) Install(ctx context.Context, targets []Target, options Options) error {
	if err := s.copyProgram(options.Program); err != nil {
		return err
	}
	plan := func(t Target) *plan { return t.planInstall(ctx, options) }
	return s.each(ctx, targets, task{"install", "Installed. Start a new session to use it.", "Already installed; nothing changed.", plan})
}

// Uninstall removes the server, its hooks and its permissions from each target.
func (s Setup) Uninstall(ctx context.Context, targets []Target) error {
	if len(targets) == 0 {
		s.say(notInstalled)
	}
	return s.each(ctx, targets, task{"uninstall", "Uninstalled.", notInstalled, func(t Target) *plan { return t.planUninstall(ctx) }})
}

// Snippet returns a settings file that lists the server and nothing else, and says where an editor's user pastes it.
func (s Setup) Snippet(editor Target, options Options) ([]byte, error) {
	if err := s.copyProgram(options.Program); err != nil {
		return nil, err
	}
	s.say("Add this to " + editor.settings.Servers.Snippet + ". With --write it is added for you.")
	// An editor may start the server outside the project.
	command := slices.Concat([]string{options.Program.Path, "--workspace", "${workspaceFolder}"}, options.Args)
	return editJSON(nil, false, editor.put(editor.newServer(command...)))
}

// each goes on after a target has failed, and names the failures in its error.
func (s Setup) each(ctx context.Context, targets []Target, job task) error {
	var failed []string
	for _, target := range targets {
		if err := ctx.Err(); err != nil {
			return err
		}
		s.say(target.Title)
		if err := s.carryOut(target, job); err != nil && len(targets) == 1 {
			return err
		} else if err != nil {
			s.say("  Failed: " + render.Redact(err.Error()))
			failed = append(failed, target.Title)
		}
	}
	if len(failed) > 0 {
		return fmt.Errorf("%s failed for %d of %d: %s", job.verb, len(failed), len(targets), strings.Join(failed, ", "))
	}
	return nil
}

// carryOut succeeds only if the settings, read again, leave nothing to do: a client's exit status proves little.
func (s Setup) carryOut(target Target, job task) error {
	p := job.plan(target)
	if p.err != nil {
		return p.err
	}
	var byHand error
	for _, next := range p.steps {
		err := s.take("  ", next)
		if file, ok := errors.AsType[*unwritable](err); ok {
			s.say("  " + file.advice())
			byHand = err
		} else if err != nil {
			return err
		}
	}
	switch {
	case byHand != nil:
		return byHand
	case len(p.steps) == 0:
		s.say("  " + job.needless)
	case !s.DryRun:
		if left := job.plan(target); left.err != nil {
			return left.err
		} else if len(left.steps) > 0 {
			return fmt.Errorf("the settings do not show the change when read back; it remains to %s", left.steps[0].order)
		}
		if len(p.obstacles) > 0 {
			job.done = "The settings are written."
		}
		s.say("  " + job.done)
	}
	for _, obstacle := range p.obstacles {
		s.say("  But " + obstacle + ". That setting was left as it is.")
	}
	for _, note := range missing([]string{""}, p.notes) {
		s.say("  " + note)
	}
	return nil
}

// take announces a step, and takes it unless this is a dry run.
func (s Setup) take(margin string, next step) error {
	if s.DryRun {
		s.say(margin + "Would " + next.order)
		return nil
	}
	s.say(margin + "> " + next.order)
	return next.apply()
}

func (s Setup) copyProgram(program Program) error {
	if program.source == "" {
		return nil
	}
	return s.take("", step{"copy the program to " + program.Path + ", since a package cache does not last", program.copy})
}

// RemoveCopy is for when no client starts the program any more. The copy's folder goes too, if nothing else is in it.
func (s Setup) RemoveCopy(env host.Env) error {
	path := copyPath(env)
	if !exists(path) {
		return nil
	}
	return s.take("", step{"delete " + path, func() error {
		err := os.Remove(path)
		_ = os.Remove(path + ".old")
		_ = os.Remove(filepath.Dir(path))
		return err
	}})
}

func (s Setup) say(line string) { _, _ = fmt.Fprintln(s.Out, line) }
