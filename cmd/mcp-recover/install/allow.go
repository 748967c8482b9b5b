package install

import (
	"errors"
	"slices"
	"strings"

	"mcp-recover/cmd/mcp-recover/install/jsonedit"
	"mcp-recover/evidence/clients"
)

// ReadOnlyTools are the tools that change nothing, and so may run without a question.
var ReadOnlyTools = []string{"recover_session", "resume_context", "load_stream", "progress_check", "read_evidence", "list_sessions"}

// errOneVerdict is for a setting such as "permission": "ask", which has no room for a rule.
var errOneVerdict = errors.New("it has one permission for all tools")

// An allowlist is a client's list, for the server under one name.
type allowlist struct {
	clients.Allowlist
	file  string
	keys  []string
	rules []string
}

func (t Target) allowlists(s server) []allowlist {
	var lists []allowlist
	for _, row := range t.settings.Allowlists {
		list := allowlist{Allowlist: row, file: s.file}
		if row.File != "" {
			list.file = t.resolve(row.File)
		}
		for _, key := range row.Keys {
			list.keys = append(list.keys, strings.ReplaceAll(key, "{server}", s.name))
		}
		for _, tool := range ReadOnlyTools {
			list.rules = append(list.rules, strings.NewReplacer("{server}", s.name, "{tool}", tool).Replace(row.Rule))
		}
		lists = append(lists, list)
	}
	return lists
}

func (p *Plan) allow(s server) error {
	p.note(p.target.settings.AllowNote)
	if err := p.addPolicy(s); err != nil {
		return err
	}
	for _, list := range p.target.allowlists(s) {
		purpose, change := "allow the read-only tools", list.add
		if list.Retired {
			purpose, change = "take the read-only tools off "+strings.Join(list.keys, ".")+", which is deprecated", list.remove
		}
		err := p.editJSON(list.file, purpose, change)
		if errors.Is(err, errOneVerdict) {
			p.note("No tool was allowed: " + list.file + " has one permission for all tools.")
		} else if err != nil {
			return err
		}
	}
	return nil
}

const disallowPurpose = "stop allowing the read-only tools"

// disallow also finds the rules that were left when someone removed the server's entry.
func (p *Plan) disallow(servers []server) error {
	t := p.target
	if len(servers) == 0 {
		servers = []server{{name: name, file: t.fileForNewEntry()}}
	}
	if t.settings.PluginFile != "" {
		servers = append(slices.Clone(servers), server{name: pluginServer})
	}
	for _, s := range servers {
		if err := p.removePolicy(s); err != nil {
			return err
		}
		for _, list := range t.allowlists(s) {
			if err := p.editJSON(list.file, disallowPurpose, list.remove); err != nil {
				return err
			}
		}
	}
	return nil
}

// add leaves alone a rule to which the user has given another verdict.
func (a allowlist) add(root jsonedit.Node) error {
	old := root.Get(a.keys...)
	switch {
	case a.OnlyExtend && !old.Exists():
		return nil
	case a.Verdict != "" && old.Text() == a.Verdict:
		return nil
	case a.Verdict != "" && old.Text() != "":
		return errOneVerdict
	case a.Verdict != "":
		verdicts, err := root.Object(a.keys...)
		if err != nil {
			return err
		}
		for _, rule := range missing(verdicts.Keys(), a.rules) {
			verdicts.Set(rule, a.Verdict)
		}
		return nil
	}
	list, err := root.Array(a.keys...)
	if err != nil {
		return err
	}
	for _, rule := range missing(list.Texts(), a.rules) {
		list.Append(rule)
	}
	return nil
}

func (a allowlist) remove(root jsonedit.Node) error {
	list := root.Get(a.keys...)
	removed := false
	for i, rule := range slices.Backward(a.allowed(list)) {
		if slices.Contains(a.rules, rule) {
			list.RemoveAt(i)
			removed = true
		}
	}
	if removed && !a.OnlyExtend {
		root.Prune(a.keys...)
	}
	return nil
}

// allowed returns the rule of each item of list, or "" for one that allows nothing.
func (a allowlist) allowed(list jsonedit.Node) []string {
	if a.Verdict == "" {
		return list.Texts()
	}
	rules := list.Keys()
	for i, rule := range rules {
		if list.Get(rule).Text() != a.Verdict {
			rules[i] = ""
		}
	}
	return rules
}

// allows reports whether the client's policy, or one of its lists, names all of the read-only tools.
func (t Target) allows(s server) bool {
	return t.hasPolicy(s) || slices.ContainsFunc(t.allowlists(s), t.isComplete)
}

// allowsByRetiredList recognises the work of an earlier release, which install moves to where it now belongs.
func (t Target) allowsByRetiredList(s server) bool {
	return slices.ContainsFunc(t.allowlists(s), func(a allowlist) bool { return a.Retired && t.isComplete(a) })
}

func (t Target) isComplete(a allowlist) bool {
	return len(missing(a.allowed(t.readSettings(a.file).Get(a.keys...)), a.rules)) == 0
}
