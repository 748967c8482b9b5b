package kit

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/shell"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
)

// Tools says what a client's tools do, by their names. A tool without
// a row is known by its arguments, or else described by the row AnyOther.
type Tools map[string]Tool

// AnyOther is the key of the row for every tool that has none of its own.
const AnyOther = "*"

// Tool names the arguments in which a tool's call has what an Event needs.
// Columns that do not apply stay empty.
type Tool struct {
	Is   history.Tool
	Text Argument // the command line, the child's task, or another call's subject
	Dir  Argument // where a command runs
	// Shell is the program that runs a command, if the tool always uses the same one.
	Shell string

	Path     Argument // the file that is edited
	Old, New Argument // the text taken out and put in
	Content  Argument // the whole file; in a row that also has Old, only if the call gives it
	Patch    Argument // edits in the "*** Begin Patch" format, in place of the four above

	Deletes bool // it removes the file at Path

	// List is an Editor's list of objects with Old and New, a Question's of
	// {question, options}, or a Planner's whole todo list of {status} and Text.
	List string
	// Asks is the Text of a Question that is always the same.
	Asks string
	// Body is the brief that a child is given, or the plan that a Question puts to the user.
	Body Argument
}

// PlanApproval is the row of a tool that asks the user to approve a plan.
var PlanApproval = Tool{Is: history.Question, Asks: "Approve the proposed plan?", Body: "plan"}

// Argument is the name of a string argument, or several to try in turn, as in "dir_path|directory".
type Argument string

// in returns the first of the named arguments that is a string.
func (a Argument) in(arguments jsonl.Value) jsonl.Value {
	for rest := string(a); rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, "|")
		if value := arguments.Get(name); value.IsString() {
			return value
		}
	}
	return jsonl.Value{}
}

// maxSubject bounds the Text of an Other call, and a folder.
const maxSubject = 4096

// Call returns the event for a call, whose arguments may be JSON inside a string.
// The reader adds what no table can say, and passes it to Stream.Call.
func (t Tools) Call(id, name string, arguments jsonl.Value) history.Event {
	if bytes.HasPrefix(arguments.Word(), []byte("{")) {
		arguments = arguments.Embedded()
	}
	call := history.Event{Kind: history.Call, ID: id, Name: name}
	if tool, listed := t[name]; listed {
		tool.describe(&call, arguments)
	} else if !guess(&call, arguments) {
		t[AnyOther].describe(&call, arguments)
	}
	return call
}

// Foresee is for a Thread's Preview. It has a call's command line analysed, which is the dearest part of reading real work.
func (t Tools) Foresee(name, arguments, dir jsonl.Value) {
	if tool := t[string(name.Word())]; tool.Is == history.Command {
		shell.Foresee(tool.Text.in(arguments).Ends(history.MaxOutput), shell.DialectOf(tool.Shell, name.Text(), files.CleanPath(dir.Text())))
	}
}

func (t Tool) describe(call *history.Event, arguments jsonl.Value) {
	call.Tool = t.Is
	call.Body = t.Body.in(arguments).Ends(history.MaxOutput)
	switch list := arguments.Get(t.List); t.Is {
	case history.Command, history.Delegate:
		call.Text = t.Text.in(arguments).Ends(history.MaxOutput)
		call.Dir = t.Dir.in(arguments).Ends(maxSubject)
		call.Shell = t.Shell
	case history.Editor:
		call.Edits = t.Edits(arguments)
	case history.Question:
		call.Text = cmp.Or(t.Asks, history.QuestionsOf(list), history.QuestionOf(arguments))
	case history.Planner:
		if list.Exists() { // an empty list is a plan too
			call.Steps = append([]history.Step{}, t.Steps(list)...)
		}
	case history.Other:
		call.Text = t.Text.in(arguments).Ends(maxSubject)
	}
}

// Steps reads a todo list whose entries have a status and Text.
func (t Tool) Steps(list jsonl.Value) []history.Step {
	return history.StepsOf(list, strings.Split(string(t.Text), "|")...)
}

// Edits returns the edits that a call asks for: none if the tool is no Editor,
// and at least one unless it takes a Patch.
func (t Tool) Edits(arguments jsonl.Value) []history.Edit {
	if t.Is != history.Editor {
		return nil
	}
	if t.Patch != "" {
		return history.EditsFromPatch(cmp.Or(t.Patch.in(arguments).Text(), arguments.Text()))
	}
	path := t.Path.in(arguments).Text()
	if t.Deletes {
		return []history.Edit{{Path: path, Op: history.Delete}}
	}
	content := t.Content.in(arguments)
	if content.Exists() || t.Content != "" && t.Old == "" {
		edit := history.Edit{Path: path, Op: history.Write, New: content.Text()}
		if content.Exists() {
			edit.Form = history.Whole
		}
		return []history.Edit{edit}
	}
	var edits []history.Edit
	for entry := range arguments.Get(t.List).Items() {
		edits = append(edits, t.replacement(path, entry))
	}
	if len(edits) == 0 {
		edits = append(edits, t.replacement(path, arguments))
	}
	return edits
}

// everyMatch are the clients' names for the flag that makes an edit replace every match.
var everyMatch = []string{"replace_all", "replaceAll", "allow_multiple", "change_all"}

func (t Tool) replacement(path string, from jsonl.Value) history.Edit {
	replacement := t.New.in(from)
	edit := history.Edit{Path: path, Old: t.Old.in(from).Text(), New: replacement.Text()}
	isSet := func(flag string) bool { return from.Get(flag).Bool() }
	switch {
	case !replacement.Exists():
	case slices.ContainsFunc(everyMatch, isSet), from.Get("expected_replacements").Int() > 1:
		edit.Form = history.ReplaceAll
	default:
		edit.Form = history.Replace
	}
	return edit
}
