package task

import (
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/shell"
	"mcp-recover/evidence/timeline"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// StartKind is the sort of a starting point.
type StartKind int

// The starting points, in the order in which they are looked for.
const (
	NothingOpen   StartKind = iota
	AtQuestion              // the agent waits for the user
	AtPrompt                // Quote got no answer
	AtCall                  // Call never ended
	AtChild                 // Child never reported
	AtResult                // Call ended after the turn had
	AtStep                  // Quote is the plan's first open step
	AtLastWords             // Quote is what the agent said, and no call followed
	AtLastAction            // Call is the last thing that the agent did
	AtLatestWords           // nothing else is on record
)

// Start is where the record's structure says that the work goes on.
type Start struct {
	Kind StartKind
	Quote
	Call  *timeline.Call
	Child *timeline.Child
}

// Start returns the first starting point that the record shows.
func (t *Task) Start() Start {
	unanswered := t.unanswered()
	child := t.unfinishedChild()
	unseen := t.unseenResult()
	step := t.OpenStep()
	switch {
	case t.WaitsForUser():
		return Start{Kind: AtQuestion}
	case t.Finished():
		return Start{}
	case unanswered != nil && unanswered.Prompt.Via == history.Accepted && t.Plan.Source == schemas.PlanProse && len(t.Plan.Steps) > 0:
		return Start{Kind: AtStep, Quote: t.Plan.Steps[0].Quote}
	case unanswered != nil:
		return Start{Kind: AtPrompt, Quote: quoteOf(unanswered)}
	case child != nil && (t.Running == nil || t.Running == child.Call):
		return Start{Kind: AtChild, Quote: Quote{At: child.At}, Child: child}
	case t.Running != nil:
		return Start{Kind: AtCall, Quote: Quote{At: t.Running.At}, Call: t.Running}
	case unseen != nil:
		return Start{Kind: AtResult, Quote: Quote{At: unseen.At}, Call: unseen}
	case step != nil:
		return Start{Kind: AtStep, Quote: step.Quote}
	}
	last := t.last(func(entry *timeline.Entry) bool { return entry.Kind == timeline.KindMessage || isAct(entry) })
	switch {
	case last == nil:
		return Start{Kind: AtLatestWords}
	case last.Kind == timeline.KindMessage:
		return Start{Kind: AtLastWords, Quote: quoteOf(last)}
	}
	return Start{Kind: AtLastAction, Quote: Quote{At: last.At}, Call: last.Call}
}

// NamedCheck returns the last lines that give a check as code in a recent prompt, or else in the plan.
func (t *Task) NamedCheck() Quote {
	const mostPrompts = 20
	var sources []Quote
	for _, entry := range slices.Backward(t.recentEntries()) {
		if isUsersOwn(entry) && len(sources) < mostPrompts {
			sources = append(sources, quoteOf(entry))
		}
	}
	if !t.Recent.After(t.Plan.Updated) {
		sources = append(sources, t.Plan.Document)
		for _, step := range slices.Backward(t.Plan.Steps) {
			sources = append(sources, step.Quote)
		}
	}
	for _, source := range sources {
		if line := lastLinesWithCheck(source.Text); line != "" {
			return Quote{line, source.At}
		}
	}
	return Quote{}
}

// lastLinesWithCheck passes over fenced code and quotes, which are as likely to be pasted output.
func lastLinesWithCheck(content string) string {
	const searched = 32 << 10
	if !strings.Contains(content, "`") {
		return ""
	}
	var found []string
	isFenced := false
	for _, line := range slices.Backward(strings.Split(text.Ends(content, searched), "\n")) {
		line = strings.TrimSpace(line)
		isFenced = isFenced != strings.HasPrefix(line, "```")
		if !isFenced && !strings.HasPrefix(line, ">") && slices.ContainsFunc(codeSpan().FindAllString(line, -1), isCheck) {
			found = append(found, listItem().ReplaceAllString(line, ""))
		} else if len(found) > 0 {
			break
		}
	}
	slices.Reverse(found)
	return strings.Join(found, "; ")
}

func isCheck(span string) bool {
	const longestCommand = 300
	return len(span) <= longestCommand && len(shell.Analyze(strings.Trim(span, "`"), shell.POSIX).Checks) > 0
}

// RiskyCalls returns, oldest first, the latest command of each sort that reaches outside or destroys.
func (t *Task) RiskyCalls() []*timeline.Call {
	var calls []*timeline.Call
	for _, entry := range slices.Backward(t.Entries) {
		call := entry.Call
		if call == nil || call.Line == nil || call.Line.Risk == "" {
			continue
		}
		if !slices.ContainsFunc(calls, func(later *timeline.Call) bool { return later.Line.Risk == call.Line.Risk }) {
			calls = append(calls, call)
		}
	}
	slices.Reverse(calls)
	return calls
}
