package opencode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"mcp-recover/evidence/clients/editor"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// reader holds what a thread and its children share.
type reader struct {
	thread     *kit.Thread
	product    *product
	store      store
	dataFolder string // holds the client's log; "" for an export
	damaged    int
}

// stream is what both versions keep while they translate one session: the thread's own, or a child's.
type stream struct {
	*reader
	kit.Stream
	session  session
	root     string      // of the project
	rows     jsonl.Arena // reset at each message
	draft    history.Draft
	undone   bool   // the messages from here on were taken back by /undo
	rewindTo string // the first prompt among them
}

func (s source) Read(ctx context.Context, thread history.Session, emit func(*history.Event)) history.Report {
	r := &reader{thread: kit.NewThread(emit), product: s.product}
	emit(&history.Event{Kind: history.Place, Dir: thread.Dir})
	err := r.readFile(ctx, thread)
	if r.damaged > 0 {
		r.thread.Problem(thread.Path, fmt.Errorf("%d damaged or oversized record(s) skipped", r.damaged))
	}
	if err != nil {
		r.thread.Problem(thread.Path, err)
	}
	return r.thread.Report
}

func (r *reader) readFile(ctx context.Context, thread history.Session) (err error) {
	if _, ok := readSessionFile(thread.Path); ok {
		legacy := legacyStore{ctx: ctx, project: filepath.Dir(thread.Path)}
		r.dataFolder = filepath.Dir(legacy.root())
		return r.readThread(legacy, thread)
	}
	if readExport(ctx, thread.Path, func(e export) { err = r.readThread(e, thread) }) {
		return err
	}
	r.dataFolder = filepath.Dir(thread.Path)
	return databaseFile(thread.Path).Read(ctx, withVersions(func(db database) error {
		version, err := db.storeOf(thread.ID)
		if err != nil {
			return err
		}
		return r.readThread(version, thread)
	}))
}

func (r *reader) readThread(from store, thread history.Session) error {
	r.store = from
	err := r.read(kit.Child{}, thread)
	for child := range r.thread.Children.All() {
		if err == nil && child.ID != thread.ID && history.ValidID(child.ID) {
			err = r.read(child, thread)
		}
	}
	return err
}

// read translates a child's session or, if child is zero, the thread's own.
func (r *reader) read(child kit.Child, thread history.Session) error {
	own, err := sessionIn(r.store, cmp.Or(child.ID, thread.ID))
	s := &stream{reader: r, Stream: r.thread.Stream(child.ID), session: own, root: projectRoot(thread.Dir, own.subpath)}
	s.Dir = thread.Dir
	switch {
	case errors.Is(err, fs.ErrNotExist) && child.ID != "":
		s.Inaccessible(history.SubagentSteps)
		return nil
	case err != nil:
		return err
	case child.ID == "":
		r.findBases(own)
	default:
		child.Task = cmp.Or(child.Task, own.Title)
		s.Spawn(child)
	}
	v1 := &v1Stream{stream: s}
	translate := v1.translate
	if own.isV2 {
		translate = (&v2Stream{stream: s}).translate
	}
	err = walkAhead(r.store, own.ID, func(r row) {
		s.undone = s.undone || r.id != "" && r.id == own.revertedTo
		translate(r)
	})
	v1.finish(err == nil) // it holds nothing of a later version
	s.CloseTurn()
	if err != nil {
		return err
	}
	// What /undo took back stays in the store until the next prompt.
	if s.rewindTo != "" {
		s.Rewind(s.rewindTo)
	}
	return s.claimChildren()
}

// parse returns an absent record for a damaged row.
func (s *stream) parse(r row) jsonl.Value {
	record, _ := s.rows.Parse(r.data)
	if !record.IsObject() {
		s.damaged++
		return jsonl.Value{}
	}
	return record
}

// claimChildren adds the children that no call names: the call failed or was
// cut off first, or a slash command started them. A child's title is its task,
// in version 1 followed by " (@general subagent)".
func (s *stream) claimChildren() error {
	if s.Children.Index("") < 0 && !s.session.isV2 {
		return nil
	}
	found, err := s.store.sessions(byParent, s.session.ID)
	for _, session := range found {
		child := kit.Child{ID: session.ID}
		for _, call := range s.Children {
			if call.ID == "" && (session.Title == call.Task || strings.HasPrefix(session.Title, call.Task+" (@")) {
				child.Call = cmp.Or(child.Call, call.Call)
			}
		}
		s.Children.Add(child)
	}
	return err
}

func projectRoot(dir, subpath string) string {
	return strings.TrimSuffix(files.CleanPath(dir), "/"+subpath)
}

// sendSnapshot names a git tree that the client made of the whole project.
func (s *stream) sendSnapshot(tree jsonl.Value) {
	if !tree.IsString() || s.dataFolder == "" || !history.ValidID(s.session.project) {
		return
	}
	s.Snapshot(func() []history.Copy {
		return []history.Copy{{Path: s.root, Store: filepath.Join(s.dataFolder, "snapshot", s.session.project), Tree: tree.Text()}}
	})
}

// sendPrompt sends the user's words, and notes the first that /undo took back.
func (s *stream) sendPrompt(prompt history.Event) {
	if s.Prompt(prompt) && s.undone && s.rewindTo == "" {
		s.rewindTo = prompt.ID
	}
}

// imageIn returns the path of an attached image, which is "" if it was pasted.
func imageIn(file jsonl.Value) (images []string) {
	if strings.HasPrefix(file.Get("mime").Text(), "image/") {
		return []string{editor.ParseURI(history.SubjectOf(file, "url", "uri")).Path}
	}
	return nil
}

