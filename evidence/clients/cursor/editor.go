package cursor

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/sqlite"
	"mcp-recover/schemas"
)

// What a bubble is, by its type and its capabilityType.
const (
	userBubble     = 1
	summaryBubble  = 22
	thinkingBubble = 30
)

// firstWithRunMark is the version of a chat from which a turn under way sets unfinishedRunAt.
const firstWithRunMark = 16

// editorChat translates one chat of the editor's database.
type editorChat struct {
	*conversation
	db       *sqlite.DB
	record   jsonl.Value
	failures []ending        // oldest first; they are kept out of the chat's list
	rejected map[string]bool // the bubbles whose edit the user turned down

	isLast     bool // the bubble in hand is the last
	last       act
	hasPlan    bool // this turn proposed a plan
	hasOrphans bool // a rewritten prompt has left bubbles behind
}

// act is the last thing that happened in a chat.
type act int

const (
	spoke act = iota
	prompted
	callRunning
	callStopped
	callEnded
)

func (c *conversation) readEditorChat(db *sqlite.DB) error {
	record, err := db.JSON(chatRecords, chatPrefix+c.id)
	if err != nil || !record.IsObject() {
		return cmp.Or(err, fmt.Errorf("the record of chat %s: %w", c.id, fs.ErrNotExist))
	}
	e := &editorChat{conversation: c, db: db, record: record, rejected: map[string]bool{}}
	for _, blocks := range record.Get("codeBlockData").Fields() {
		for _, block := range blocks.Fields() {
			if block.Get("status").Is("rejected") {
				e.rejected[block.Get("bubbleId").Text()] = true
			}
		}
	}
	if c.id == c.session.ID {
		workspaceIn(record).Enter(c.Thread)
	}
	for id := range record.Get("subagentComposerIds").Items() {
		c.subagents = append(c.subagents, id.Text())
	}
	headers := slices.Collect(record.Get("fullConversationHeadersOnly").Items())
	if len(headers) == 0 {
		headers = slices.Collect(record.Get("conversation").Items()) // the oldest chats hold their bubbles
	}
	if err := e.readUnlisted(headers); err != nil {
		return err
	}
	c.AdvanceTo(kit.Millis(record.Get("createdAt")))
	lost := 0
	for i, header := range headers {
		bubble, err := e.bubble(header)
		if c.ctx.Err() != nil || err != nil && !errors.Is(err, sqlite.ErrTooLarge) {
			return cmp.Or(c.ctx.Err(), err)
		}
		if !bubble.IsObject() {
			lost++
		}
		e.isLast = i == len(headers)-1
		e.add(header.Get("bubbleId").Text(), bubble)
	}
	if lost > 0 {
		c.Note(history.Problem{Kind: history.LostRows, Path: db.Path, Count: lost})
	}
	e.conclude()
	return nil
}

func (e *editorChat) bubble(header jsonl.Value) (jsonl.Value, error) {
	if header.Get("text").Exists() {
		return header, nil
	}
	return e.db.JSON(chatRecords, bubblePrefix(e.id)+header.Get("bubbleId").Text())
}

// timeOf returns when a bubble was made, or zero.
func timeOf(bubble jsonl.Value) time.Time {
	created := bubble.Get("createdAt")
	return cmp.Or(created.Time(), kit.Millis(created), kit.Millis(bubble.Get("timingInfo", "clientRpcSendTime")))
}

