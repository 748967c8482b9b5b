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

func (r *reader) scanSecondLog(after time.Time, visit func(kind string, at time.Time, data jsonl.Value)) []history.Problem {
	if len(r.session.Parts) == 0 {
		return nil
	}
	return kit.ScanFile(r.ctx, r.session.Parts[0], func(record jsonl.Record) bool {
		if at := record.Get("timestamp").Time(); at.After(after) {
			visit(record.Get("type").Text(), at, record.Get("data"))
		}
		return true
	})
}

// workspaceOfLogs goes by the folders that the first calls in a window's second logs name. Nothing else on the remote side does.
func (s source) workspaceOfLogs(ctx context.Context, paths ...string) editor.Workspace {
	const mostRecords, enough = 200, 32
	var mentions editor.Mentions
	calls := reader{tasks: map[string]string{}}
	note := func(record jsonl.Value) bool {
		mentions.Add(history.Event{Dir: editor.CleanPath(record.Get("data", "context", "cwd").Text())})
		for request := range record.Get("data", "toolRequests").Items() {
			mentions.Add(calls.loggedCall(request))
		}
		return false
	}
	hasEnough := func(file *kit.File) bool {
		file.First(mostRecords, note)
		return len(mentions) >= enough
	}
	for _, path := range paths {
		if kit.Look(ctx, path, hasEnough) {
			break
		}
	}
	return editor.WorkspaceAt(editor.Location{Path: mentions.Folder(s.home)})
}

func (r *reader) loggedCall(request jsonl.Value) history.Event {
	return r.callOf(request.Get("toolCallId").Text(), modelName(request.Get("name").Text()), argumentsOf(request), "")
}

// readLogAlone reads a chat of which this machine has only the second log.
func (r *reader) readLogAlone() {
	u := unsaved{reader: r}
	r.Report.Problems = append(r.Report.Problems, r.scanSecondLog(time.Time{}, u.add)...)
	r.CloseTurn()
	r.Inaccessible(history.RemoteOutputs)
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
	return cmp.Or(request.Get("arguments").Embedded(), request.Get("arguments"))
}

// see returns what the log has on a call that the chat's file has too.
func (l *secondLog) see(id string) loggedCall {
	logged := l.calls[id]
	l.latest = kit.Later(l.latest, logged.started)
	return logged
}

// unsaved translates the records that are newer than the chat's file.
type unsaved struct {
	*reader
	isOpen bool // the last saved request had not ended, and nothing has followed it yet
	wentOn bool
}

// sendUnsaved reports whether there was any such work after the last saved request, which ended so.
func (r *reader) sendUnsaved(end ending) bool {
	if !r.session.Modified.After(r.saved) {
		return false
	}
	u := unsaved{reader: r, isOpen: end.isOpen}
	// The file's time may have been changed by a copy, so its own records have a say too.
	r.scanSecondLog(slices.MaxFunc([]time.Time{r.saved, r.At, r.second.latest}, time.Time.Compare), u.add)
	if u.wentOn {
		r.Inaccessible(history.UnsavedOutputs)
	}
	return u.wentOn
}

func (u *unsaved) add(kind string, at time.Time, data jsonl.Value) {
	text := strings.TrimSpace(data.Get("content").Ends(history.MaxOutput))
	switch kind {
	case "user.message":
		// A subagent's brief and a terminal's notice look like the user's words.
		text = kit.SortUserText(text, kit.Unmarked).Words
		isSaved := u.isOpen && text == u.lastPrompt
		if text == "" || isSaved || u.child() != "" || u.takeNotice(text) {
			return
		}
		u.goOn(at)
		u.lastPrompt = text
		u.Open = nil
		u.Prompt(history.Event{Text: text})
	case "assistant.message":
		u.goOn(at)
		u.reply(text, data.Get("toolRequests"))
	case "tool.execution_complete":
		if call, isOpen := u.Take(data.Get("toolCallId").Text()); isOpen {
			u.goOn(at)
			u.complete(call, data.Get("success").Bool())
		}
	}
}

// goOn closes the last saved request if it had ended, and otherwise carries it on.
func (u *unsaved) goOn(at time.Time) {
	if u.isOpen {
		u.GoOn()
	} else if !u.wentOn {
		u.CloseTurn()
	}
	u.isOpen, u.wentOn = false, true
	u.AdvanceTo(at)
}

// child returns the subagent that is at work, or "".
func (u *unsaved) child() string {
	for _, call := range slices.Backward(u.Open) {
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
	if child == "" && text != "" {
		u.Hold(schemas.CauseNone, "") // unless a call follows
	}
	for request := range requests.Items() {
		arguments, call := argumentsOf(request), u.loggedCall(request)
		if call.Name == "" {
			continue
		}
		id := u.call(child, call)
		switch todos := arguments.Get("todoList"); {
		case call.Tool == history.Planner && todos.Exists():
			u.send(child, history.Event{Kind: history.Plan, Steps: stepsOf(todos)})
		case call.Tool == history.Delegate:
			u.send(id, history.Event{Kind: history.Spawn, ID: id, Text: kit.BriefOf(call.Text)})
		case child == "" && (arguments.Get("isBackground").Bool() || arguments.Get("mode").Is("async")):
			u.noteBackground(id, "")
		}
	}
}

// complete ends a call with an unknown outcome. Its edits are named, for the disk to confirm.
func (u *unsaved) complete(call kit.OpenCall, success bool) {
	result := history.Event{Status: history.Ended, Edits: call.Edits}
	switch {
	case !success:
		result = kit.WithStatus(history.Failed)
	case slices.Contains(u.background, terminal{call: call.ID}):
		result.Status = history.Background
	case call.Tool == history.Delegate:
		u.send(call.ID, history.Event{Kind: history.TurnEnd, Cause: schemas.CauseNone})
	}
	u.result(call, result)
}
