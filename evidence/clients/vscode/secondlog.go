package vscode

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients/editor"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

// secondLog is what the extension's own log knows of the last request. That log
// has no outputs and calls a failure a success, so it only fills gaps: the
// times and arguments of a request that has not ended, and the last minute of
// work, which VS Code had not yet saved.
type secondLog struct {
	calls  map[string]loggedCall
	latest time.Time
}

type loggedCall struct {
	arguments      jsonl.Value
	started, ended time.Time
}

// How many of the last request's calls are looked up in the second log, and how much of their arguments is kept.
const (
	maxLoggedCalls = 10_000
	maxLoggedBytes = 4 << 20
)

func (r *reader) scanSecondLog(after time.Time, visit func(kind string, at time.Time, data jsonl.Value)) (problems []string) {
	if len(r.session.Parts) == 0 {
		return nil
	}
	return jsonl.ScanFile(r.ctx, r.session.Parts[0], func(record jsonl.Record) bool {
		if at := record.Get("timestamp").Time(); at.After(after) {
			visit(record.Get("type").Text(), at, record.Get("data"))
		}
		return true
	})
}

// folderOfLog returns the folder that a second log's first calls worked in, or "". Nothing else on the remote side names it.
func (s source) folderOfLog(ctx context.Context, path string) string {
	const mostRecords = 200
	var mentions editor.Mentions
	var stated string
	calls := reader{tasks: map[string]string{}}
	kit.ScanStart(ctx, path, mostRecords, func(record jsonl.Value) bool {
		for request := range record.Get("data", "toolRequests").Items() {
			mentions.Add(calls.loggedCall(request))
		}
		stated = editor.CleanPath(record.Get("data", "context", "cwd").Text())
		return stated != ""
	})
	return cmp.Or(stated, mentions.Folder(s.home))
}

func (r *reader) loggedCall(request jsonl.Value) history.Event {
	return r.callOf(request.Get("toolCallId").Text(), modelName(request.Get("name").Text()), argumentsOf(request), "")
}

// readLogAlone reads a chat of which this machine has only the second log.
func (r *reader) readLogAlone() {
	var end ending
	u := unsaved{reader: r, end: &end}
	r.Report.Problems = append(r.Report.Problems, u.read(time.Time{})...)
	r.endTurn(end)
	r.Inaccessible("the outputs of its calls and perhaps its first prompt, which VS Code keeps on the machine that shows the window")
}

// readSecondLog does not report damage: the chat is whole without that log.
func (r *reader) readSecondLog(since time.Time) secondLog {
	log := secondLog{calls: map[string]loggedCall{}}
	room := maxLoggedBytes
	r.scanSecondLog(since, func(kind string, at time.Time, data jsonl.Value) {
		for request := range data.Get("toolRequests").Items() {
			logged := loggedCall{started: at}
			if arguments := argumentsOf(request).Raw(); len(arguments) <= room {
				room -= len(arguments)
				logged.arguments, _ = jsonl.Parse(arguments)
			}
			if len(log.calls) < maxLoggedCalls {
				log.calls[request.Get("toolCallId").Text()] = logged
			}
		}
		id := data.Get("toolCallId").Text()
		if logged, isKnown := log.calls[id]; isKnown && kind == "tool.execution_complete" {
			logged.ended = at
			log.calls[id] = logged
		}
	})
	return log
}

func argumentsOf(request jsonl.Value) jsonl.Value {
	if arguments := request.Get("arguments"); arguments.IsObject() {
		return arguments
	}
	return request.Get("arguments").Embedded()
}

// see returns what the log has on a call that the chat's file has too.
func (l *secondLog) see(id string) loggedCall {
	logged := l.calls[id]
	if logged.started.After(l.latest) {
		l.latest = logged.started
	}
	return logged
}

// unsaved translates the records that are newer than the chat's file.
type unsaved struct {
	*reader
	end    *ending // of the last saved request, until it is sent or overtaken
	wentOn bool
	spoke  bool // the last reply asked for no tool
}

