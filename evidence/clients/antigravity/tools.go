package antigravity

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
)

var tools = kit.Tools{
	"run_command":                {Is: history.Command, Text: "CommandLine", Dir: "Cwd"},
	"write_to_file":              {Is: history.Editor, Path: "TargetFile", Content: "CodeContent"},
	"replace_file_content":       {Is: history.Editor, Path: "TargetFile", Old: "TargetContent", New: "ReplacementContent"},
	"multi_replace_file_content": {Is: history.Editor, Path: "TargetFile", Old: "TargetContent", New: "ReplacementContent", List: "ReplacementChunks"},
	"write_file":                 {Is: history.Editor, Path: "Path|TargetFile", Content: "Content"},
	"edit_file":                  {Is: history.Editor, Path: "Path", Old: "Target", New: "Replacement"},
	"invoke_subagent":            {Is: history.Delegate, Text: "Role|Prompt", Body: "Prompt"},
	"ask_question":               {Is: history.Question, List: "questions"},
	kit.AnyOther:                 {Text: "AbsolutePath|Query|Pattern|DirectoryPath|Path|Url|query"},
}

// callOf also reports whether the arguments are whole.
func callOf(recorded jsonl.Value) (call history.Event, isWhole bool) {
	name := cmp.Or(recorded.Get("name").Ends(maxMessage), "tool")
	arguments, isWhole := decoded(recorded.Get("args"))
	switch {
	case name == "call_mcp_tool":
		name = arguments.Get("ServerName").Text() + "__" + arguments.Get("ToolName").Text()
		arguments = arguments.Get("Arguments")
	case arguments.Get("Subagents").Len() > 0:
		arguments = kit.First(arguments.Get("Subagents"))
	}
	return tools.Call("", name, arguments), isWhole
}

// decoded undoes what the shorter transcript does to arguments: it writes each value as JSON within a string, and cuts the long ones.
func decoded(arguments jsonl.Value) (plain jsonl.Value, isWhole bool) {
	var fields []string
	isWhole = true
	for name, value := range arguments.Fields() {
		written := value.Text()
		_, err := jsonl.Parse([]byte(written))
		switch {
		case err == nil:
		case strings.Contains(written, "<truncated ") && strings.ContainsAny(written[:1], `"[{`):
			written = string(value.Raw())
			isWhole = false
		default:
			return arguments, true
		}
		fields = append(fields, strconv.Quote(name)+":"+written)
	}
	plain, _ = jsonl.Parse([]byte("{" + strings.Join(fields, ",") + "}"))
	return plain, isWhole
}

// isArtifact recognises the documents that the agent keeps for itself, in its conversation's folder.
func isArtifact(file string) bool {
	_, below, _ := strings.Cut(files.CleanPath(file), "/.gemini/antigravity")
	return strings.Contains(below, "/brain/")
}

func (r *reader) call(id string, recorded jsonl.Value, mayBeCut bool) {
	call, isWhole := callOf(recorded)
	call.ID = id
	edits := call.Edits
	if mayBeCut || !isWhole {
		for i := range edits {
			edits[i].Form = history.Sketch
		}
	}
	if len(edits) > 0 && isArtifact(edits[0].Path) {
		call = history.Event{ID: id, Name: call.Name, Text: edits[0].Path}
		if path.Base(files.CleanPath(call.Text)) == "task.md" {
			call.Tool = history.Planner
		}
		r.Call(call).Edits = edits
		return
	}
	r.Call(call)
}

