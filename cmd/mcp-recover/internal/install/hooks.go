package install

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
	"mvdan.cc/sh/v3/syntax"
)

const afterTool = "PostToolUse"

var hookEvents = []string{"SessionStart", afterTool, "SessionEnd"}

type hookGroup struct {
	Matcher string        `json:"matcher,omitempty"`
	Hooks   []hookHandler `json:"hooks"`
}

type hookHandler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
}

// addHooks makes every event run program's hook once. A handler that is
// already there keeps its matcher, variables and flags, and is pointed at program.
func addHooks(config []byte, program, editTools string) ([]byte, error) {
	doc, err := parseJSON(config, false)
	if err != nil {
		return nil, err
	}
	events := member(&doc.root, "hooks")
	if events == nil || events.Value.Kind() == 'n' {
		events = doc.set(&doc.root, 1, "hooks", struct{}{})
	} else if events.Value.Kind() != '{' {
		return nil, errors.New(`"hooks" is not an object`)
	}
	if !isOurProgram(program) {
		return nil, fmt.Errorf("hooks are recognised by the program's name: rename %s to %s", program, name)
	}
	word := shellWord(filepath.ToSlash(program))
	for _, event := range hookEvents {
		groups := member(events, event)
		if groups == nil || groups.Value.Kind() == 'n' {
			groups = doc.set(events, 2, event, []hookGroup{})
		} else if groups.Value.Kind() != '[' {
			return nil, fmt.Errorf(`"hooks.%s" is not an array`, event)
		}
		ours := ourHandlers(groups)
		for _, h := range ours {
			if line := text(h.command); line[h.program.start:h.program.end] != word {
				h.command.Value = doc.encode(line[:h.program.start]+word+line[h.program.end:], 0)
			}
		}
		if len(ours) == 0 {
			group := hookGroup{Hooks: []hookHandler{{Type: "command", Command: word + " hook"}}}
			if event == afterTool {
				group.Matcher = editTools
			}
			doc.push(groups, 3, group)
		}
	}
	return doc.bytes(), nil
}

// removeHooks takes out our handlers, and whatever held nothing else.
func removeHooks(config []byte) ([]byte, error) {
	doc, err := parseJSON(config, false)
	if err != nil {
		return nil, err
	}
	events, changed := member(&doc.root, "hooks"), false
	for _, event := range hookEvents {
		groups := member(events, event)
		for _, h := range slices.Backward(ourHandlers(groups)) {
			changed = true
			outwards := []struct {
				parent *hujson.Value
				key    string
			}{
				{member(&elements(groups)[h.group], "hooks"), strconv.Itoa(h.index)},
				{groups, strconv.Itoa(h.group)}, {events, event}, {&doc.root, "hooks"},
			}
			for _, level := range outwards {
				if emptied, err := drop(level.parent, level.key); err != nil {
					return nil, err
				} else if !emptied {
					break
				}
			}
		}
	}
	if !changed {
		return config, nil
	}
	return doc.bytes(), nil
}

func (c client) hooked() bool {
	config, err := readConfig(c.hookFile)
	if err != nil {
		return false
	}
	doc, err := parseJSON(config, false)
	return err == nil && !slices.ContainsFunc(hookEvents, func(event string) bool {
		return len(ourHandlers(member(member(&doc.root, "hooks"), event))) == 0
	})
}

// A handler is one of our hooks within an event's groups.
type handler struct {
	group, index int
	command      *hujson.Value
	program      span // within the command's text
}

func ourHandlers(groups *hujson.Value) []handler {
	var ours []handler
	for g, group := range elements(groups) {
		for i, entry := range elements(member(&group, "hooks")) {
			command := member(&entry, "command")
			if program, ok := hookProgram(text(command)); ok {
				ours = append(ours, handler{group: g, index: i, command: command, program: program})
			}
		}
	}
	return ours
}

// hookProgram finds our program in a command line that runs the hook and nothing else.
func hookProgram(line string) (span, bool) {
	script, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || len(script.Stmts) != 1 {
		return span{}, false
	}
	call, ok := script.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) < 2 || call.Args[1].Lit() != "hook" {
		return span{}, false
	}
	word := span{int(call.Args[0].Pos().Offset()), int(call.Args[0].End().Offset())}
	return word, word.end <= len(line) && isOurProgram(strings.Trim(line[word.start:word.end], `"'`))
}

// shellWord quotes a word only if a shell would otherwise change it.
func shellWord(word string) string {
	quoted, err := syntax.Quote(word, syntax.LangBash)
	if err != nil { // Only a NUL byte, which no path or argument holds.
		return strconv.Quote(word)
	}
	return quoted
}
