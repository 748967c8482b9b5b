package install

import (
	"slices"

	"mcp-recover/cmd/mcp-recover/install/jsonedit"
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

// addHooks makes every event run program's hook once. A handler that is
// already there keeps its matcher, variables and flags, and is pointed at program.
func (t Target) addHooks(config []byte, program string) ([]byte, error) {
	word := programWord(program, t.system)
	return editJSON(config, t.settings.Comments, func(root jsonedit.Node) error {
		for _, event := range t.settings.Hooks.Events {
			groups, err := root.Array(hooksKey, event.Name)
			if err != nil {
				return err
			}
			ours := ourHandlers(groups)
			if len(ours) == 0 {
				groups.Append(hookGroup{Matcher: event.Matcher, Hooks: []hookHandler{{Type: "command", Command: word + " hook"}}})
			}
			for _, h := range ours {
				if line := h.command.Text(); line[h.program.start:h.program.end] != word {
					h.command.Replace(line[:h.program.start] + word + line[h.program.end:])
				}
			}
		}
		return nil
	})
}

// removeHooks takes out our handlers on any event, and whatever held nothing else.
func (t Target) removeHooks(config []byte) ([]byte, error) {
	return editJSON(config, t.settings.Comments, func(root jsonedit.Node) error {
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
		return nil
	})
}

// hookedEvents returns the client's events that run the hook.
func (t Target) hookedEvents() []string {
	if !t.HasHooks() {
		return nil
	}
	hooks := t.readSettings(t.resolve(t.settings.Hooks.File)).Get(hooksKey)
	return slices.DeleteFunc(t.hookEvents(), func(event string) bool { return len(ourHandlers(hooks.Get(event))) == 0 })
}

func (t Target) hookEvents() []string {
	var names []string
	for _, event := range t.settings.Hooks.Events {
		names = append(names, event.Name)
	}
	return names
}

// A handler is one of our hooks within an event's groups.
type handler struct {
	group, index int
	command      jsonedit.Node
	program      span // within the command's text
}

func ourHandlers(groups jsonedit.Node) []handler {
	var ours []handler
	for g, group := range groups.Items() {
		for i, entry := range group.Get(hooksKey).Items() {
			command := entry.Get("command")
			if program, ok := hookProgram(command.Text()); ok {
				ours = append(ours, handler{group: g, index: i, command: command, program: program})
			}
		}
	}
	return ours
}
