package task

import (
	"iter"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/shell"
	"mcp-recover/evidence/timeline"
	"mcp-recover/evidence/wording"
	"mcp-recover/internal/text"
)

const (
	maxStatements = 3
	// Of a longer prompt, both ends are searched: the middle is pasted material.
	maxSearched = 64 << 10
)

// sentencesOf yields what the user said in some prompts, the latest prompt first.
// Indented and quoted lines are left out: they are pasted, or hold under some condition.
func sentencesOf(prompts []*timeline.Entry) iter.Seq[Quote] {
	return func(yield func(Quote) bool) {
		for _, prompt := range slices.Backward(prompts) {
			for line := range wording.ProseLines(text.Ends(prompt.Text+"\n"+prompt.Prompt.Body, maxSearched)) {
				if strings.HasPrefix(line, "  ") || strings.HasPrefix(line, "\t") || strings.HasPrefix(line, ">") {
					continue
				}
				if _, answer, hasQuestion := strings.Cut(line, " → "); hasQuestion && prompt.Prompt.Via == history.Answered {
					line = answer // the question is the agent's
				}
				for sentence := range wording.Sentences(line) {
					if !yield(Quote{sentence, prompt.At}) {
						return
					}
				}
			}
		}
	}
}

// isMostlyPasted recognises, by its length, a prompt such as a log or a template, whose sentences are not all the user's own.
func isMostlyPasted(prompt *timeline.Entry) bool {
	return len(prompt.Text)+len(prompt.Prompt.Body) > 2000
}

func (t *Task) userSentence(fits func(sentence string) bool) Quote {
	prompts, _ := t.prompts()
	for sentence := range sentencesOf(prompts) {
		if fits(sentence.Text) {
			return sentence
		}
	}
	return Quote{}
}

// StopRule returns the user's sentence that, beyond doubt, says where to stop.
func (t *Task) StopRule() Quote {
	return t.userSentence(func(sentence string) bool {
		if strings.Contains(sentence, "then stop") {
			return true
		}
		return slices.ContainsFunc(wording.Clauses(sentence), func(clause string) bool { return wording.Read(clause).Match(wording.StopRule) })
	})
}

// MayForbidGoingOn reports whether the user's words may set a point at which to
// stop. That is so for any word of caution, for a script that the rules cannot read, and for prompts that were not searched.
func (t *Task) MayForbidGoingOn() bool {
	prompts, isAll := t.prompts()
	for _, prompt := range prompts {
		words := wording.Read(prompt.Text)
		if words.Match(wording.Caution) || words.InOtherScript() && !isGoAhead(prompt) {
			return true
		}
	}
	return !isAll
}

// CheckNamedByUser returns the user's sentence that says which check must pass.
func (t *Task) CheckNamedByUser() Quote {
	prompts, _ := t.prompts()
	typed := slices.DeleteFunc(prompts, func(prompt *timeline.Entry) bool { return isPastedPlan(prompt.Text) }) // a plan has a section for it
	for sentence := range sentencesOf(typed) {
		words := wording.Read(sentence.Text)
		_, namesKind := KindNamed(words)
		namesOne := namesCheckCommand(sentence.Text) || namesKind && words.Match(wording.MustPass) && words.Match(wording.Passing)
		if namesOne && !words.Match(wording.Negation) {
			return sentence
		}
	}
	return Quote{}
}

// SuccessCheck is how the task's work would be shown to be right: words that name it, or else a check that was run.
type SuccessCheck struct {
	Stated Quote
	Run    *Check
}

// SuccessCheck returns the zero value if none is on record for this task.
func (t *Task) SuccessCheck() SuccessCheck {
	for _, stated := range []Quote{t.CheckNamedByUser(), t.Plan.Check} {
		if stated.Text != "" {
			return SuccessCheck{Stated: stated}
		}
	}
	if open := t.OpenCheck(); open != nil {
		return SuccessCheck{Run: open}
	}
	standing := t.Checks.Standing()
	if test := standing.Where(func(check *Check) bool { return check.Is(shell.Test) }).Last(); test != nil {
		return SuccessCheck{Run: test}
	}
	if step := slices.IndexFunc(t.Plan.Steps, Step.IsCheck); step >= 0 && len(standing) == 0 {
		return SuccessCheck{Stated: t.Plan.Steps[step].Quote}
	}
	return SuccessCheck{Run: standing.Last()}
}

// StandingRules returns the sentences of earlier tasks that were said to hold for good, oldest first.
func (t *Task) StandingRules() []Quote {
	var earlier []*timeline.Entry
	for _, turn := range t.Timeline.Turns {
		if prompt := turn.Prompt(); prompt != nil && t.Start.After(prompt.At) && !isMostlyPasted(prompt) {
			earlier = append(earlier, prompt)
		}
	}
	var rules []Quote
	for sentence := range sentencesOf(earlier) {
		words := wording.Read(sentence.Text)
		if words.Match(wording.StandingRule) && !words.Match(wording.Dismissal) {
			rules = append(rules, sentence)
		}
		if len(rules) == maxStatements {
			break
		}
	}
	slices.Reverse(rules)
	return rules
}

// Conclusions returns what the agent said outright that it had decided and ruled out.
// Only messages since the user's last direction count, since that may have reversed earlier ones.
func (t *Task) Conclusions() (decisions, rejected []Quote) {
	since := t.Start
	if steered := t.SteeredAfter(t.Start); steered != nil {
		since = steered.At
	}
	for _, entry := range t.Entries {
		if entry.Kind != timeline.KindMessage || !entry.At.After(since) {
			continue
		}
		for sentence := range wording.Sentences(entry.Text) {
			words := wording.Read(sentence)
			switch {
			case words.Count() < 3 || wording.IsQuestion(sentence) || strings.HasSuffix(sentence, ":"):
			case words.Match(wording.Decision):
				decisions = append(decisions, Quote{sentence, entry.At})
			case words.Match(wording.Rejection) && !words.Match(wording.Hedge):
				rejected = append(rejected, Quote{sentence, entry.At})
			}
		}
	}
	return decisions[max(len(decisions)-maxStatements, 0):], rejected[max(len(rejected)-maxStatements, 0):]
}

// LastClaim judges the agent's latest claim of success in the task, and is nil if there is none.
func (t *Task) LastClaim() *Claim { return LastClaim(t.Timeline, t.AllChecks, t.Entries) }
