package git

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// maxHeadMoves is how many of HEAD's latest moves are read.
const maxHeadMoves = 200

// HeadMove is one step of HEAD.
type HeadMove struct {
	At     time.Time // to the second
	To     string    // a commit's id
	Action string    // in git's words, such as "reset: moving to HEAD~1"

	refs []string // those that point at the commit now, such as "HEAD -> refs/heads/main"
}

// Reflog is HEAD's latest moves, the newest first. Unlike Log it shows a move to an old commit.
type Reflog []HeadMove

// Reflog is empty in a repository that keeps none.
func (r *Repo) Reflog(ctx context.Context) Reflog {
	output, _ := r.git(ctx, "log", "-z", "--walk-reflogs", "--date=unix", "--format=%H %gd %gs%n%D", fmt.Sprintf("--max-count=%d", maxHeadMoves),
		"--decorate=full", "--decorate-refs=HEAD", "--decorate-refs="+branchPrefix+"*", "HEAD", "--")
	return parseReflog(output)
}

// parseReflog reads entries of the form "ID HEAD@{SECONDS} ACTION\nREF, REF".
func parseReflog(output string) Reflog {
	var log Reflog
	for entry := range entriesOf(output) {
		entry, refs, _ := strings.Cut(entry, "\n")
		id, rest, _ := strings.Cut(entry, " ")
		_, rest, _ = strings.Cut(rest, "@{")
		seconds, action, _ := strings.Cut(rest, "} ")
		log = append(log, HeadMove{unixTime(seconds), id, action, strings.Split(refs, ", ")})
	}
	return log
}

// Head spares a run of git where the log shows the branch that HEAD is on.
func (l Reflog) Head() (Head, bool) {
	for _, move := range l {
		if branch, isCurrent := strings.CutPrefix(move.refs[0], "HEAD -> "+branchPrefix); isCurrent {
			return Head{branch, move.To}, true
		}
	}
	return Head{}, false
}

// After returns the moves that were made after a time.
func (l Reflog) After(at time.Time) Reflog {
	if end := slices.IndexFunc(l, func(move HeadMove) bool { return !move.At.After(at) }); end >= 0 {
		return l[:end]
	}
	return l
}

// At returns the commit that HEAD was on at a time, or "" if the log does not reach back to it.
func (l Reflog) At(at time.Time) string {
	if later := len(l.After(at)); later < len(l) {
		return l[later].To
	}
	return ""
}

// BranchesLeft names what HEAD was switched away from, the latest first. One may be a commit's id.
func (l Reflog) BranchesLeft() []string {
	var left []string
	for _, move := range l {
		names, isSwitch := strings.CutPrefix(move.Action, "checkout: moving from ")
		if from, _, _ := strings.Cut(names, " "); isSwitch && !slices.Contains(left, from) {
			left = append(left, from)
		}
	}
	return left
}