// sendUnsaved reports whether there was any such work. It then settles the last saved request's ending itself.
func (r *reader) sendUnsaved(end *ending) bool {
	if !r.session.Modified.After(r.saved) {
		return false
	}
	// The file's time may have been changed by a copy, so its own records have a say too.
	known := slices.MaxFunc([]time.Time{r.saved, r.At, end.at, r.second.latest}, time.Time.Compare)
	u := unsaved{reader: r, end: end}
	u.read(known)
	if u.wentOn {
		r.Inaccessible("the outputs of the last calls, which VS Code had not yet saved")
	}
	return u.wentOn
}

func (u *unsaved) read(after time.Time) (problems []string) {
	problems = u.scanSecondLog(after, u.add)
	if u.spoke {
		*u.end = ending{cause: schemas.CauseNone}
	}
	return problems
}

func (u *unsaved) add(kind string, at time.Time, data jsonl.Value) {
	text := strings.TrimSpace(data.Get("content").Ends(history.MaxOutput))
	switch kind {
	case "user.message":
		// A subagent's brief and a terminal's notice look like the user's words.
		text = kit.SortUserText(text, kit.Unmarked).Words
		isInjected := text == "" || u.child() != "" || u.takeNotice(text)
		isSaved := !u.end.isOver() && text == u.lastPrompt
		if isInjected || isSaved {
			return
		}
		if u.spoke {
			u.EndTurn(schemas.CauseNone, "")
		}
		u.goOn(at)
		u.lastPrompt = text
		u.unanswered = nil
		u.Send(history.Event{Kind: history.Prompt, Text: text})
	case "assistant.message":
		u.goOn(at)
		u.reply(text, data.Get("toolRequests"))
	case "tool.execution_complete":
		u.complete(at, data)
	}
}

// goOn closes the last saved request if it had ended, and otherwise carries it on.
func (u *unsaved) goOn(at time.Time) {
	if u.end.isOver() {
		u.endTurn(*u.end)
	}
	*u.end = ending{}
	u.wentOn = true
	u.spoke = false
	u.AdvanceTo(at)
}

// child returns the subagent that is at work, or "".
func (u *unsaved) child() string {
	for _, call := range slices.Backward(u.unanswered) {
		if call.Tool == history.Delegate {
			return call.ID
		}
	}
	return ""
}

func (u *unsaved) reply(text string, requests jsonl.Value) {
	child := u.child()
	if text != "" && text != u.lastMessage {
		u.send(child, history.Event{Kind: history.Message, Text: text})
	}
	u.spoke = child == "" && text != ""
	for request := range requests.Items() {
		u.spoke = false
		arguments := argumentsOf(request)
		call := u.loggedCall(request)
		if call.ID == "" || call.Name == "" {
			continue
		}
		u.send(child, call)
		if todos := arguments.Get("todoList"); call.Tool == history.Planner && todos.Exists() {
			u.send(child, history.Event{Kind: history.Plan, Steps: stepsOf(todos)})
		}
		if call.Tool == history.Delegate {
			u.send(call.ID, history.Event{Kind: history.Spawn, ID: call.ID, Text: kit.BriefOf(call.Text)})
		}
		if child == "" && (arguments.Get("isBackground").Bool() || arguments.Get("mode").Is("async")) {
			u.noteBackground(call.ID, "")
		}
		call.Child = child
		u.unanswered = append(u.unanswered[max(0, len(u.unanswered)-maxHeld):], call)
	}
}

// complete ends a call with an unknown outcome. Its edits are named, for the disk to confirm.
func (u *unsaved) complete(at time.Time, data jsonl.Value) {
	index := slices.IndexFunc(u.unanswered, func(call history.Event) bool { return data.Get("toolCallId").Is(call.ID) })
	if index < 0 {
		return
	}
	call := u.unanswered[index]
	u.unanswered = slices.Delete(u.unanswered, index, index+1)
	u.goOn(at)
	result := history.Event{Kind: history.Result, ID: call.ID, Status: history.Ended, Edits: call.Edits}
	if !data.Get("success").Bool() {
		result = history.Event{Kind: history.Result, ID: call.ID, Status: history.Failed, Exit: 1}
	} else if slices.Contains(u.background, terminal{call: call.ID}) {
		result.Status = history.Background
	} else if call.Tool == history.Delegate {
		u.send(call.ID, history.Event{Kind: history.TurnEnd, Cause: schemas.CauseNone})
	}
	u.send(call.Child, result)
}
