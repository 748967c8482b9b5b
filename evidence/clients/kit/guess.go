package kit

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/shell"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/text"
)

// MCP servers and extensions name their tools as they please, so a tool
// that has no row in its client's table is known by its arguments.

var (
	anyEditor = Tool{
		Is: history.Editor, Path: "file_path|filePath|path", List: "edits", Content: "content",
		Old: "old_string|oldString|old_str|oldText", New: "new_string|newString|new_str|newText",
	}
	anyDelegate = Tool{Is: history.Delegate, Text: "description|task|prompt", Body: "task|prompt"}
	anyPlanner  = Tool{Is: history.Planner, List: "todos", Text: "content|text|title|description"}
	anyQuestion = Tool{Is: history.Question, List: "questions"}
)

// guess describes a call to a tool that has no row, and reports whether its arguments told what it is.
func guess(call *history.Event, arguments jsonl.Value) bool {
	switch {
	case guessCommand(call, arguments):
	case isEdit(call.Name, arguments):
		anyEditor.describe(call, arguments)
		for i := range call.Edits {
			call.Edits[i].Form = history.Sketch // what exactly the tool does with its texts is not known
		}
	case Argument("agent|subagent_type|agent_type").in(arguments).Exists() && anyDelegate.Body.in(arguments).Exists():
		anyDelegate.describe(call, arguments)
	case First(arguments.Get("todos")).Get("status").Exists():
		anyPlanner.describe(call, arguments)
	case isQuestion(call.Name, arguments), isQuestion(call.Name, First(arguments.Get("questions"))):
		anyQuestion.describe(call, arguments)
	default:
		return false
	}
	call.Guessed = true
	return true
}

func hasWord(name string, words ...string) bool { return HasAny(strings.ToLower(name), words...) }

// isEdit asks for an absolute path: a relative one may be within a notebook or a remote store.
func isEdit(name string, arguments jsonl.Value) bool {
	replaces := anyEditor.Old.in(arguments).Exists() || anyEditor.Old.in(First(arguments.Get("edits"))).Exists()
	if !replaces && (!arguments.Get("content").Exists() || !hasWord(name, "write")) {
		return false
	}
	file := files.CleanPath(anyEditor.Path.in(arguments).Text())
	return (path.IsAbs(file) || strings.Index(file, ":/") == 1) && !arguments.Get("dryRun").Bool()
}

// isQuestion tells a question to the user from one to a search engine or another model.
func isQuestion(name string, question jsonl.Value) bool {
	offersChoices := question.Get("options").Len()+question.Get("choices").Len() > 0
	return question.Get("question").Exists() && (offersChoices || hasWord(name, "user", "human"))
}

func guessCommand(call *history.Event, arguments jsonl.Value) bool {
	command := OneOf(arguments, "command", "cmd", "commandLine", "command_line", "argv")
	if !command.Exists() {
		return false
	}
	line, program := CommandLine(command)
	if more, _ := CommandLine(arguments.Get("args")); more != "" {
		line += " " + more
	}
	if !isCommand(call.Name, line) {
		return false
	}
	call.Text = line
	// What ran on another machine is shown, but says nothing of this one's files.
	if IsLocalCommand(call.Name, line) && !Argument("host|hostname|container|pod").in(arguments).Exists() {
		call.Tool = history.Command
		call.Shell = cmp.Or(program, Argument("shell").in(arguments).Ends(maxSubject))
		call.Dir = Argument("cwd|workdir|directory|working_directory|workingDirectory").in(arguments).Ends(maxSubject)
	}
	return true
}

// IsLocalCommand reports whether a tool of this name, given this text as its command, runs it on this machine.
func IsLocalCommand(tool, line string) bool {
	return isCommand(tool, line) && !hasWord(tool, "ssh", "remote")
}

// isCommand tells a command line, given to a tool of this name, from a mode such as "view" and from a slash command.
func isCommand(tool, line string) bool {
	program, _, hasArguments := strings.Cut(line, " ")
	if program == "" || strings.LastIndex(program, "/") == 0 {
		return false
	}
	return hasArguments || hasWord(tool, "run", "exec", "shell", "bash", "terminal", "command")
}

// CommandLine gives a string or a list of words as one shell line, with the shell if the list names one.
func CommandLine(command jsonl.Value) (line, program string) {
	if command.IsString() {
		return command.Ends(history.MaxOutput), ""
	}
	words := make([]string, 0, 4)
	for word := range command.Items() {
		words = append(words, word.Ends(history.MaxOutput))
	}
	if last := len(words) - 1; last >= 2 && isScriptFlag(words[last-1]) && isShell(words[0]) {
		return words[last], words[0]
	}
	for i, word := range words {
		words[i] = shell.Quote(word)
	}
	return strings.Join(words, " "), ""
}

func isScriptFlag(word string) bool {
	return slices.Contains([]string{"-c", "-lc", "-command", "/c"}, strings.ToLower(word))
}

func isShell(program string) bool {
	name := strings.TrimSuffix(strings.ToLower(program), ".exe")
	return strings.HasSuffix(name, "sh") || strings.HasSuffix(name, "powershell") || strings.HasSuffix(name, "cmd")
}

// exitLine matches a first or last line such as "Exit code: 1" or "[exited with status 0]".
var exitLine = text.Regexp(`(?i)^\W*(?:(?:command|process) )?(?:exit(?:ed with)?|return)[ _]?(?:code|status)\W*?(-?\d+)\W*$`)

// foreignResult reads what an unknown tool says of its command. That the tool
// worked does not mean that the command did: without an exit status it has only Ended.
func foreignResult(result history.Event) history.Event {
	if result.Status != history.Succeeded && result.Status != history.Failed {
		return result
	}
	printed, exit, hasExited := exitIn(strings.TrimSpace(result.Printed()))
	switch {
	case hasExited && (exit != 0 || result.Status == history.Succeeded):
		result = WithExit(exit)
	case result.Status == history.Succeeded:
		result = WithStatus(history.Ended)
	}
	return Printing(result, printed)
}

func exitIn(output string) (printed string, exit int, found bool) {
	run, _ := jsonl.Parse([]byte(output))
	if code := OneOf(run, "exit_code", "exitCode", "returncode", "return_code"); code.Exists() {
		exit, err := strconv.Atoi(Scalar(code))
		return JoinLines(run.Get("output").Text(), run.Get("stdout").Text(), run.Get("stderr").Text()), exit, err == nil
	}
	firstLine, _, _ := strings.Cut(output, "\n")
	for _, line := range [...]string{firstLine, output[strings.LastIndexByte(output, '\n')+1:]} {
		if exitLine().MatchString(line) {
			return output, NumberIn(line, exitLine()), true
		}
	}
	return output, 0, false
}
