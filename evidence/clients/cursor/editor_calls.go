package cursor

import (
	"bytes"
	"cmp"
	"path/filepath"
	"strings"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/sqlite"
)

// toolNames stand in where a call's name is missing or new, by the tool's number.
var toolNames = map[int]string{
	7:  "edit_file",
	11: "delete_file",
	15: "run_terminal_command_v2",
	35: "todo_write",
	38: "edit_file_v2",
	43: "create_plan",
	48: "task_v2",
	51: "ask_question",
}

// objectIn returns a field that is JSON inside a string, or has become plain JSON.
func objectIn(data jsonl.Value, key string) jsonl.Value {
	if value := decoded(data.Get(key)); value.IsObject() {
		return value
	}
	return jsonl.Value{}
}

// addCall translates a bubble's toolFormerData, which holds both a call and its result.
func (e *editorChat) addCall(data jsonl.Value, isRejected bool) {
	// The model's own arguments say the most, but newer releases leave them out.
	asked := objectIn(data, "rawArgs")
	name, params := unwrapCall(data.Get("name").Text(), cmp.Or(objectIn(data, "params"), asked))
	_, asked = unwrapCall(data.Get("name").Text(), asked)
	if _, isListed := tools[name]; !isListed {
		name = cmp.Or(toolNames[data.Get("tool").Int()], name)
	}
	outcome := objectIn(data, "result")
	call := callOf(data.Get("toolCallId").Text(), name, params)
	fuller := callOf(call.ID, name, asked)
	call.Text = cmp.Or(call.Text, fuller.Text)
	if len(fuller.Edits) > 0 {
		call.Edits = fuller.Edits
	} else if len(call.Edits) == 1 {
		e.fillEdit(&call.Edits[0], outcome)
	}
	open, _ := e.Take(e.call(call, params).ID)
	e.hasPlan = e.hasPlan || proposesPlan(name)

	result, hasEnded := resultIn(open, data, outcome, isRejected)
	e.last = callEnded
	if !hasEnded {
		e.last = callRunning
	} else if data.Get("status").Is("cancelled") && result.Status == history.CutOff {
		e.last = callStopped
	}
	if call.Tool == history.Delegate && result.Status != history.Refused {
		if child := e.delegate(open, outcome.Get("agentId").Text(), params.Get("prompt").Text()); child != nil {
			e.AdvanceTo(child.At)
			result = kit.Printing(result, child.lastWords)
		}
	}
	if e.isLast {
		e.advanceToLastWrite()
	}
	if result.Status == history.Background {
		result.Path = e.terminalFile(outcome.Get("backgroundShellId"))
	}
	if len(call.Edits) == 1 && result.Status == history.Succeeded {
		result.Copies = func() []history.Copy { return e.copiesOf(call.Edits[0].Path, outcome) }
	}
	if hasEnded {
		e.Result(open, result)
	}
	if hasEnded && result.Status == history.Succeeded {
		e.followUp(open, asked, params, outcome)
	}
}

func (e *editorChat) followUp(call kit.OpenCall, asked, params, outcome jsonl.Value) {
	switch {
	case call.Tool == history.Planner && outcome.Get("finalTodos").Exists():
		e.sendTodos(outcome.Get("finalTodos"), false)
	case call.Tool == history.Planner && asked.Get("todos").Exists():
		e.sendTodos(asked.Get("todos"), asked.Get("merge").Bool())
	case proposesPlan(call.Name):
		if isSet(outcome.Get("accepted")) && !e.isFlagged("hasPendingPlan") {
			e.AcceptPlan()
		}
	case call.Tool == history.Question:
		e.Answer(wordAnswers(outcome.Get("answers"), params))
	}
}

// isSet accepts both ways that a choice is stored: true, and an object.
func isSet(value jsonl.Value) bool { return value.Bool() || value.IsObject() }

