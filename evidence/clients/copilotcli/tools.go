package copilotcli

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/sqlite"
	"mcp-recover/internal/text"
)

var editor = kit.Tool{Is: history.Editor, Path: "path", Old: "old_str", New: "new_str", Content: "file_text"}

var tools = kit.Tools{
	"bash":               {Is: history.Command, Text: "command", Shell: "bash"},
	"powershell":         {Is: history.Command, Text: "command", Shell: "powershell"},
	"edit":               editor,
	"create":             editor,
	"insert":             editor,
	"str_replace":        editor,
	"str_replace_editor": editor,
	"apply_patch":        {Is: history.Editor, Patch: "input|patch"},
	"sql":                {Text: "description"},
	"update_todo":        {Is: history.Planner},
	"task":               {Is: history.Delegate, Text: "description|name"},
	"ask_user":           {Is: history.Question},
	"exit_plan_mode":     kit.PlanApproval,
	kit.AnyOther:         {Text: "path|pattern|query|url|skill|intent|description"},
}

func (r *reader) call(data jsonl.Value) {
	args := data.Get("arguments")
	if embedded := args.Embedded(); embedded.IsObject() {
		args = embedded
	}
	call := tools.Call(data.Get("toolCallId").Text(), data.Get("toolName").Text(), args)
	switch {
	case call.Tool == history.Editor && args.Get("command").Is("view"):
		call = history.Event{ID: call.ID, Name: call.Name, Text: args.Get("path").Text()}
	case call.Tool == history.Editor:
		r.takePlanEdits(&call)
	case call.Name == "sql" && changesTodos(args.Get("query").Text()):
		call = history.Event{ID: call.ID, Name: call.Name, Tool: history.Planner}
	case call.Name == "update_todo":
		r.Plan(kit.Checklist(args.Get("todos").Text()))
	}
	r.inTurn = true
	open := r.Call(call)
	// The shell that it polls or names for itself, or its question.
	open.Note = history.SubjectOf(args, "shellId", "sessionId", "question", "message")
	if mode := args.Get("mode"); mode.Is("async") || mode.Is("background") || args.Get("async").Bool() {
		open.Status = history.Background
	}
}

// takePlanEdits turns the changes to session-state/<id>/plan.md into a Proposal.
func (r *reader) takePlanEdits(call *history.Event) {
	call.Edits = slices.DeleteFunc(call.Edits, func(edit history.Edit) bool {
		file := files.CleanPath(edit.Path)
		isPlan := path.Base(file) == "plan.md" && path.Base(path.Dir(path.Dir(file))) == "session-state"
		if isPlan {
			r.Revise(edit)
		}
		return isPlan
	})
	if len(call.Edits) == 0 {
		call.Tool = history.Planner
	}
}

func (r *reader) result(data jsonl.Value) {
	call, isOpen := r.Take(data.Get("toolCallId").Text())
	if !isOpen {
		return
	}
	printed := data.Get("result", "content")
	if !printed.Exists() {
		printed = data.Get("error", "message")
	}
	result := history.Event{Output: kit.OutputOf(printed)}
	switch code := data.Get("error", "code"); {
	case code.Is("rejected"), code.Is("denied"):
		result.Status = history.Refused
	case call.Tool == history.Command:
		result = r.runResult(call, data, printed)
	case !data.Get("success").Bool():
		result.Status = history.Failed
		result.Exit = 1
	case call.Tool == history.Delegate:
		result.Status = call.Status
	}
	r.Result(call, result)
	switch result.Status {
	case history.Refused:
		_, feedback, _ := strings.Cut(printed.Text(), "User feedback: ")
		r.Answer(feedback)
	case history.Succeeded:
		r.followUp(call, data, printed)
	}
}

