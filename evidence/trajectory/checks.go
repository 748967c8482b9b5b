package trajectory

import (
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/excerpt"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/internal/shell"
	judge "mcp-recover/evidence/internal/verdict"
	"mcp-recover/evidence/trajectory/internal/verdict"
	"mcp-recover/schemas"
)

const maxChecks = 24

// Check is the last run of a test, lint or build command.
type Check struct {
	verdict.Verdict
	Command      string
	Ended        time.Time // zero if it has no result, or no time was recorded
	StaleBecause string
	at           Moment
	folder       string
	narrow       bool // it picks tests by name, or sets variables of its own
	keys         []string
	kinds        []shell.Kind
}

// recordCheck returns the outcome in a word, or "" if the call was no check.
func (f *Fold) recordCheck(c *call, result *history.Event, at Moment) string {
	if len(c.line.Checks) == 0 {
		return ""
	}
	judged := judge.Judge(c.line, judge.Run{Status: result.Status, Exit: result.Exit, Output: result.Printed(), NoOutput: result.Output == nil})
	check := f.checkOf(c, verdict.Verdict{Outcome: judged.Outcome, Lines: judged.Lines, Note: judged.Note})
	check.Ended = at.At
	f.keepCheck(check)
	f.acceptOffer()
	return string(check.Outcome)
}

func (f *Fold) recordUnanswered(c *call) {
	if len(c.line.Checks) > 0 {
		f.keepCheck(f.checkOf(c, verdict.Verdict{Outcome: schemas.OutcomeNoResult}))
	}
}

func (f *Fold) checkOf(c *call, judged verdict.Verdict) Check {
	check := Check{Verdict: judged, at: c.at}
	var texts []string
	for _, part := range c.line.Checks {
		texts, check.kinds = append(texts, part.Text), append(check.kinds, part.Kind)
		check.keys = append(check.keys, f.folderOf(c, part)+"\x00"+part.Key)
		check.narrow = check.narrow || part.Narrow
	}
	check.Command = excerpt.Line(strings.Join(texts, " && "), 300)
	if check.folder = f.folderOf(c, c.line.Checks[0]); check.folder != "." {
		check.Command = "cd " + check.folder + " && " + check.Command
	}
	return check
}

func (f *Fold) keepCheck(check Check) {
	for i := 0; i < len(f.checks); {
		switch other := &f.checks[i]; {
		case other.at.after(check.at) && other.covers(&check):
			return
		case check.covers(other):
			f.checks = slices.Delete(f.checks, i, i+1)
		default:
			i++
		}
	}
	f.checks = slices.Delete(f.checks, 0, max(len(f.checks)+1-maxChecks, 0))
	at := len(f.checks)
	for at > 0 && f.checks[at-1].at.after(check.at) {
		at--
	}
	f.checks = slices.Insert(f.checks, at, check)
}

// folderOf says where a check ran, relative to the launch folder where it can.
func (f *Fold) folderOf(c *call, part shell.Check) string {
	folder := history.JoinPath(c.dir, part.Dir)
	if rel, ok := history.Under(f.launch, folder); ok && part.Dir != shell.UnknownDir {
		return rel
	}
	if part.Dir == shell.UnknownDir || folder == "" {
		return "."
	}
	return folder
}

func compareMoments(a, b Moment) int {
	switch {
	case a.after(b):
		return 1
	case b.after(a):
		return -1
	}
	return 0
}

// covers reports whether c ran everything that other did.
func (c *Check) covers(other *Check) bool {
	return !slices.ContainsFunc(other.keys, func(key string) bool { return !slices.Contains(c.keys, key) })
}

// mends reports whether a later pass makes an earlier run that did not pass beside the point.
func (c *Check) mends(earlier *Check) bool {
	sameKind := slices.ContainsFunc(c.kinds, func(kind shell.Kind) bool {
		return slices.Contains(earlier.kinds, kind) || kind == shell.Test && slices.Contains(earlier.kinds, shell.Build)
	})
	if c.Outcome != schemas.OutcomePassed || !sameKind {
		return false
	}
	retested := earlier.StaleBecause != "" && (c.folder == earlier.folder || c.folder == ".") && !c.narrow
	return earlier.Outcome != schemas.OutcomeFailed || retested
}

// Unsettled returns the latest check of the task in hand that did not pass. A failure
// counts until files were edited and a whole check of its kind passed in that folder.
func (t *Trail) Unsettled() *Check {
	for i, check := range slices.Backward(t.Checks) {
		mended := slices.ContainsFunc(t.Checks[i+1:], func(later Check) bool { return later.mends(&check) })
		if check.Outcome != schemas.OutcomePassed && !mended && check.at.after(t.task.goal.at) {
			return &t.Checks[i]
		}
	}
	return nil
}

// verifications returns the latest checks, oldest first, and whether older ones were left out.
func (t *Trail) verifications(whole bool) (list []schemas.Verification, cut bool) {
	const most = 4
	unsettled := t.Unsettled()
	for i := range t.Checks {
		check := &t.Checks[i]
		if i < len(t.Checks)-most && check != unsettled && !whole {
			cut = true
			continue
		}
		entry := schemas.Verification{Command: check.Command, Outcome: check.Outcome, Stale: check.StaleBecause != "", Ref: check.at.Ref()}
		if whole || check == unsettled || i == len(t.Checks)-1 {
			entry.Note, entry.FailingLines = strings.Trim(check.Note+"; "+check.StaleBecause, "; "), slices.Clone(check.Lines)
		}
		list = append(list, entry)
	}
	return list, cut
}
