package install

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/host"
	"mcp-recover/render"
)

// Status says how the server is set up in each edition of a client that is installed, and what would mend it. It runs and writes nothing.
func Status(env host.Env, client string) (words string, isPresent bool) {
	known, err := Targets(env, client)
	if err != nil {
		return "unknown: " + err.Error(), false
	}
	mend := "; run: mcp-recover install " + client + render.If(known[0].IsEditor(), " --write")
	found := Found(known)
	if len(found) == 0 {
		return known[0].status(mend), false
	}
	return strings.Join(render.Each(found, func(t Target) string {
		return render.If(len(found) > 1 || t.Title != known[0].Title, t.Title+": ") + t.status(mend)
	}), " | "), true
}

func (t Target) status(mend string) string {
	servers, err := t.servers()
	s, isPlugin := t.plugin()
	switch {
	case err != nil:
		return "unknown: " + err.Error()
	case isPlugin:
	case len(servers) == 0:
		return "not registered" + mend
	default:
		s = servers[0]
	}
	hasHooks := isPlugin || len(t.hookedEvents()) > 0
	if obstacles := t.switchedOff(s, hasHooks); len(obstacles) > 0 {
		return "registered in " + s.file + ", but " + strings.Join(obstacles, ", and ")
	}
	extras := render.Join(" and ", render.If(hasHooks, "hooks"), render.If(t.allows(s), "the read-only tools allowed"))
	line := "registered" + render.If(extras != "", ", with "+extras+",") + " in " + s.file
	if defect := t.defect(s); !isPlugin && defect != "" {
		line += ", but " + defect + mend + render.If(hasHooks, " --hooks")
	}
	return line
}

// defect says what install would mend, or is "".
func (t Target) defect(s server) string {
	if len(s.command) > 0 && filepath.IsAbs(s.command[0]) {
		if info, err := os.Stat(s.command[0]); err != nil || !info.Mode().IsRegular() {
			return s.command[0] + " is not there"
		}
	}
	lacks := render.Each(s.needs, func(field clients.Field) string { return render.If(!s.entry.Get(field.Key).Exists(), field.Key) })
	if words := render.Join(" and ", append(lacks, render.If(len(t.unpassed(s.entry)) > 0, "some env_vars"))...); words != "" {
		return "the entry lacks " + words
	}
	hooked := t.hookedEvents()
	unhooked := missing(hooked, t.hookEvents())
	return render.If(len(hooked) > 0 && len(unhooked) > 0, "no hook runs on "+strings.Join(unhooked, ", "))
}

// switchedOff words the settings that keep the server, or hooks if there are any, from
// running. They are the user's choice, so they are reported and never changed.
func (t Target) switchedOff(s server, hasHooks bool) (found []string) {
	if s.entry.Get("enabled").Is("false") || s.entry.Get("disabled").Is("true") {
		found = append(found, "the server is switched off in its entry in "+s.file)
	}
	for _, row := range t.settings.Switches {
		file := cmp.Or(t.resolve(row.File), t.fileForNewEntry())
		keys := t.keysFor(s, row.Keys)
		subject := "the server is"
		if row.OfHooks {
			subject = "hooks are"
		}
		if state := offState(row, t.read(file).Get(keys...), s.name); state != "" && (hasHooks || !row.OfHooks) {
			found = append(found, fmt.Sprintf("%s switched off: %s %s in %s", subject, strings.Join(keys, "."), state, file))
		}
	}
	return found
}

// offState says what about a setting switches us off, or is "" if nothing does.
func offState(row clients.Switch, setting node, serverName string) string {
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
