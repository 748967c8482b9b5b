package install

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"mcp-recover/evidence/clients"
	"mcp-recover/render"
)

// ReadOnlyTools are the tools that change nothing, and so may run without a question.
var ReadOnlyTools = []string{"recover_session", "resume_context", "load_stream", "progress_check", "read_evidence", "list_sessions"}

const (
	allowPurpose    = "allow the read-only tools"
	disallowPurpose = "stop allowing the read-only tools"
)

// An allowlist is a client's list, for the server under one name.
type allowlist struct {
	clients.Allowlist
	file        string
	keys, rules []string
}

func (t Target) allowlists(s server) []allowlist {
	return render.Each(t.settings.Allowlists, func(row clients.Allowlist) allowlist {
		rules := render.Each(ReadOnlyTools, func(tool string) string { return strings.ReplaceAll(row.Rule, "{tool}", tool) })
		return allowlist{row, cmp.Or(t.resolve(row.File), s.file), t.keysFor(s, row.Keys), t.keysFor(s, rules)}
	})
}

func (p *plan) allow(s server) {
	p.notes = append(p.notes, p.settings.AllowNote)
	p.editText(p.resolve(p.settings.Policy), allowPurpose, func(policy []byte) ([]byte, error) {
		if bytes.Contains(policy, []byte(tomlStrings(s.name))) { // The user may have changed the rule.
			return policy, nil
		}
		lineBreak := render.If(len(policy) > 0 && !bytes.HasSuffix(policy, []byte("\n")), "\n")
		return slices.Concat(policy, []byte(lineBreak), policyRule(s)), nil
	})
	for _, list := range p.allowlists(s) {
		// A setting such as "permission": "ask" has no room for a rule.
		switch forAll := p.read(list.file).Get(list.keys...).Text(); {
		case list.Retired:
			p.edit(list.file, "take the read-only tools off "+strings.Join(list.keys, ".")+", which is deprecated", list.remove)
		case list.Verdict == "" || forAll == "":
			p.edit(list.file, allowPurpose, list.add)
		case forAll != list.Verdict:
			p.notes = append(p.notes, "No tool was allowed: "+list.file+" has one permission for all tools.")
		}
	}
}

// disallow also finds the rules that were left when someone removed the server's entry.
func (p *plan) disallow(servers []server) {
	if len(servers) == 0 {
		servers = []server{p.newServer()}
	}
	if plugin, _ := p.plugin(); plugin.file != "" {
		servers = append(slices.Clip(servers), plugin)
	}
	file := p.resolve(p.settings.Policy)
	for _, s := range servers {
		if policy, _ := readConfig(file); bytes.Equal(policy, policyRule(s)) {
			p.steps = append(p.steps, step{"delete " + file + " to " + disallowPurpose, func() error { return os.Remove(file) }})
		} else if bytes.Contains(policy, policyRule(s)) {
			p.editText(file, disallowPurpose, func(policy []byte) ([]byte, error) { return bytes.Replace(policy, policyRule(s), nil, 1), nil })
		}
		for _, list := range p.allowlists(s) {
			p.edit(list.file, disallowPurpose, list.remove)
		}
	}
}

// add leaves alone a rule to which the user has given another verdict.
func (a allowlist) add(root node) {
	for _, rule := range a.rules {
		switch list := root.Get(a.keys...); {
		case a.OnlyExtend && !list.Exists():
		case a.Verdict == "" && !slices.Contains(list.Texts(), rule):
			root.Array(a.keys...).Append(rule)
		case a.Verdict != "" && !slices.Contains(list.Keys(), rule):
			root.Object(a.keys...).Set(rule, a.Verdict)
		}
	}
}

func (a allowlist) remove(root node) {
	for i, rule := range slices.Backward(a.allowed(root)) {
		if slices.Contains(a.rules, rule) {
			if root.Get(a.keys...).RemoveAt(i); !a.OnlyExtend {
				root.Prune(a.keys...)
			}
		}
	}
}

// allowed returns the rule of each item of the list, or "" for one that allows nothing.
func (a allowlist) allowed(root node) []string {
	list := root.Get(a.keys...)
	if a.Verdict == "" {
		return list.Texts()
	}
	return render.Each(list.Keys(), func(rule string) string { return render.If(list.Get(rule).Text() == a.Verdict, rule) })
}

// allows reports whether the client's policy, or one of its lists, names all of the read-only tools.
func (t Target) allows(s server) bool {
	policy, _ := readConfig(t.resolve(t.settings.Policy))
	return bytes.Contains(policy, policyRule(s)) || slices.ContainsFunc(t.allowlists(s), t.isComplete)
}

func (t Target) isComplete(a allowlist) bool {
	return len(missing(a.allowed(t.read(a.file)), a.rules)) == 0
}

// policyRule is what Gemini CLI's policy engine needs to run the read-only tools unasked.
func policyRule(s server) []byte {
	const rule = "[[rule]]\nmcpName = %s\ntoolName = [%s]\ndecision = \"allow\"\npriority = 100\n"
	return fmt.Appendf(nil, rule, tomlStrings(s.name), tomlStrings(ReadOnlyTools...))
}