func resultIn(call kit.OpenCall, data, outcome jsonl.Value, isRejected bool) (result history.Event, hasEnded bool) {
	if outcome.Exists() {
		result.Output = func() string { return editor.PlainOutput(printed(outcome)) }
	}
	status := data.Get("status")
	switch {
	case isRejected && call.Tool == history.Editor, data.Get("userDecision").Is("rejected"), isSet(outcome.Get("rejected")):
		result.Status = history.Refused
	case status.Is("cancelled"):
		result.Status = history.CutOff
	case status.Is("error"):
		result.Status, result.Exit = history.Failed, 1
		if reason := data.Get("error"); reason.Exists() {
			result.Output = func() string { return cmp.Or(printed(objectIn(data, "error")), reason.Ends(history.MaxOutput)) }
		}
	case status.Is("loading"), !status.Is("completed") && !outcome.Exists():
		return result, false
	case call.Tool == history.Command:
		result.Status, result.Exit = commandStatus(call.Name, outcome)
	}
	return result, true
}

// commandStatus judges a command whose call is "completed", as a failed one's is too.
func commandStatus(name string, outcome jsonl.Value) (status history.Status, exit int) {
	code := cmp.Or(outcome.Get("exitCodeV2"), outcome.Get("exitCode"))
	hasRun := outcome.Get("output").IsString() || outcome.Get("notInterrupted").Bool()
	switch {
	case outcome.Get("backgroundShellId").Exists(), outcome.Get("isRunningInBackground").Bool():
		return history.Background, 0
	case kit.HasAny(outcome.Get("endedReason").Text(), "ABORTED", "TIMEOUT"), code.Int() < 0:
		return history.CutOff, 0
	case code.Int() != 0:
		return history.Failed, code.Int()
	case code.Exists() && !code.IsString():
		return history.Succeeded, 0
	case name == "run_terminal_command_v2" && hasRun && !code.Exists(): // this tool leaves an exit code of 0 out
		return history.Succeeded, 0
	}
	return history.Ended, 0
}

// terminalFile returns the file that a background command prints to, or "".
func (r *reader) terminalFile(shell jsonl.Value) string {
	project := projectOf(r.transcript)
	if project == "" || !shell.Exists() {
		return ""
	}
	path, _ := files.Confine(project, filepath.Join("terminals", kit.Scalar(shell)+".txt"))
	return path
}

// fillEdit works out an edit's texts from the file's content before and after, where only those are stored.
func (e *editorChat) fillEdit(edit *history.Edit, outcome jsonl.Value) {
	before, hasBefore := e.content(outcome.Get("beforeContentId"), history.MaxOutput)
	after, hasAfter := e.content(outcome.Get("afterContentId"), history.MaxOutput)
	switch {
	case !hasAfter || !hasBefore && outcome.Get("beforeContentId").Exists():
	case len(before) == 0:
		edit.Op = history.Write
		edit.New = validText(after)
	default:
		edit.Old, edit.New = changedLines(before, after)
	}
}

// copiesOf returns a file as it was before and after an edit, where the database has that.
func (e *editorChat) copiesOf(path string, outcome jsonl.Value) []history.Copy {
	var copies []history.Copy
	for _, key := range []string{"beforeContentId", "afterContentId"} {
		if text, found := e.content(outcome.Get(key), sqlite.MaxValue); found {
			copies = append(copies, history.Copy{Path: path, Before: key == "beforeContentId", Text: func() string { return string(text) }})
		}
	}
	return copies
}

// content loads a file's text by a key that came from a record, and so must not lead to any other kind of row.
func (e *editorChat) content(key jsonl.Value, limit int64) (text []byte, found bool) {
	if !strings.HasPrefix(key.Text(), "composer.content.") {
		return nil, false
	}
	text, err := e.db.Value(chatRecords, key.Text(), limit)
	return text, err == nil && text != nil
}

// changedLines leaves out the lines that two texts share at their start and at their end.
func changedLines(before, after []byte) (removed, added string) {
	start := 0
	for start < min(len(before), len(after)) && before[start] == after[start] {
		start++
	}
	start = bytes.LastIndexByte(before[:start], '\n') + 1
	before = before[start:]
	after = after[start:]
	shared := 0
	for shared < min(len(before), len(after)) && before[len(before)-1-shared] == after[len(after)-1-shared] {
		shared++
	}
	_, sharedLines, _ := bytes.Cut(before[len(before)-shared:], []byte("\n"))
	return validText(before[:len(before)-len(sharedLines)]), validText(after[:len(after)-len(sharedLines)])
}

func validText(text []byte) string { return strings.ToValidUTF8(string(text), "\uFFFD") }
