package trajectory

import (
	"slices"
	"strings"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/evidence/internal/shell"
	"mcp-recover/evidence/trajectory/internal/verdict"
	"mcp-recover/schemas"
)

const (
	maxDecisions = 4
	maxMessage   = 16 << 10
)

const (
	deciding   phrases = "decided|switching to|going with|ill go with|i chose|opted|instead of|rather than|the root cause|the fix is"
	rejecting  phrases = "didnt work|doesnt work|wont work|did not work|does not work|will not work|reverting|reverted|ruled out|dead end|abandon|abandoning|not viable"
	hedges     phrases = "if|until|once|whether|should|would|will|ill|let me|lets|need to|make sure|ensure|to verify|to confirm|to check|to see|expect|before|get|getting"
	exceptions phrases = "except|but|other|remaining|pass a|pass an|pass the|pass it|pass in|passes a|passes an|passes the"
	failing    phrases = "fail|fails|still failing|are failing|is failing|remaining failure|remaining failures|failures remain|pre existing|preexisting|still broken|unrelated"
)

// claims lists how agents say that a kind of check succeeded.
var claims = []struct {
	kind               shell.Kind
	subjects, verdicts phrases
}{
	{shell.Test, "tests|test suite|specs|suite|checks|everything|all green", "pass|passes|passed|passing|green|succeed|succeeded"},
	{shell.Lint, "lint|linter|linting|typecheck|clippy", "pass|passes|passed|passing|clean|green"},
	{shell.Build, "build|builds|compiles", "pass|passes|passed|succeeds|succeeded|successful|successfully|clean|cleanly|green"},
}

// claim is the agent's latest statement that a check succeeded, and what it had seen by then.
type claim struct {
	note
	kind  shell.Kind
	seen  Check
	idle  bool // it had run no command at all
	stale bool // it had edited since that check
}

func (f *Fold) message(text string, at Moment) {
	text = excerpt.Ends(strings.TrimSpace(text), maxMessage)
	f.turn.end, f.turn.cut = nil, nil
	f.turn.lastMessage, f.turn.question = note{text, at}, closingQuestion(text)
	f.task.lastWords = f.turn.lastMessage
	f.listedPlan(text, at)
	for sentence := range sentences(text) {
		words := wordingOf(sentence)
		f.task.prose.hear(sentence, words)
		kept := func() note { return note{excerpt.Line(sentence, 240), at} }
		switch {
		case words.count() < 2 || isQuestion(sentence):
		case words.has(rejecting):
			f.task.rejected = keepLast(f.task.rejected, kept(), maxDecisions)
		case words.has(deciding):
			f.task.decisions = keepLast(f.task.decisions, kept(), maxDecisions)
		}
		if kind, ok := claimIn(sentence, words); ok {
			f.hearClaim(claim{note: kept(), kind: kind}, text)
		}
	}
	if len(f.task.prose.steps) > 0 && !wordingOf(text).has(intentWords+"|now|next|also|still") {
		f.task.prose.settle(text)
	}
}

var clauseEnds = strings.NewReplacer(" and ", ",", " with ", ",", ";", ",", " so ", ",", ":", ",", "—", ",")

// claimIn finds a clause that says outright that a kind of check succeeds.
func claimIn(sentence string, words wording) (shell.Kind, bool) {
	for _, row := range claims {
		if !words.has(row.verdicts) || !words.has(row.subjects) || words.has(exceptions) || isQuestion(sentence) {
			continue
		}
		hedged, named := words.has("if|once|until"), false
		for clause := range strings.SplitSeq(clauseEnds.Replace(sentence), ",") {
			part := wordingOf(clause)
			hedged, named = hedged || part.has(hedges), named || part.has(row.subjects)
			if named && part.has(row.verdicts) && !hedged && !part.has(negations) {
				return row.kind, true
			}
		}
	}
	return 0, false
}

func (f *Fold) hearClaim(made claim, message string) {
	made.seen, made.idle = f.latestCheck(made.kind), !f.trail.ranCommands
	made.stale = f.lastCodeEdit.after(made.seen.at)
	// An agent that reports the failure too has misled nobody.
	if made.seen.Outcome != schemas.OutcomeFailed || !admitsFailure(message) {
		f.task.claim = made
	}
}

// latestCheck prefers the kind asked for, and counts a check that is still running.
func (f *Fold) latestCheck(kind shell.Kind) (latest Check) {
	checks := slices.Clone(f.checks)
	for _, c := range f.calls {
		if len(c.line.Checks) > 0 {
			checks = append(checks, f.checkOf(c, verdict.Verdict{Outcome: schemas.OutcomeNoResult}))
		}
	}
	for _, check := range checks {
		if slices.Contains(check.kinds, kind) || !slices.Contains(latest.kinds, kind) {
			latest = check
		}
	}
	return latest
}

func admitsFailure(message string) bool {
	for sentence := range sentences(message) {
		if words := wordingOf(sentence); words.has(failing) && !words.has("no|0|zero|fixed|previously|was|were|now") {
			return true
		}
	}
	return false
}

// judgeClaim reports a claim that no later run has settled.
func (t *Trail) judgeClaim() (*schemas.Conflict, *schemas.Inference) {
	made := t.task.claim
	settled := slices.ContainsFunc(t.Checks, func(check Check) bool {
		later := check.at.after(made.at) && slices.Contains(check.kinds, made.kind)
		return check.Outcome == schemas.OutcomePassed && (later || made.seen.Outcome != "" && check.covers(&made.seen) && check.Ended.After(made.at.At))
	})
	if made.text == "" || settled {
		return nil, nil
	}
	quoted := "The agent said “" + made.text + "”"
	conflict := func(kind schemas.ConflictKind, text string) *schemas.Conflict {
		return &schemas.Conflict{Kind: kind, Text: quoted + text, Ref: made.at.Ref()}
	}
	doubt := func(reason string) *schemas.Inference {
		return &schemas.Inference{Text: quoted + ", which may not hold.", Reason: reason, Ref: made.at.Ref()}
	}
	switch {
	case made.seen.Outcome == schemas.OutcomeFailed:
		return conflict(schemas.ConflictClaimContradicted, ", but the latest run before that had failed: "+made.seen.Command), nil
	case made.seen.Outcome == schemas.OutcomeNoResult:
		return conflict(schemas.ConflictClaimUnverified, ", but the latest run before that never ended: "+made.seen.Command), nil
	case made.idle && len(t.children) == 0:
		return conflict(schemas.ConflictClaimUnverified, ", but had run no command."), nil
	case made.seen.Outcome == schemas.OutcomeUnknown:
		return nil, doubt("the recorded output of that check does not show its outcome")
	case len(t.Checks) == 0:
		return nil, doubt("no known check command is on record")
	case made.seen.Outcome == schemas.OutcomePassed && made.stale:
		return nil, doubt("it had edited code since that check")
	}
	return nil, nil
}
