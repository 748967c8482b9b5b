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

// secondLog is what the extension's own log knows of the last request's calls, by id. That
// log has no outputs and calls a failure a success, so it only fills gaps: the times and
// arguments of a request that has not ended, and the last minute of work, which VS Code had not yet saved.
type secondLog map[string]loggedCall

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
	if len(r.Session.Parts) == 0 {
		return nil
	}
	return kit.ScanFile(r.ctx, r.Session.Parts[0], func(record jsonl.Record) bool {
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
	note := func(record jsonl.Value) bool {
		mentions.Add(history.Event{Dir: editor.CleanPath(record.Get("data", "context", "cwd").Text())})
		for request := range record.Get("data", "toolRequests").Items() {
			mentions.Add(tasks{}.loggedCall(request))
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

func (t tasks) loggedCall(request jsonl.Value) history.Event {
	return t.callOf(request.Get("toolCallId").Text(), modelName(request.Get("name").Text()), argumentsOf(request), "")
}

// readLogAlone reads a chat of which this machine has only the second log.
func (r *reader) readLogAlone() {
	r.Report.Problems = append(r.Report.Problems, r.scanSecondLog(time.Time{}, r.addLogged)...)
	r.CloseTurn()
	r.Inaccessible(history.RemoteOutputs)
}

// readSecondLog does not report damage: the chat is whole without that log.
func (r *reader) readSecondLog(since time.Time) secondLog {
	log := secondLog{}
	room := maxLoggedBytes
	r.scanSecondLog(since, func(kind string, at time.Time, data jsonl.Value) {
		for request := range data.Get("toolRequests").Items() {
			logged := loggedCall{started: at}
			if arguments := argumentsOf(request).Raw(); len(arguments) <= room {
				room -= len(arguments)
				logged.arguments, _ = jsonl.Parse(arguments)
			}
			if len(log) < maxLoggedCalls {
				log[request.Get("toolCallId").Text()] = logged
			}
		}
		id := data.Get("toolCallId").Text()
		if logged, isKnown := log[id]; isKnown && kind == "tool.execution_complete" {
			logged.ended = at
			log[id] = logged
		}
	})
	return log
}

func argumentsOf(request jsonl.Value) jsonl.Value {
	return cmp.Or(request.Get("arguments").Embedded(), request.Get("arguments"))
}

// sendUnsaved sends the records that are newer than the chat's file. That may have been copied, so its own records have a say too.
func (r *reader) sendUnsaved() {
	savedUntil := kit.Later(r.saved, r.At)
	if r.Session.Modified.After(r.saved) {
		r.scanSecondLog(savedUntil, r.addLogged)
	}
	if r.At.After(savedUntil) {
		r.Inaccessible(history.UnsavedOutputs)
	}
}

func (r *reader) addLogged(kind string, at time.Time, data jsonl.Value) {
	text := strings.TrimSpace(data.Get("content").Ends(history.MaxOutput))
	child := "" // the subagent that is at work
	for _, call := range r.Open {
		if call.Tool == history.Delegate {
			child = call.ID
		}
	}
	switch kind {
	case "user.message":
		// A subagent's brief and a terminal's notice look like the user's words.
		text = kit.SortUserText(text, kit.Unmarked).Words
		isSaved := text == r.openPrompt
		r.openPrompt = ""
		if text != "" && !isSaved && child == "" && !r.takeNotice(text) {
			r.AdvanceTo(at)
			r.delivered = text
			r.forgetCalls()
			r.Prompt(history.Event{Text: text})
		}
	case "assistant.message":
		r.goOn(at)
		r.addLoggedReply(child, text, data.Get("toolRequests"))
	case "tool.execution_complete":
		for owner, stream := range r.streams {
			if call, isOpen := stream.Take(data.Get("toolCallId").Text()); isOpen {
				r.goOn(at)
				r.in(owner).Result(call, r.loggedResult(call, data.Get("success").Bool()))
			}
		}
	}
}

// goOn carries the last saved request on.
func (r *reader) goOn(at time.Time) {
	r.AdvanceTo(at)
	r.GoOn()
	r.openPrompt = ""
}

func (r *reader) addLoggedReply(child, text string, requests jsonl.Value) {
	if text != r.lastMessage {
		r.in(child).Say(text)
	}
	if child == "" && text != "" {
		r.Hold(schemas.CauseNone, "") // unless a call follows
	}
	for request := range requests.Items() {
		arguments, call := argumentsOf(request), r.tasks.loggedCall(request)
		if call.Name == "" {
			continue
		}
		if id := r.start(child, call, arguments, true); child == "" && (arguments.Get("isBackground").Bool() || arguments.Get("mode").Is("async")) {
			r.noteBackground(id, "")
		}
	}
}

// loggedResult has an unknown outcome. The call's edits are named, for the disk to confirm.
func (r *reader) loggedResult(call kit.OpenCall, success bool) history.Event {
	switch {
	case !success:
		return kit.WithStatus(history.Failed)
	case slices.Contains(r.background, terminal{call: call.ID}):
		return kit.WithStatus(history.Background)
	case call.Tool == history.Delegate:
		r.in(call.ID).EndTurn(schemas.CauseNone, "")
	}
	return history.Event{Status: history.Ended, Edits: call.Edits}
}