// readUnlisted looks for errors among the latest bubbles that the chat's list leaves out.
func (e *editorChat) readUnlisted(headers []jsonl.Value) error {
	const most = 200
	listed := make(map[string]bool, len(headers))
	for _, header := range headers {
		listed[header.Get("bubbleId").Text()] = true
	}
	ids, err := keysAfter(e.db, bubblePrefix(e.id), -1)
	unlisted := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return listed[id] })
	for _, id := range unlisted[:min(len(unlisted), most)] {
		bubble, _ := e.db.JSON(chatRecords, bubblePrefix(e.id)+id) // it is no part of the conversation
		at := timeOf(bubble)
		e.lastRecorded = kit.Later(e.lastRecorded, at)
		e.hasOrphans = e.hasOrphans || bubble.Get("type").Int() == userBubble
		if at.IsZero() && id == ids[0] && !e.record.Get("status").Is("completed") {
			at = e.session.Modified
		}
		if details := bubble.Get("errorDetails"); details.IsObject() && !at.IsZero() {
			e.failures = append(e.failures, failureIn(details, at))
		}
	}
	slices.SortFunc(e.failures, func(a, b ending) int { return a.at.Compare(b.at) })
	return err
}

func failureIn(details jsonl.Value, at time.Time) ending {
	reported := decoded(details.Get("error"))
	message := cmp.Or(reported.Get("details", "title").Text(), details.Get("message").Ends(history.MaxOutput))
	end := failure(cmp.Or(reported.Get("error").Text(), reported.Ends(200)), message)
	end.at = at
	return end
}

// noteFailuresBefore takes the errors that came before a time. Whatever the agent does next overrides them.
func (e *editorChat) noteFailuresBefore(limit time.Time) {
	for len(e.failures) > 0 && e.failures[0].at.Before(limit) {
		if e.hasBegun {
			e.AdvanceTo(e.failures[0].at)
			e.hold(e.failures[0])
		}
		e.failures = e.failures[1:]
	}
}

func (e *editorChat) add(id string, bubble jsonl.Value) {
	at := timeOf(bubble)
	e.noteFailuresBefore(at)
	text := bubble.Get("text").Ends(history.MaxOutput)
	if bubble.Get("type").Int() == userBubble {
		e.startTurn(at, text, bubble)
		return
	}
	e.AdvanceTo(at) // times may be out of order; the list is not
	switch bubble.Get("capabilityType").Int() {
	case summaryBubble:
		e.summaries = append(e.summaries, cmp.Or(text, summaryIn(bubble.Get("conversationSummary")), e.summaryOfLast(id)))
	case thinkingBubble:
		e.Inaccessible(history.Reasoning)
	default:
		if text != "" {
			e.last = spoke
			e.say(text)
		}
	}
	if data := bubble.Get("toolFormerData"); data.Get("name").Exists() || data.Get("tool").Exists() {
		e.addCall(data, e.rejected[id])
	}
	if details := bubble.Get("errorDetails"); details.IsObject() {
		e.hold(failureIn(details, at))
	}
}

func (e *editorChat) startTurn(at time.Time, text string, bubble jsonl.Value) {
	if e.last == callStopped && e.Held() == "" {
		e.Hold(schemas.CauseUserInterrupt, "")
	}
	e.endTurn()
	e.AdvanceTo(at)
	e.last = prompted
	e.hasPlan = false
	prompt := history.Event{Text: text}
	for image := range bubble.Get("images").Items() {
		prompt.Images = append(prompt.Images, editor.CleanPath(image.Get("path").Text()))
	}
	if bubble.Get("isSimulatedMsg").Bool() && !isPlanApproval(text) { // such as the news that a background task has ended
		prompt = history.Event{}
	}
	e.prompt(prompt)
}

// summaryOfLast returns the one summary that the chat's record keeps, if no later compaction has replaced it.
func (e *editorChat) summaryOfLast(id string) string {
	summary := summaryIn(e.record.Get("latestConversationSummary"))
	if summary == "" {
		return ""
	}
	headers := slices.Collect(e.record.Get("fullConversationHeadersOnly").Items())
	for _, header := range slices.Backward(headers) {
		if header.Get("bubbleId").Is(id) {
			break
		}
		if bubble, _ := e.bubble(header); bubble.Get("capabilityType").Int() == summaryBubble {
			return ""
		}
	}
	return summary
}