// pluginMark opens or closes the prompts that the oh-my-opencode plugin sends in the user's name.
const pluginMark = "<!-- OMO_INTERNAL_INITIATOR -->"

// pluginMode is the block, <NAME-mode> or [NAME-mode], that a plugin sets off from the user's words with a rule.
var pluginMode = text.Regexp(`(?s)^(?:<[\w-]+-mode>.*?</[\w-]+-mode>|\[[\w-]+-mode\]\n.*?)\s*\n---\n\s*|` +
	`\s*\n---\n\s*<[\w-]+-mode>.*</[\w-]+-mode>[\s-]*$`)

// sortTyped takes from a user's text what a plugin put there, which the client does not mark as synthetic.
func sortTyped(typed string) kit.UserText {
	const opening, closing = "\n<system-reminder>", "</system-reminder>"
	typed = strings.TrimSpace(typed)
	if strings.HasPrefix(typed, pluginMark) || strings.HasSuffix(typed, pluginMark) {
		return kit.UserText{}
	}
	for strings.HasSuffix(typed, closing) && strings.Contains(typed, opening) {
		typed = strings.TrimSpace(typed[:strings.LastIndex(typed, opening)])
	}
	const mostModes = 8
	for range mostModes {
		if strings.Contains(typed, "-mode") {
			typed = pluginMode().ReplaceAllString(typed, "")
		}
	}
	return kit.SortUserText(typed, kit.Unmarked)
}

// unquote undoes what `opencode run` does to an argument with spaces.
func unquote(text string) string {
	inner := strings.TrimSuffix(strings.TrimPrefix(text, `"`), `"`)
	if len(inner) != len(text)-2 || strings.Count(inner, `"`) != strings.Count(inner, `\"`) {
		return text
	}
	return strings.ReplaceAll(inner, `\"`, `"`)
}

// What Kilo writes in the user's name for each choice that it offers after a plan.
const (
	kiloImplement = "Implement the plan above."
	kiloRefine    = "Continue refining the plan. Do not implement yet."
	// In a new session: "Plan file: PATH", this sentence, and notes from the planning session.
	kiloPlanFile = "Plan file: "
	kiloHandover = "Read this file first and treat it as the source of truth for implementation."
)

// kiloChoice translates one of Kilo's stock prompts, and reports whether text was one.
func (s *stream) kiloChoice(id, text string) bool {
	accepted := history.Event{ID: id, Via: history.Accepted, Text: kit.PlanAccepted}
	switch {
	case s.product != kilo:
		return false
	case text == kiloImplement:
		s.sendPrompt(accepted)
	case text == kiloRefine:
		s.sendPrompt(history.Event{ID: id, Via: history.Answered, Text: text})
	case strings.HasPrefix(text, kiloPlanFile) && strings.Contains(text, kiloHandover):
		s.Send(history.Event{Kind: history.Proposal, Path: kit.LineAfter(text, kiloPlanFile), Text: text})
		s.sendPrompt(accepted)
	default:
		return false
	}
	return true
}

// errorCauses are the errors whose name (version 1) or type (version 2) says enough.
var errorCauses = map[string]schemas.Cause{
	"MessageAbortedError":    schemas.CauseUserInterrupt,
	"ContextOverflowError":   schemas.CauseContextOverflow,
	"aborted":                schemas.CauseUserInterrupt,
	"provider.quota":         schemas.CauseUsageLimit,
	"provider.free-limit":    schemas.CauseUsageLimit,
	"provider.chatgpt-limit": schemas.CauseUsageLimit,
}

// holdFailure notes a failed model request. Version 1 nests the details in data, under other names.
func (s *stream) holdFailure(failure jsonl.Value) {
	const longestBody = 4096
	details := cmp.Or(failure.Get("data"), failure)
	kind := history.SubjectOf(failure, "name", "type")
	message := details.Get("message").Ends(history.MaxOutput)
	body := cmp.Or(details.Get("responseBody"), details.Get("response", "body")).Ends(longestBody)
	status := cmp.Or(details.Get("statusCode"), details.Get("status")).Int()
	cause := cmp.Or(errorCauses[kind], history.CauseOfError(status, message+" "+body))
	if strings.Contains(body, "PROMOTION_MODEL_LIMIT_REACHED") { // Kilo's own service
		cause = schemas.CauseUsageLimit
	}
	s.Hold(cause, cmp.Or(message, kind))
	seconds, _ := strconv.Atoi(details.Get("responseHeaders", "retry-after").Text())
	if millis := 1000*seconds + details.Get("retryAfterMs").Int(); millis > 0 && cause == schemas.CauseUsageLimit {
		s.ResetsAt(s.At.Add(time.Duration(millis) * time.Millisecond))
	}
}

// holdEnding notes how the turn ends if this reply is its last.
func (s *stream) holdEnding(reply jsonl.Value, called, refused bool) {
	s.GoOn()
	switch finish, failure := reply.Get("finish"), cmp.Or(reply.Get("retry", "error"), reply.Get("error")); {
	case refused:
		s.Hold(schemas.CauseUserInterrupt, "the user refused a tool call")
	case failure.Exists():
		s.holdFailure(failure)
	case called:
	case finish.Is("stop"):
		s.Hold(schemas.CauseNone, "")
	case finish.Is("length"), finish.Is("content-filter"):
		s.Hold(schemas.CauseAPIError, "the reply was cut off: "+finish.Text())
	}
}

// contextSize adds up a request's tokens; input does not include the cache.
func contextSize(tokens jsonl.Value) int {
	return tokens.Get("input").Int() + tokens.Get("cache", "read").Int() + tokens.Get("cache", "write").Int()
}
