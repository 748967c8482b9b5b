package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"mcp-recover/cmd/mcp-recover/launch"
	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/evidence/clients"
	"mcp-recover/render"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

// promptBudget is twice a tool result's, since the agent has no tool to fetch more with.
const promptBudget = 8000

// A handover is what `continue` and `run` share: the app's session, as it was last recovered, on its way to another client.
type handover struct {
	*app
	terminal.View // on stderr, since stdout is for the prompt or the client

	maxTokens int
	// enclosing is the id of the session in which the command was typed, if that is the one meant.
	enclosing string
	// reopened is the id of the session that is told only the news, if any.
	reopened string
	found    *schemas.Recovery // a Complete one
}

// args say that the old session is given up, as running the command does. Its question stands for the tool's.
func (h *handover) args() schemas.RecoverArgs {
	args := h.session
	args.Intent = schemas.IntentContinue
	args.SourceAbandoned = true
	args.Confirmed = true
	args.MaxTokens = h.maxTokens
	return args
}

func (h *handover) recover(ctx context.Context) error {
	found, err := tools.Handover(h.reopened).Call(ctx, h.Service, h.args())
	if err != nil {
		return err
	}
	h.View = h.view(h.cmd.ErrOrStderr())
	h.found = render.Complete(found)
	if conversation := &h.found.Liveness.Conversation; h.found.Source.SessionID == h.enclosing && conversation.Status == schemas.LiveActive {
		conversation.Status = schemas.LiveUnknown // What it is busy with is this command.
	}
	return nil
}

// obstacle says why the recovery cannot be handed over, or is nil.
func (h *handover) obstacle() error {
	live := render.Line(render.LiveWork(h.found))
	switch {
	case !render.HasWork(h.found):
		reason := "no conversation of that session can be read"
		if !h.namesSession() {
			reason = "no " + searchFailure(h.filter())
		}
		return errors.New(render.Line(render.Remark(reason, h.found.Skipped[:min(len(h.found.Skipped), 1)]...)))
	case len(h.found.Liveness.GitLocks) > 0: // waiting never helps, and the text has the remedy
		return errors.New(live)
	case live != "":
		return fmt.Errorf("%s; run this again once it has stopped", live)
	}
	return nil
}

func (h *handover) namesSession() bool {
	return h.session.SessionID != "" || h.session.Transcript != ""
}

// restoreFirst offers to bring lost edits back, and recovers again.
func (h *handover) restoreFirst(ctx context.Context) error {
	if !render.NeedsRestore(h.found) {
		return nil
	}
	h.session.SessionID = h.found.Source.SessionID
	plan, err := h.planRestore(ctx, nil)
	if err != nil {
		return err
	}
	if err := h.offerRestore(ctx, h.View, plan); err != nil {
		return err
	}
	h.Tell("\n")
	return h.recover(ctx)
}

// opening starts a client in the session's project, with the recovery as its prompt.
func (h *handover) opening() launch.Opening {
	found := h.found
	return launch.Opening{
		Dir:      cmp.Or(found.Source.Workspace, found.Root, h.Env.Dir),
		Handover: h.prompt(),
		Pointer:  func(file string) string { return render.Pointer(found, file) },
	}
}

func (h *handover) prompt() string {
	client := h.found.Source.Client
	if note := render.CarriedNote(h.found); note != nil {
		client = note.Client
	}
	// The commands must work in the agent's shell, which may be in another folder.
	var commands terminal.Commands
	for _, home := range h.Histories {
		commands.Flags = append(commands.Flags, "--history", h.Env.Absolute(home))
	}
	if h.session.Transcript != "" {
		commands.Flags = append(commands.Flags, "--transcript", h.Env.Absolute(h.session.Transcript))
	}
	program, err := os.Executable()
	_, isOnPath := h.Env.Program(terminal.Program)
	return render.Prompt(render.Handover{
		Recovery:       h.found,
		Title:          clients.Title(clients.All(), client),
		ReturnsTo:      h.reopened,
		ShowCommand:    commands.Line("show", h.found.Source.SessionID),
		RestoreCommand: commands.Line("restore", h.found.Source.SessionID),
		ProgramFolder:  render.If(!isOnPath && err == nil, filepath.Dir(program)),
	})
}