func (r *reader) result(result step) {
	const maxEarly = 16
	id := strconv.Itoa(result.index)
	call, isOpen := r.Take(id)
	if !isOpen && r.Knows(id) && !r.IsSubagent(id) { // a step that ran on is written again when it ends
		r.LateResult(id, commandResult(result))
		return
	}
	if !isOpen { // some steps are never written, and push the later ones on
		call, isOpen = r.TakeFirst(func(kit.OpenCall) bool { return true })
	}
	switch {
	case !isOpen:
		r.early = append(r.early[max(len(r.early)-maxEarly, 0):], result)
	case result.status != "DONE" && result.status != "RUNNING" && result.code == "":
		r.Result(call, kit.WithText(statusOf(result), result.printed))
	case call.Tool == history.Command:
		r.Alias(call.ID, kit.LineAfter(result.printed, "background task with task id: "))
		r.Result(call, commandResult(result))
	case call.Tool == history.Delegate:
		r.subagents(call, result.printed)
	default:
		r.Result(call, kit.WithText(history.Succeeded, result.printed))
		r.artifact(call)
		if call.Name == "ask_question" {
			r.Answer(answersIn(call.Text, result.printed))
		}
	}
}

var refusal = text.Regexp(`(?i)user denied|call denied|invalid tool call|permission check failed`)

// statusOf judges a step that did not get done.
func statusOf(result step) history.Status {
	switch {
	case refusal().MatchString(result.printed[:min(len(result.printed), maxMessage)]):
		return history.Refused
	case result.status == "ERROR":
		return history.Failed
	}
	return history.CutOff
}

// ending matches the sentence with which a command's result opens.
var ending = text.Regexp(`^(?:The c|C)ommand (?:completed successfully|(?:failed with exit code:|exited with code) (-?\d+))\.?\s*(?:Output:|Command output:)?`)

func commandResult(result step) history.Event {
	printed := strings.TrimSpace(result.printed)
	sentence := ending().FindString(printed)
	ended := kit.WithCode(result.code, history.Ended)
	switch {
	case result.code != "":
	case sentence != "":
		ended = kit.WithExit(kit.NumberIn(sentence, ending()))
	case result.status == "RUNNING", strings.HasPrefix(printed, "Tool is running as a background task"):
		return history.Event{Status: history.Background, Path: kit.PathOf(kit.LineAfter(printed, "Task logs are available at: "))}
	}
	ended.Output = func() string {
		return kit.WithoutLines(printed[len(sentence):], []string{"\t\t\t\tStdout:", "\t\t\t\tStderr:"})
	}
	return ended
}

var conversationID = text.Regexp(`"conversationId":\s*"([\w-]+)"`)

// subagents notes those that a call started. They report in messages of their own.
func (r *reader) subagents(call kit.OpenCall, printed string) {
	for _, match := range conversationID().FindAllStringSubmatch(printed, -1) {
		r.Children.Add(kit.Child{ID: match[1], Call: call.ID, Task: call.Text})
		r.Alias(call.ID, match[1])
	}
	r.Result(call, kit.WithStatus(history.Background))
}

// boxes are often written as code, and followed by a comment.
var boxes = text.Regexp("`(\\[.\\])`| *<!--.*-->")

// artifact follows the two documents that say what is to be done.
func (r *reader) artifact(call kit.OpenCall) {
	for _, edit := range call.Edits {
		switch isWrite := edit.Form == history.Whole; {
		case call.Tool == history.Planner && isWrite:
			r.tasks = edit.New
		case call.Tool == history.Planner && edit.Form == history.Replace:
			r.tasks = strings.Replace(r.tasks, edit.Old, edit.New, 1)
		case isWrite && strings.HasSuffix(edit.Path, "implementation_plan.md"):
			r.Propose(edit.New)
		}
	}
	if call.Tool == history.Planner && r.tasks != "" {
		r.Plan(kit.Checklist(boxes().ReplaceAllString(r.tasks, "$1")))
	}
}

// answersIn pairs the lines "A1: …" with the questions, which are one a line.
func answersIn(questions, printed string) string {
	var answers kit.Answers
	for i, question := range strings.Split(questions, "\n") {
		answer := kit.Between("\n"+printed, "\nA"+strconv.Itoa(i+1)+": ", "\nA"+strconv.Itoa(i+2)+": ")
		question, _, _ = kit.CutLast(question, " (") // its options
		answers.Add(question, answer)
	}
	return answers.String()
}
