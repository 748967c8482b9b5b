package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/evidence/history"
	"mcp-recover/render"
	"mcp-recover/tools"
)

// hookReply is what a hook prints. Only the user sees SystemMessage, and only the model sees Context.
type hookReply struct {
	SystemMessage string `json:"systemMessage,omitempty"`
	Specific      struct {
		Event   string `json:"hookEventName"`
		Context string `json:"additionalContext"`
	} `json:"hookSpecificOutput"`
}

func hookCommand(service *tools.Service) *cobra.Command {
	return &cobra.Command{
		Use:   "hook",
		Short: "Answer a client's hook: takeovers, edit counts, lost context",
		Long:  "Reads a SessionStart, UserPromptSubmit, PostToolUse or SessionEnd payload on stdin.\nIt always exits 0, so that it never blocks the client.",

		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		Run: func(cmd *cobra.Command, _ []string) {
			if err := answerHook(cmd.Context(), service, cmd.InOrStdin(), cmd.OutOrStdout()); err != nil {
				cmd.PrintErrln("mcp-recover hook:", render.Redact(err.Error()))
			}
		},
	}
}

func answerHook(ctx context.Context, service *tools.Service, in io.Reader, out io.Writer) (err error) {
	defer func() {
		// A panic exits 2, which clients take for a veto, and its value may hold recovered text.
		if recover() != nil {
			err = errors.New("internal error")
		}
	}()
	if file, ok := in.(*os.File); ok && terminal.IsTerminal(file) {
		return errors.New("a client runs this with a JSON payload on stdin; see mcp-recover install --hooks")
	}
	dir := service.Workspace
	if dir != "" && !filepath.IsAbs(dir) {
		dir = filepath.Join(service.Env.Dir, dir)
	}
	event, err := receiveHook(service.Env, dir, in)
	caller := history.Caller{SessionID: event.SessionID, Transcript: event.Transcript}
	var reply hookReply
	switch event.Need {
	case needsReminder:
		reply.SystemMessage, reply.Specific.Context, err = service.Reminder(event.Workspace.Dir, event.Count)
	case needsBrief:
		reply.Specific.Context, err = service.Brief(ctx, event.Workspace.Dir, caller)
	case needsGreeting:
		reply.Specific.Context, err = service.Greeting(ctx, event.Workspace.Dir, caller)
	case needsTakeover:
		reply.SystemMessage, reply.Specific.Context, err = service.Takeover(ctx, event.Workspace.Dir, caller)
	case needsNothing:
	}
	if err != nil || reply.Specific.Context == "" {
		return err
	}
	reply.Specific.Event = event.Name
	return json.NewEncoder(out).Encode(reply)
}
