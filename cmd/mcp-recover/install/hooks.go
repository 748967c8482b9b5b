package install

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/shell"
	"mcp-recover/internal/text"
	"mcp-recover/render"
)

const hooksKey = "hooks"

type hookGroup struct {
	Matcher string        `json:"matcher,omitempty"`
	Hooks   []hookHandler `json:"hooks"`
}

type hookHandler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
}

// addHooks returns the edit that makes every event run program's hook once. A handler that
// is already there keeps its matcher, variables and flags, and is pointed at program.
func (t Target) addHooks(program string) func(root node) {
	word := programWord(program, t.system)
	return func(root node) {
		for _, event := range t.settings.Hooks.Events {
			groups := root.Array(hooksKey, event.Name)
			ours := ourHandlers(groups)
			if len(ours) == 0 {
				groups.Append(hookGroup{Matcher: event.Matcher, Hooks: []hookHandler{{Type: "command", Command: word + " hook"}}})
			}
			for _, h := range ours {
				if line := h.entry.Get("command").Text(); line[h.program.start:h.program.end] != word {
					h.entry.Set("command", line[:h.program.start]+word+line[h.program.end:])
				}
			}
		}
	}
}

// removeHooks takes out our handlers on any event, and whatever held nothing else.
func removeHooks(root node) {
	for _, event := range slices.Backward(root.Get(hooksKey).Keys()) {
		for _, h := range slices.Backward(ourHandlers(root.Get(hooksKey, event))) {
			groups := root.Get(hooksKey, event)
			handlers := groups.Items()[h.group].Get(hooksKey)
			handlers.RemoveAt(h.index)
			if handlers.IsEmpty() {
				groups.RemoveAt(h.group)
			}
			root.Prune(hooksKey, event)
		}
	}
}

// hookedEvents returns the client's events that run the hook.
func (t Target) hookedEvents() []string {
	hooks := t.read(t.resolve(t.settings.Hooks.File)).Get(hooksKey)
	return slices.DeleteFunc(t.hookEvents(), func(event string) bool { return len(ourHandlers(hooks.Get(event))) == 0 })
}

func (t Target) hookEvents() []string {
	return render.Each(t.settings.Hooks.Events, func(event clients.HookEvent) string { return event.Name })
}

// A handler is one of our hooks within an event's groups.
type handler struct {
	group, index int
	entry        node
	program      span // within the text of its command
}

func ourHandlers(groups node) (ours []handler) {
	for g, group := range groups.Items() {
		for i, entry := range group.Get(hooksKey).Items() {
			if program, ok := hookProgram(entry.Get("command").Text()); ok {
				ours = append(ours, handler{g, i, entry, program})
			}
		}
	}
	return ours
}

var (
	// plainFolders matches the folders at the start of a path that no shell needs quoted.
	plainFolders = text.Regexp(`^[\w:./-]*/`)
	plainPath    = text.Regexp(`^[\w:./-]*$`)
	// quotedParts alternates between what bash or PowerShell acts on between double quotes, and what neither does.
	quotedParts = text.Regexp("([$`“”„]+)|[^$`“”„]+")
)

// programWord returns how a hook's command line names a program.
//
// On Windows it suits Git Bash and PowerShell alike, since which of them runs a hook depends on the
// client and on what is installed. PowerShell takes a line that starts with a quote for a string,
// and bash does not know its "&". Both accept quotes within a word: C:/"Program Files/x.exe".
func programWord(path, system string) string {
	if system != "windows" {
		return shell.Quote(path)
	}
	path = strings.ReplaceAll(path, `\`, "/")
	if plainPath().MatchString(path) {
		return path
	}
	start := plainFolders().FindString(path)
	var word strings.Builder
	word.WriteString(start)
	for _, part := range quotedParts().FindAllStringSubmatch(path[len(start):], -1) {
		quote := `"`
		if part[1] != "" {
			quote = "'"
		}
		word.WriteString(quote + part[0] + quote)
	}
	return word.String()
}

// hookProgram finds our program in a command line that runs the hook and nothing else.
// The span includes PowerShell's call operator, if the line starts with one.
func hookProgram(line string) (span, bool) {
	rest, hasOperator := strings.CutPrefix(line, "& ")
	script, err := syntax.NewParser().Parse(strings.NewReader(rest), "")
	if err != nil || len(script.Stmts) != 1 {
		return span{}, false
	}
	call, ok := script.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) < 2 || call.Args[1].Lit() != "hook" {
		return span{}, false
	}
	word := span{int(call.Args[0].Pos().Offset()), int(call.Args[0].End().Offset())}
	if hasOperator {
		word = span{0, word.end + len(line) - len(rest)}
	}
	if word.end > len(line) {
		return span{}, false
	}
	return word, isOurProgram(strings.NewReplacer(`"`, "", "'", "").Replace(line[word.start:word.end]))
}
