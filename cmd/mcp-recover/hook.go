package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/evidence/project/compact"
	"mcp-recover/render"
	"mcp-recover/tools"
)

const maxPayload = 64 << 20

var editTools = []string{"Edit", "Write", "MultiEdit", "NotebookEdit", "apply_patch", "write_file", "replace"}

type hookPayload struct {
	Event      string          `json:"hook_event_name"`
	SessionID  string          `json:"session_id"`
	AgentID    string          `json:"agent_id"` // only from a subagent
	Transcript string          `json:"transcript_path"`
	Dir        string          `json:"cwd"`
	Source     string          `json:"source"`
	Tool       string          `json:"tool_name"`
	Input      json.RawMessage `json:"tool_input"`
	Context    struct {
		Window int `json:"context_window_size"`
	} `json:"context_window"`
}

// hookReply is what a hook prints. Only the user sees SystemMessage, and only the model sees Context.
type hookReply struct {
	SystemMessage string `json:"systemMessage,omitempty"`
	Specific      struct {
		Event   string `json:"hookEventName"`
		Context string `json:"additionalContext"`
	} `json:"hookSpecificOutput"`
}

func (a *app) hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook",
		Short: "Answer a client's hook: takeovers, edit counts, lost context",
		Long:  "Reads a SessionStart, UserPromptSubmit, PostToolUse or SessionEnd payload on stdin.\nIt always exits 0, so that it never blocks the client.",

		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		Run: func(cmd *cobra.Command, _ []string) {
			if err := answerHook(cmd.Context(), a.Service, cmd.InOrStdin(), cmd.OutOrStdout()); err != nil {
				cmd.PrintErrln("mcp-recover hook:", render.Redact(err.Error()))
			}
		},
	}
}

// answerHook reads one payload. An error never quotes it.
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
	// PowerShell pipes a byte order mark. A field of an unexpected type costs only that field.
	text := transform.NewReader(io.LimitReader(in, maxPayload), unicode.BOMOverride(transform.Nop))
	var p hookPayload
	if json.NewDecoder(text).Decode(&p) != nil && p.Event == "" {
		return errors.New("stdin is not a hook's JSON payload")
	}
	var reply hookReply
	reply.Specific.Event = p.Event
	reply.SystemMessage, reply.Specific.Context, err = p.act(ctx, p.narrow(*service))
	if err != nil || reply.Specific.Context == "" {
		return err
	}
	return json.NewEncoder(out).Encode(reply)
}

// narrow gives the service the payload's session, and its project unless a flag names one.
func (p hookPayload) narrow(s tools.Service) *tools.Service {
	project := cmp.Or(s.Env.Get("CLAUDE_PROJECT_DIR"), p.Dir)
	if info, err := os.Stat(project); err != nil || !info.IsDir() {
		project = s.Env.Dir
	}
	s.Workspace = cmp.Or(s.Workspace, project)
	s.Caller = history.Caller{Transcript: p.Transcript}
	if id := cmp.Or(p.SessionID, s.Env.Get("CLAUDE_SESSION_ID")); compact.ValidSession(id) {
		s.Caller.SessionID = id
	}
	return &s
}

// act keeps the edit count, and returns what there is to say about the event.
func (p hookPayload) act(ctx context.Context, service *tools.Service) (toUser, toModel string, err error) {
	setting, err := service.Setting()
	edits := compact.Counter{Root: setting.Workspace.Root, Session: setting.Caller.SessionID}
	isStart := p.Event == "SessionStart"
	goesOn := p.Event == "UserPromptSubmit" || p.Event == "BeforeAgent" || isStart && p.Source == "resume"
	switch {
	case err != nil:
	case (p.Event == "PostToolUse" || p.Event == "AfterTool") && p.isEdit():
		schedule := compact.ScheduleFrom(service.Env, &host.Remarks{}) // compact_stats names an invalid variable
		count, err := edits.Add(schedule, p.window())
		if err != nil || !schedule.Due(count) {
			return "", "", err
		}
		toUser, toModel = tools.Reminder(setting, count)
	case p.Event == "SessionEnd":
		err = edits.Remove()
	case isStart && p.Source == "compact":
		toModel, err = service.Brief(ctx)
	case isStart && (p.Source == "startup" || p.Source == "clear"):
		toModel = tools.Greeting(ctx, setting)
	case goesOn && setting.Caller.SessionID != "" && p.AgentID == "":
		// A subagent did not do the work that was taken over, and its notice would not reach its parent.
		toUser, toModel = tools.News(ctx, setting)
	}
	return toUser, toModel, err
}

// isEdit includes the patches that Codex applies from its shell tool.
func (p hookPayload) isEdit() bool {
	if p.Tool == "Bash" {
		return bytes.Contains(p.Input, []byte("apply_patch")) && bytes.Contains(p.Input, []byte("*** Begin Patch"))
	}
	return slices.Contains(editTools, p.Tool)
}

// window returns the size of the conversation's context window, or 0. A subagent has a window of its own.
func (p hookPayload) window() int {
	if p.AgentID != "" {
		return 0
	}
	return max(p.Context.Window, 0)
}
