package opencode

import (
	"cmp"
	"context"
	"errors"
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
	product    product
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
	step     step
	undone   bool   // the messages from here on were taken back by /undo
	rewindTo string // the first prompt among them
}

// step is what the agent did in answer to one model request.
type step struct {
	spoke, called bool
	refused       bool // the user turned a call down, which stops the turn
	awaitsChoice  bool // Kilo is asking what to do with a finished plan
}

func (p product) translate(ctx context.Context, thread *kit.Thread) {
	r := &reader{thread: thread, product: p}
	own, path := thread.Stream(""), thread.Session.Path
	own.Place(thread.Session.Dir, history.GitPlace{})
	var err error
	if file, isFile := openFile(ctx, path); isFile {
		r.dataFolder, _ = filepath.Split(file.storage)
		err = r.readThread(file)
	} else {
		r.dataFolder = filepath.Dir(path)
		err = databaseFile(path).Read(ctx, withVersions(func(db database) error {
			version, err := db.storeOf(thread.Session.ID)
			return cmp.Or(err, r.readThread(version))
		}))
	}
	if r.damaged > 0 {
		thread.Note(history.Problem{Kind: history.LostRows, Path: path, Count: r.damaged})
	}
	if err != nil {
		thread.Problem(path, err)
	}
}

func (r *reader) readThread(from store) error {
	r.store = from
	err := r.read(kit.Child{})
	for child := range r.thread.Children.All() {
		if err == nil && child.ID != r.thread.Session.ID && history.ValidID(child.ID) {
			err = r.read(child)
		}
	}
	return err
}

// read translates a child's session or, if child is zero, the thread's own.
func (r *reader) read(child kit.Child) error {
	thread := r.thread.Session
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
	err = walkAhead(r.store, own.ID, func(m message) {
		s.undone = s.undone || m.id != "" && m.id == own.revertedTo
		s.rows.Reset()
		s.step = step{}
		translate(s.parse(m.data), m)
	})
	if err == nil {
		v1.holdLoggedError()
	}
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
func (s *stream) parse(data []byte) jsonl.Value {
	record, _ := s.rows.Parse(data)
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
func (s *stream) holdEnding(reply jsonl.Value) {
	s.GoOn()
	switch finish, failure := reply.Get("finish"), cmp.Or(reply.Get("retry", "error"), reply.Get("error")); {
	case s.step.refused:
		s.Hold(schemas.CauseUserInterrupt, "the user refused a tool call")
	case failure.Exists():
		s.holdFailure(failure)
	case s.step.called:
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
