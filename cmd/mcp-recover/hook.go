package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/project/compact"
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
	p, err := readPayload(in)
	if err != nil {
		return err
	}
	var reply hookReply
	reply.Specific.Event = p.Event
	reply.SystemMessage, reply.Specific.Context, err = actOn(ctx, service, p)
	if err != nil || reply.Specific.Context == "" {
		return err
	}
	return json.NewEncoder(out).Encode(reply)
}

// actOn keeps the edit count, and returns what there is to say about an event.
func actOn(ctx context.Context, service *tools.Service, p hookPayload) (toUser, toModel string, err error) {
	ws, err := p.workspace(service.Env, service.Workspace)
	if err != nil {
		return "", "", err
	}
	caller := history.Caller{Transcript: p.Transcript}
	if id := cmp.Or(p.SessionID, service.Env.Get("CLAUDE_SESSION_ID")); compact.ValidSession(id) {
		caller.SessionID = id
	}
	edits := compact.Counter{Root: ws.Root, Session: caller.SessionID}
	isStart := p.Event == "SessionStart"
	goesOn := p.Event == "UserPromptSubmit" || p.Event == "BeforeAgent" || isStart && p.Source == "resume"
	switch {
	case (p.Event == "PostToolUse" || p.Event == "AfterTool") && p.isEdit():
		schedule, _ := compact.ScheduleFrom(service.Env) // compact_stats names an invalid variable
		count, err := edits.Add(schedule, p.window())
		if err != nil || !schedule.Due(count) {
			return "", "", err
		}
		return service.Reminder(ws.Dir, count)
	case p.Event == "SessionEnd":
		err = edits.Remove()
	case isStart && p.Source == "compact":
		toModel, err = service.Brief(ctx, ws.Dir, caller)
	case isStart && (p.Source == "startup" || p.Source == "clear"):
		toModel, err = service.Greeting(ctx, ws.Dir, caller)
	case goesOn && caller.SessionID != "" && p.AgentID == "":
		// A subagent did not do the work that was taken over, and its notice would not reach its parent.
		return service.Takeover(ctx, ws.Dir, caller)
	}
	return "", toModel, err
}
