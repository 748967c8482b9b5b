package timeline

import (
	"mcp-recover/evidence/shell"
	"mcp-recover/internal/files"
)

// OtherCode says how many of a line's checks ran on code other than the thread's work.
type OtherCode int

// The values of OtherCode.
const (
	NoneOnOtherCode OtherCode = iota
	SomeOnOtherCode
	AllOnOtherCode
)

// tree follows whether the working tree holds the thread's work, or something
// that git has put in its place, as in `git stash && pytest; git stash pop`.
type tree struct {
	stashes  int
	restored bool   // some files are another revision's
	away     bool   // another branch or commit is checked out
	home     string // the branch that was left, if known
}

func (t *tree) holdsOtherCode() bool { return t.stashes > 0 || t.restored || t.away }

// edited notes that whatever is in the tree is now the work.
func (t *tree) edited() { *t = tree{} }

// newTurn accepts the branch that is checked out: the user has seen it and gone on.
func (t *tree) newTurn() { t.away = false }

// apply follows a line that ran while branch was checked out. Before the thread has work of its own, no code is other code.
func (t *tree) apply(call *Call, launch, branch string, hasWork bool) OtherCode {
	line := call.Line
	onOther := 0
	counted := 0
	countUpTo := func(checks int) {
		if t.holdsOtherCode() {
			onOther += checks - counted
		}
		counted = checks
	}
	for _, change := range line.Git {
		countUpTo(change.ChecksBefore)
		swapsWork := hasWork || change.Kind == shell.Stash || change.Kind == shell.Unstash
		if swapsWork && !isElsewhere(change, call.Dir, launch) {
			t.change(change, branch)
		}
	}
	countUpTo(len(line.Checks))
	switch onOther {
	case 0:
		return NoneOnOtherCode
	case len(line.Checks):
		return AllOnOtherCode
	}
	return SomeOnOtherCode
}

// isElsewhere recognises git at work in another repository, such as a scratch one.
func isElsewhere(change shell.GitStep, dir, launch string) bool {
	if change.Dir == shell.UnknownDir || launch == "" {
		return false
	}
	dir = files.JoinPath(dir, change.Dir)
	_, isBelow := files.Under(launch, dir)
	_, isAbove := files.Under(dir, launch)
	return !isBelow && !isAbove
}

func (t *tree) change(change shell.GitStep, branch string) {
	switch change.Kind {
	case shell.Stash:
		t.stashes++
	case shell.Unstash:
		t.stashes = max(t.stashes-1, 0)
		t.restored = false
	case shell.RestoreFrom:
		t.restored = change.Target != branch
	case shell.Discard:
		t.restored = t.restored && change.Target != "HEAD"
	case shell.Switch:
		t.switchTo(change.Target, branch)
	default:
	}
}

func (t *tree) switchTo(target, branch string) {
	if !t.away {
		t.home = branch
		t.away = target != branch || target == ""
		return
	}
	t.away = target != "-" && target != t.home && t.home != ""
}