// summaryIn unwraps a summary, which releases have nested in objects and in strings.
func summaryIn(value jsonl.Value) string {
	for range 3 {
		if value = decoded(value); value.IsObject() {
			value = value.Get("summary")
		}
	}
	return value.Ends(history.MaxOutput)
}

// conclude takes what the chat's record says of its present state.
func (e *editorChat) conclude() {
	e.noteFailuresBefore(kit.Later(e.lastRecorded, e.session.Modified).Add(time.Millisecond))
	e.lastRecorded = kit.Later(e.lastRecorded, e.At)
	e.advanceToLastWrite()
	e.delegateRest() // while the database is open
	if todos := e.record.Get("todos"); !e.hasTodos && !e.hasOrphans && todos.Len() > 0 {
		e.sendTodos(stepsOf(todos), false)
	}
	e.Usage(e.record.Get("contextTokensUsed").Int(), e.record.Get("contextTokenLimit").Int())
	for item := range e.record.Get("queueItems").Items() {
		if text := history.SubjectOf(item, "text", "query"); text != "" {
			e.queued = append(e.queued, text)
		}
	}
	if !e.isCutShort() && e.hasBegun {
		e.holdLastEnding()
	}
}

// advanceToLastWrite dates the chat's last event: a bubble has only the time at which it began.
func (e *editorChat) advanceToLastWrite() {
	if written := lastWritten(e.record); !written.After(e.session.Modified) {
		e.AdvanceTo(written)
	}
}

func (e *editorChat) holdLastEnding() {
	switch status := e.record.Get("status"); {
	case e.hasPlan && e.isFlagged("hasPendingPlan"):
		e.Hold(schemas.CauseAwaitingUser, "its plan waits for approval")
	case e.last == callRunning && e.isFlagged("hasBlockingPendingActions"):
		e.Hold(schemas.CauseAwaitingUser, "a call waits for the user")
	case e.last == callStopped:
		e.Hold(schemas.CauseUserInterrupt, "")
	case e.last == callRunning, status.Is("generating"), e.record.Get("unfinishedRunAt").Float() > 0:
		e.GoOn()
	case status.Is("completed") && e.last != prompted: // whatever the list of chats says, which can lag
		e.Hold(schemas.CauseNone, "")
	case e.isFlagged("unfinishedRunAt"):
		e.GoOn()
	case status.Is("aborted") && e.record.Get("_v").Int() >= firstWithRunMark:
		e.Hold(schemas.CauseUserInterrupt, "")
		e.endIsGuess = true
	case status.Is("aborted"): // which is also how a turn under way is saved
		e.GoOn()
	}
}

// isFlagged reports whether the chat's record, or its entry in the list of chats, sets a field.
func (e *editorChat) isFlagged(field string) bool {
	flag := e.record.Get(field)
	if !flag.Exists() {
		flag = e.listEntry().Get(field)
	}
	return flag.Bool() || flag.Float() > 0
}

func (e *editorChat) listEntry() jsonl.Value {
	// Find has reported what is wrong with the lists, and a release has only some of them.
	if entry, _ := e.db.JSON(chatHeaders, e.id); entry.Exists() {
		return entry
	}
	list, _ := e.db.JSON(editor.Settings, "composer.composerHeaders")
	for entry := range list.Get("allComposers").Items() {
		if entry.Get("composerId").Is(e.id) {
			return entry
		}
	}
	return jsonl.Value{}
}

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
		e.sendTodos(stepsOf(outcome.Get("finalTodos")), false)
	case call.Tool == history.Planner && asked.Get("todos").Exists():
		e.sendTodos(stepsOf(asked.Get("todos")), asked.Get("merge").Bool())
	case proposesPlan(call.Name):
		if isSet(outcome.Get("accepted")) && !e.isFlagged("hasPendingPlan") {
			e.AcceptPlan()
		}
	case call.Tool == history.Question:
		e.Answer(kit.AnswersIn(outcome.Get("answers"), params.Get("questions")))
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