func (r *reader) followUp(call kit.OpenCall, data, printed jsonl.Value) {
	switch call.Name {
	case "sql":
		if call.Tool == history.Planner && r.Child == "" && r.todos() != nil {
			r.Plan(r.todos())
		}
	case "ask_user":
		if label, answer, _ := strings.Cut(printed.Text(), ": "); label == "User responded" || label == "User selected" {
			r.Answer(kit.AnswerTo(call.Note, answer))
		}
	case "exit_plan_mode":
		if strings.HasPrefix(printed.Text(), "Plan approved") {
			r.AcceptPlan()
		}
	case "read_bash", "read_powershell", "write_bash", "write_powershell":
		if result, _ := commandResult(data, printed); result.Status != history.Ended {
			r.LateResult(shellName(call.Note), result)
		}
	case "stop_bash", "stop_powershell":
		r.LateResult(shellName(call.Note), kit.WithStatus(history.CutOff))
	}
}

// shellName is the alias of the call whose command runs in a shell. Shells are numbered, or named by the model.
func shellName(id string) string { return "shell " + id }

// runResult goes by the exit code: success only says that the tool worked.
func (r *reader) runResult(call kit.OpenCall, data, printed jsonl.Value) history.Event {
	result, trailer := commandResult(data, printed)
	switch {
	case result.Status != history.Ended:
	case !data.Get("success").Bool():
		result.Status = history.CutOff
	case call.Status == history.Background, kit.HasAny(trailer, "still running", "background"):
		shell := kit.WordAfter(strings.TrimSuffix(trailer, ">"), "shellId: ")
		result.Status = history.Background
		r.Alias(call.ID, shellName(cmp.Or(shell, call.Note)))
	}
	return result
}

// commandResult falls back on the trailer, which is all that older releases have. Without any code, the status is Ended.
func commandResult(data, printed jsonl.Value) (result history.Event, trailer string) {
	_, trailer = splitTrailer(printed.Ends(2048))
	result = kit.WithCode(cmp.Or(kit.Scalar(data.Get("shellExecution", "exitCode")), kit.Between(trailer, "exit code ", ">")), history.Ended)
	result.Output = func() string {
		output, _ := splitTrailer(printed.Ends(history.MaxOutput))
		return output
	}
	return result, trailer
}

// splitTrailer takes off the client's closing remark, such as <shellId: 0 completed with exit code 1>.
func splitTrailer(text string) (output, trailer string) {
	text = strings.TrimRight(text, "\r\n")
	at := strings.LastIndexByte(text, '\n')
	if kit.HasAnyPrefix(text[at+1:], []string{"<shellId", "<exited", "<command"}) {
		return text[:max(at, 0)], text[at+1:]
	}
	return text, ""
}

var (
	namesTodos = text.Regexp(`(?i)\btodos\b`)
	writes     = text.Regexp(`(?i)\b(insert|update|delete|replace)\b`)
)

func changesTodos(query string) bool {
	return namesTodos().MatchString(query) && writes().MatchString(query)
}

// readTodos returns the list as it stands now, or nil if it cannot be read. The
// log has only the model's SQL, and recovered text is never run, so this one
// state is sent for every statement that changed the list.
func (r *reader) readTodos(ctx context.Context, folder string) (steps []history.Step) {
	const name = "session.db"
	var path string
	err := fs.ErrNotExist
	if folder != "" {
		path, err = files.Confine(folder, name)
	}
	if err == nil {
		err = sqlite.File{Path: path, Tables: []string{"todos"}, MayCopy: true}.ReadSettled(ctx, func(db *sqlite.DB) error {
			steps = []history.Step{}
			return db.Each("SELECT title, status FROM todos ORDER BY rowid LIMIT 1000", func(row sqlite.Row) error {
				steps = append(steps, history.NewStep(row.Text(0), row.Text(1)))
				return nil
			})
		})
	}
	switch {
	case err == nil:
		return steps
	case errors.Is(err, fs.ErrNotExist):
		r.Inaccessible(history.TodoList)
	default:
		r.Problem(filepath.Join(folder, name), err)
	}
	return nil
}
