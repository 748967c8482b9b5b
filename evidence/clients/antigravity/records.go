package antigravity

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// reader translates one conversation: the thread's own, or a child's. Nothing links
// a result to its call but its place, so a call's id is the step that should answer it.
type reader struct {
	kit.Stream
	prompts []int  // the steps of those that stand
	early   []step // results that were written before the step that called for them
	tasks   string // the content of task.md, the todo list
}

// step is a result, apart from its record.
type step struct {
	index   int
	status  string
	printed string
	code    string // a command's exit code, in newer files
}

const maxMessage = 4096

func translate(ctx context.Context, thread *kit.Thread) {
	read(ctx, thread.Stream(""), thread.Session.Path)
	brain := filepath.Dir(folderOf(thread.Session.Path))
	for child := range thread.Children.All() {
		if !history.ValidID(child.ID) || child.ID == thread.Session.ID || thread.ReadsTail() || ctx.Err() != nil {
			continue
		}
		for _, log := range transcriptOf(filepath.Join(brain, child.ID)) {
			read(ctx, thread.ChildStream(child), log)
		}
	}
}

func read(ctx context.Context, stream kit.Stream, log string) {
	r := reader{Stream: stream}
	r.Place(r.Session.Dir, history.GitPlace{})
	r.Scan(ctx, log, r.record)
	r.Finish()
}

// timeOf returns when a step ended, if it says so, and otherwise when it began.
func timeOf(record jsonl.Value) time.Time {
	const stampsLength = 128
	start := record.Get("content").Word()
	ended, _ := time.Parse(time.RFC3339, kit.LineAfter(string(start[:min(len(start), stampsLength)]), "\nCompleted At: "))
	return kit.Later(record.Get("created_at").Time(), ended)
}

func (r *reader) record(record jsonl.Value) {
	r.AdvanceTo(timeOf(record))
	index := record.Get("step_index").Int()
	switch kind := record.Get("type"); string(kind.Word()) {
	case "USER_INPUT":
		r.userInput(index, record)
	case "PLANNER_RESPONSE":
		r.response(index, record)
	case "SYSTEM_MESSAGE":
		r.report(messageIn(record))
	case "CHECKPOINT":
		r.checkpoint(record.Get("content").Ends(history.MaxOutput))
	case "ERROR_MESSAGE":
		r.errorMessage(index, record)
	default:
		// Each kind of tool has a type of result of its own.
		if record.Get("source").Is("MODEL") {
			r.result(stepOf(index, record))
		} else if !record.Get("source").Is("USER_EXPLICIT") { // what the user viewed or changed in the editor
			r.Unrecognized(kind, "CONVERSATION_HISTORY", "EPHEMERAL_MESSAGE", "KNOWLEDGE_ARTIFACTS", "KNOWLEDGE_GENERATION", "DIRECTORY_RULES")
		}
	}
}

func stepOf(index int, record jsonl.Value) step {
	printed := kit.WithoutFirstLines(record.Get("content").Ends(history.MaxOutput), "Created At: ", "Completed At: ")
	result := step{index: index, status: record.Get("status").Ends(maxMessage), printed: printed, code: kit.Scalar(record.Get("exit_code"))}
	if failure := record.Get("error").Ends(maxMessage); failure != "" || record.Get("type").Is("ERROR_MESSAGE") {
		result.status = "ERROR"
		result.printed = cmp.Or(strings.TrimSpace(result.printed), failure)
	}
	return result
}

func (r *reader) userInput(index int, record jsonl.Value) {
	if r.Child == "" && !record.Get("source").Is("USER_EXPLICIT") {
		return
	}
	r.CloseCalls(history.CutOff) // a stop leaves no other trace
	// After a rewind, the steps are numbered anew from there.
	if at, _ := slices.BinarySearch(r.prompts, index); at < len(r.prompts) {
		r.Rewind(strconv.Itoa(r.prompts[at]))
		r.prompts = r.prompts[:at]
	}
	said := record.Get("content").Ends(history.MaxOutput)
	said, _, _ = kit.CutLast(said, "\n<ADDITIONAL_METADATA>")
	comments, request, _ := strings.Cut(said, "<USER_REQUEST>") // on a plan, or its approval
	request, _, _ = kit.CutLast(request, "</USER_REQUEST>")
	prompt := history.Event{ID: strconv.Itoa(index), Text: kit.JoinLines(strings.TrimSpace(comments), strings.TrimSpace(request))}
	for medium := range record.Get("media").Items() {
		prompt.Images = append(prompt.Images, kit.PathOf(medium.Get("uri").Ends(maxMessage)))
	}
	if r.Prompt(prompt) {
		r.prompts = append(r.prompts, index)
	}
}

func (r *reader) response(index int, record jsonl.Value) {
	r.CloseCalls(history.Ended)
	if record.Get("thinking").Exists() {
		r.Inaccessible(history.Reasoning)
	}
	r.Usage(kit.Sum(record, "input_tokens", "cache_read_tokens", "cache_creation_tokens"), 0)
	if said := record.Get("content").Ends(history.MaxOutput); record.Get("status").Is("DONE") {
		r.Reply(said)
	} else if r.Say(said) {
		r.GoOn()
	}
	answer := index
	for recorded := range record.Get("tool_calls").Items() {
		answer++
		r.call(strconv.Itoa(answer), recorded, record.Get("truncated_fields").Len() > 0)
	}
	early := r.early
	r.early = nil
	for _, result := range early {
		if index < result.index && result.index <= answer {
			r.result(result)
		}
	}
}

// messageIn returns who sent a system message, and what it says.
func messageIn(record jsonl.Value) (sender, said string) {
	if !record.Get("type").Is("SYSTEM_MESSAGE") {
		return "", ""
	}
	_, message, _ := strings.Cut(record.Get("content").Ends(history.MaxOutput), "[Message] ")
	head, said, _ := strings.Cut(message, " content=")
	said, _, _ = kit.CutLast(said, "</SYSTEM_MESSAGE>")
	return kit.WordAfter(head, "sender="), strings.TrimSpace(said)
}

// report takes word from a subagent, or of the end of a command in the background.
func (r *reader) report(sender, said string) {
	if r.IsSubagent(sender) {
		r.LateResult(sender, kit.WithText(history.Succeeded, said))
		return
	}
	switch ending, printed, _ := strings.Cut(said, " with result:"); {
	case strings.HasSuffix(ending, " finished"):
		r.LateResult(sender, commandResult(step{printed: printed}))
	case strings.HasSuffix(ending, " was canceled"):
		r.LateResult(sender, kit.WithStatus(history.CutOff))
	}
}

func (r *reader) checkpoint(summary string) {
	// The first is taken a few steps into a conversation, when nothing has been left out.
	if !strings.HasPrefix(summary, "{{ CHECKPOINT 0 }}") {
		if strings.HasPrefix(summary, "{{ CHECKPOINT ") {
			_, summary, _ = strings.Cut(summary, "}}")
		}
		r.Compact(strings.TrimSpace(summary))
	}
}

// errorMessage is about a call that could not be made, or else about the request to the model.
func (r *reader) errorMessage(index int, record jsonl.Value) {
	failure := stepOf(index, record)
	if len(r.Open) > 0 && !record.Get("error_code").Exists() || strings.Contains(failure.printed, "invalid tool call") {
		r.result(failure)
		return
	}
	message := cmp.Or(record.Get("error").Ends(maxMessage), failure.printed)
	r.HoldError(record.Get("error_code").Int(), message)
}
