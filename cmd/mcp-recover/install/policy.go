package install

import (
	"bytes"
	"fmt"
	"slices"
)

// policyRule is what Gemini CLI's policy engine needs to run the read-only tools unasked.
func policyRule(s server) []byte {
	const rule = "[[rule]]\nmcpName = %s\ntoolName = [%s]\ndecision = \"allow\"\npriority = 100\n"
	return fmt.Appendf(nil, rule, tomlStrings(s.name), tomlStrings(ReadOnlyTools...))
}

func (t Target) hasPolicy(s server) bool {
	policy, _ := readConfig(t.resolve(t.settings.Policy))
	return bytes.Contains(policy, policyRule(s))
}

// addPolicy leaves alone a rule for the server that the user has changed.
func (p *Plan) addPolicy(s server) error {
	if p.target.settings.Policy == "" {
		return nil
	}
	return p.edit(p.target.resolve(p.target.settings.Policy), "allow the read-only tools", func(policy []byte) ([]byte, error) {
		switch {
		case bytes.Contains(policy, []byte(tomlStrings(s.name))):
			return policy, nil
		case len(policy) > 0 && !bytes.HasSuffix(policy, []byte("\n")):
			return slices.Concat(policy, []byte("\n"), policyRule(s)), nil
		}
		return slices.Concat(policy, policyRule(s)), nil
	})
}

func (p *Plan) removePolicy(s server) error {
	if !p.target.hasPolicy(s) {
		return nil
	}
	file := p.target.resolve(p.target.settings.Policy)
	if policy, _ := readConfig(file); bytes.Equal(policy, policyRule(s)) {
		p.Steps = append(p.Steps, Step{file: file, purpose: disallowPurpose})
		return nil
	}
	return p.edit(file, disallowPurpose, func(policy []byte) ([]byte, error) {
		return bytes.Replace(policy, policyRule(s), nil, 1), nil
	})
}
