package install

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"mcp-recover/cmd/mcp-recover/install/jsonedit"
	"mcp-recover/evidence/clients"
)

// ReadOnlyTools are the tools that change nothing, and so may run without a question.
var ReadOnlyTools = []string{"recover_session", "resume_context", "load_stream", "progress_check", "read_evidence", "list_sessions"}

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
		list := allowlist{Allowlist: row, file: s.file, keys: t.keysFor(s, row.Keys)}
		if row.File != "" {
			list.file = t.resolve(row.File)
		}
		for _, tool := range ReadOnlyTools {
			list.rules = append(list.rules, strings.NewReplacer("{server}", s.name, "{tool}", tool).Replace(row.Rule))
		}
		lists = append(lists, list)
	}
	return lists
}

func (p *Plan) allow(s server) {
	p.note(p.target.settings.AllowNote)
	p.addPolicy(s)
	for _, list := range p.target.allowlists(s) {
		// A setting such as "permission": "ask" has no room for a rule.
		switch forAll := p.target.readSettings(list.file).Get(list.keys...).Text(); {
		case list.Retired:
			p.editJSON(list.file, "take the read-only tools off "+strings.Join(list.keys, ".")+", which is deprecated", list.remove)
		case list.Verdict == "" || forAll == "":
			p.editJSON(list.file, allowPurpose, list.add)
		case forAll != list.Verdict:
			p.note("No tool was allowed: " + list.file + " has one permission for all tools.")
		}
	}
}

const (
	allowPurpose    = "allow the read-only tools"
	disallowPurpose = "stop allowing the read-only tools"
)

// disallow also finds the rules that were left when someone removed the server's entry.
func (p *Plan) disallow(servers []server) {
	t := p.target
	if len(servers) == 0 {
		servers = []server{{name: name, file: t.fileForNewEntry()}}
	}
	if t.settings.PluginFile != "" {
		servers = append(slices.Clone(servers), server{name: pluginServer})
	}
	for _, s := range servers {
		p.removePolicy(s)
		for _, list := range t.allowlists(s) {
			p.editJSON(list.file, disallowPurpose, list.remove)
		}
	}
}

// add leaves alone a rule to which the user has given another verdict.
func (a allowlist) add(root jsonedit.Node) error {
	if a.OnlyExtend && !root.Get(a.keys...).Exists() {
		return nil
	}
	if a.Verdict != "" {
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
	policy, _ := readConfig(t.resolve(t.settings.Policy))
	return bytes.Contains(policy, policyRule(s)) || slices.ContainsFunc(t.allowlists(s), t.isComplete)
}

// allowsByRetiredList recognises the work of an earlier release, which install moves to where it now belongs.
func (t Target) allowsByRetiredList(s server) bool {
	return slices.ContainsFunc(t.allowlists(s), func(a allowlist) bool { return a.Retired && t.isComplete(a) })
}

func (t Target) isComplete(a allowlist) bool {
	return len(missing(a.allowed(t.readSettings(a.file).Get(a.keys...)), a.rules)) == 0
}

// policyRule is what Gemini CLI's policy engine needs to run the read-only tools unasked.
func policyRule(s server) []byte {
	const rule = "[[rule]]\nmcpName = %s\ntoolName = [%s]\ndecision = \"allow\"\npriority = 100\n"
	return fmt.Appendf(nil, rule, tomlStrings(s.name), tomlStrings(ReadOnlyTools...))
}

// addPolicy leaves alone a rule for the server that the user has changed.
func (p *Plan) addPolicy(s server) {
	if p.target.settings.Policy == "" {
		return
	}
	p.edit(p.target.resolve(p.target.settings.Policy), allowPurpose, func(policy []byte) ([]byte, error) {
		switch {
		case bytes.Contains(policy, []byte(tomlStrings(s.name))):
			return policy, nil
		case len(policy) > 0 && !bytes.HasSuffix(policy, []byte("\n")):
			return slices.Concat(policy, []byte("\n"), policyRule(s)), nil
		}
		return slices.Concat(policy, policyRule(s)), nil
	})
}

func (p *Plan) removePolicy(s server) {
	file := p.target.resolve(p.target.settings.Policy)
	if policy, _ := readConfig(file); bytes.Equal(policy, policyRule(s)) {
		p.Steps = append(p.Steps, Step{"delete " + file + " to " + disallowPurpose, func(context.Context) error { return os.Remove(file) }})
	} else if bytes.Contains(policy, policyRule(s)) {
		p.edit(file, disallowPurpose, func(policy []byte) ([]byte, error) { return bytes.Replace(policy, policyRule(s), nil, 1), nil })
	}
}
