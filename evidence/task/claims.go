package task

import (
	"slices"
	"strings"

	"mcp-recover/evidence/shell"
	"mcp-recover/evidence/timeline"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// Claim is the agent's statement that a check succeeds, beside the latest run before it, which failed or never ended.
type Claim struct {
	Quote
	Check *Check
}

// These are the only words of a human language that the program knows. A claim that
// they miss is still in the conversation, and its check is still listed with its outcome.
var (
	passing = text.Regexp(`(?i)\b(?:pass(?:es|ed|ing)?|green|clean(?:ly)?|succeed(?:s|ed)?|successfully)\b`)
	failing = text.Regexp(`(?i)\b(?:fail(?:s|ing|ures?)?|pre-?existing|unrelated)\b`)
	negated = text.Regexp(`(?i)\b(?:not|never|no|zero|0|without|cannot)\b|n['’]t\b`)
	hedged  = text.Regexp(`(?i)\b(?:if|until|once|when|whether|should|would|will|let(?: me|'s)|need to|make sure|ensure|expect|before|` +
		`to (?:verify|confirm|check|see)|get(?:ting)?|almost|except|but|pass (?:a|the))\b|['’]ll\b`)
	sentence  = text.Regexp(`(?:[^.!?\n]|[.!?]\S)+[.!?]?`)
	clauseEnd = text.Regexp(`[,;—]|: | and | then | so | with no `)

	subjects = []struct {
		kind  shell.Kind
		words []string
	}{
		{shell.Test, []string{"test", "tests", "suite", "specs", "checks"}},
		{shell.Lint, []string{"lint", "linter", "linting", "typecheck", "clippy"}},
		{shell.Build, []string{"build", "builds", "compiles"}},
	}
)

// FalseClaim returns the agent's latest recent claim of success if the record is against it, and else nil.
func (t *Task) FalseClaim() *Claim {
	const reach = 40 // an older claim no longer speaks of the work as it stands
	if !slices.ContainsFunc(t.AllChecks, func(check *Check) bool { return check.Open }) {
		return nil
	}
	read := 0
	for _, entry := range slices.Backward(t.recentEntries()) {
		if entry.Kind != timeline.KindMessage || read == reach {
			continue
		}
		read++
		if claimed, kind := claimIn(entry.Text); claimed != "" {
			check := t.checkAgainst(entry.At, kind)
			if check == nil || admitsFailure(entry.Text) {
				return nil
			}
			return &Claim{Quote{claimed, entry.At}, check}
		}
	}
	return nil
}

// claimIn finds the last sentence that says outright that a kind of check succeeds.
func claimIn(message string) (claim string, kind shell.Kind) {
	for _, said := range sentence().FindAllString(message, -1) {
		if !passing().MatchString(said) || strings.HasSuffix(said, "?") {
			continue
		}
		for _, clause := range clauseEnd().Split(said, -1) {
			if hedged().MatchString(clause) {
				break // "Let me fix it, so the tests pass"
			}
			if named, ok := kindNamed(clause); ok && passing().MatchString(clause) && !negated().MatchString(clause) {
				claim = strings.TrimSpace(said)
				kind = named
			}
		}
	}
	return claim, kind
}

func kindNamed(clause string) (shell.Kind, bool) {
	words := strings.FieldsFunc(strings.ToLower(clause), func(char rune) bool { return char < 'a' || char > 'z' })
	for _, subject := range subjects {
		if slices.ContainsFunc(words, func(word string) bool { return slices.Contains(subject.words, word) }) {
			return subject.kind, true
		}
	}
	return 0, false
}

// admitsFailure recognises an agent that reports the failure too, and so has misled nobody.
func admitsFailure(message string) bool {
	return slices.ContainsFunc(sentence().FindAllString(message, -1), func(said string) bool {
		return failing().MatchString(said) && !negated().MatchString(said)
	})
}

// checkAgainst returns the latest run of a kind before a claim, if it failed or never ended and none has passed since.
// A child's runs count, and those on other code do not.
func (t *Task) checkAgainst(claimed timeline.Moment, kind shell.Kind) *Check {
	if slices.ContainsFunc(t.AllChecks.After(claimed), func(check *Check) bool { return check.Passed() && check.Is(kind) }) {
		return nil
	}
	for _, run := range slices.Backward(t.Timeline.Runs) {
		if run.Call.At.After(claimed) || run.OtherCode == timeline.AllOnOtherCode || !(&Check{Run: run}).Is(kind) {
			continue
		}
		if check := judge(run, t.Timeline.Launch); check.Failed() || check.Outcome == schemas.OutcomeNoResult {
			return check
		}
		break
	}
	return nil
}
