package install

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"mcp-recover/cmd/mcp-recover/install/jsonedit"
	"mcp-recover/evidence/clients"
)

// obstacles words the settings that keep the server, or hooks if there are any, from
// running. They are the user's choice, so they are reported and never changed.
func (t Target) obstacles(s server, hasHooks bool) []string {
	var found []string
	if s.disabled {
		found = append(found, "the server is switched off in its entry in "+s.file)
	}
	placeholders := strings.NewReplacer("{server}", s.name, "{project}", t.env.Dir)
	for _, row := range t.settings.Switches {
		file := t.fileForNewEntry()
		if row.File != "" {
			file = t.resolve(row.File)
		}
		var keys []string
		for _, key := range row.Keys {
			keys = append(keys, placeholders.Replace(key))
		}
		state := offState(row, t.readSettings(file).Get(keys...), s.name)
		if state == "" || row.OfHooks && !hasHooks {
			continue
		}
		subject := "the server is"
		if row.OfHooks {
			subject = "hooks are"
		}
		found = append(found, fmt.Sprintf("%s switched off: %s %s in %s", subject, strings.Join(keys, "."), state, file))
	}
	return found
}

// offState says what about a setting switches us off, or is "" if nothing does.
func offState(row clients.Switch, setting jsonedit.Node, serverName string) string {
	listsUs := slices.ContainsFunc(setting.Texts(), func(item string) bool {
		_, isHook := hookProgram(item)
		isServer, _ := path.Match(strings.ToLower(item), strings.ToLower(serverName))
		return isHook || isServer
	})
	switch {
	case row.When == clients.Equals && setting.Is(row.JSON):
		return "is " + row.JSON
	case row.When == clients.Lists && listsUs:
		return "lists " + serverName
	case row.When == clients.Omits && setting.IsArray() && !listsUs:
		return "leaves out " + serverName
	}
	return ""
}
