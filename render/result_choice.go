package render

import (
	"cmp"
	"fmt"

	"mcp-recover/evidence/decide"
	"mcp-recover/evidence/recovery"
	"mcp-recover/schemas"
)

var reasonWords = map[decide.Reason]string{
	decide.NoThread:        "no transcript was read; this comes from git and notes alone",
	decide.Expired:         "its transcript has expired",
	decide.Named:           "you named the session",
	decide.QueryMissed:     "no session matches the query, so this is only the likeliest one",
	decide.WeakMatch:       "only scattered words of the query match",
	decide.HasRival:        "another session is also plausible",
	decide.InOtherWorktree: "it ran in another worktree",
	decide.DidNoWork:       "the session did no work",
	decide.OwnIsNewer:      "your own session was interrupted more recently",
	decide.NoRival:         "no other session comes close",
}

var placementWords = map[decide.Placement]string{
	decide.Here:      "ran here",
	decide.Inside:    "ran in another folder of this project",
	decide.Above:     "started in a folder above and edited this project",
	decide.Copied:    "ran on this project under another path",
	decide.Worktree:  "ran in another worktree",
	decide.Elsewhere: "ran in another project",
}

var signalWords = map[decide.Signal]string{
	decide.MatchesQuery:    "matches the query",
	decide.CutShort:        "cut short",
	decide.LeftOpen:        "left something open",
	decide.EndedEarlier:    "ended its turn before newer work",
	decide.OnlyLooked:      "only looked",
	decide.NoRequest:       "no task",
	decide.UsedNoTool:      "used no tool",
	decide.HasDirtyFiles:   "its files are uncommitted",
	decide.HasNoDirtyFiles: "none of its files is uncommitted",
	decide.OnOtherBranch:   "on another branch",
	decide.Overtaken:       "a newer session edited the same files",
}

func signalsOf(rival recovery.Rival) string {
	signals := Each(rival.Signals, func(signal decide.Signal) string {
		return Remark(signalWords[signal], If(signal == decide.CutShort, string(rival.Cause)))
	})
	return Join("; ", placementWords[rival.Placement], Join("; ", signals...))
}

func candidateOf(rival recovery.Rival) schemas.Candidate {
	in := folderAt(rival.Dir)
	candidate := schemas.Candidate{
		SessionID: rival.ID, Client: rival.Client, Goal: goalLine(rival.Goal), LastActivityAt: schemas.Timestamp(rival.LastActive),
		Signal: signalsOf(rival), Stage: rival.Stage, Confidence: rival.Level,
	}
	candidate.Direction, _ = in.start(rival.Start, titleBytes)
	if call := cmp.Or(rival.Start.Call, rival.LastAction); call != nil {
		candidate.LastAction = in.call(call, titleBytes)
	}
	switch {
	case rival.Live == schemas.LiveActive:
		candidate.Signal = "still at work"
		candidate.Risk = "its agent is working on it now"
	case rival.Placement == decide.Worktree:
		candidate.Risk = "its files are in another worktree: " + rival.Checkout
	case rival.Dirty > 0:
		candidate.Risk = fmt.Sprintf("%d of its files are uncommitted and could be mixed with other work", rival.Dirty)
	}
	return candidate
}
