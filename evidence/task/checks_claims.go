package task

import (
	"slices"

	"mcp-recover/evidence/shell"
	"mcp-recover/evidence/timeline"
	"mcp-recover/evidence/wording"
	"mcp-recover/schemas"
)

// Claim is the agent's statement that a check succeeded, set against the record.
type Claim struct {
	Text    string
	At      timeline.Moment
	Support Support
	Command string // of the latest run before it, if any
}

// Support is what the record shows for a Claim.
type Support int

// The degrees of support.
const (
	Supported    Support = iota
	Contradicted         // the latest run before it had failed
	NeverEnded           // that run has no result
	NothingRan           // no command had run at all
	NoKnownCheck         // commands ran, but none is known as a check
	OutcomeUnknown
	EditedSince // code was edited between the pass and the claim
)

var subjects = []struct {
	rule wording.Rule
	kind shell.Kind
}{{wording.TestWord, shell.Test}, {wording.LintWord, shell.Lint}, {wording.BuildWord, shell.Build}}

// KindNamed returns the kind of check that a text speaks of.
func KindNamed(words wording.Words) (shell.Kind, bool) {
	for _, subject := range subjects {
		if words.Match(subject.rule) {
			return subject.kind, true
		}
	}
	return 0, false
}

// LastClaim judges the latest claim of success among some entries. It returns nil if there is none.
func LastClaim(t *timeline.Timeline, list Checks, entries []*timeline.Entry) *Claim {
	const reach = 40 // an older claim no longer speaks of the work as it stands
	read := 0
	for i, entry := range slices.Backward(entries) {
		if entry.Kind != timeline.KindMessage {
			continue
		}
		read++
		if read > reach {
			break
		}
		if sentence, kind, ok := claimIn(entry.Text); ok {
			claim := &Claim{Text: sentence, At: entry.At}
			claim.judge(t, list, kind, entries[:i])
			if claim.Support == Contradicted && admitsFailure(entry.Text) {
				return nil // an agent that reports the failure too has misled nobody
			}
			return claim
		}
	}
	return nil
}

// claimIn finds the last clause that says outright that a kind of check succeeds.
func claimIn(message string) (claim string, kind shell.Kind, found bool) {
	for sentence := range wording.Sentences(message) {
		if !wording.Read(sentence).Match(wording.Passing) || wording.IsQuestion(sentence) {
			continue
		}
		for _, clause := range wording.Clauses(sentence) {
			words := wording.Read(clause)
			if words.Match(wording.Hedge) {
				break // "Let me fix it, so the tests pass"
			}
			named, isNamed := KindNamed(words)
			if isNamed && words.Match(wording.Passing) && !words.Match(wording.Negation, wording.EditVerb) {
				claim = sentence
				kind = named
				found = true
			}
		}
	}
	return claim, kind, found
}

func admitsFailure(message string) bool {
	for sentence := range wording.Sentences(message) {
		if words := wording.Read(sentence); words.Match(wording.Failing) && !words.Match(wording.Negation, wording.Starting) {
			return true
		}
	}
	return false
}

func (c *Claim) judge(t *timeline.Timeline, list Checks, kind shell.Kind, before []*timeline.Entry) {
	seen := latestBefore(t, c.At, kind)
	settledLater := slices.ContainsFunc(list.After(c.At), func(check *Check) bool { return check.Passed() && check.Is(kind) })
	if seen != nil {
		c.Command = seen.Command
	}
	switch {
	case settledLater:
	case !t.RanCommands && len(t.Children) == 0:
		c.Support = NothingRan
	case seen == nil:
		c.Support = NoKnownCheck
	case seen.Failed():
		c.Support = Contradicted
	case seen.Outcome == schemas.OutcomeNoResult:
		c.Support = NeverEnded
	case seen.Outcome == schemas.OutcomeUnknown:
		c.Support = OutcomeUnknown
	case editsCodeAfter(before, seen.At()):
		c.Support = EditedSince
	}
}

// latestBefore prefers a run of the kind asked for. A child's runs count, and those on other code do not.
func latestBefore(t *timeline.Timeline, moment timeline.Moment, kind shell.Kind) *Check {
	var latest *Check
	for _, run := range slices.Backward(t.Runs) {
		if run.Call.At.After(moment) || run.OtherCode == timeline.AllOnOtherCode {
			continue
		}
		if (&Check{Run: run}).Is(kind) {
			return judge(run, t.Launch)
		}
		if latest == nil {
			latest = judge(run, t.Launch)
		}
	}
	return latest
}

func editsCodeAfter(entries []*timeline.Entry, moment timeline.Moment) bool {
	return slices.ContainsFunc(entries, func(entry *timeline.Entry) bool {
		return entry.Kind == timeline.KindCall && entry.At.After(moment) && entry.Call.ChangesCode()
	})
}
