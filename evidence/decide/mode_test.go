package decide

import (
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/task"
	"mcp-recover/evidence/timeline"
	"mcp-recover/schemas"
)

func TestModes(t *testing.T) {
	const (
		worked   = "user Add a table of the tides\ntodos x Parse|Print\nedit a.go\n"
		atACheck = worked + "fail go test ./...\n"
		// skippable is confirm with nothing but words left to judge.
		skippable schemas.Mode = "confirm, unless"
	)
	asItIs := func(*Situation) {}
	doubting := func(doubt schemas.Doubt) func(*Situation) {
		return func(s *Situation) { s.Doubts = []schemas.Doubt{doubt} }
	}
	for name, test := range map[string]struct {
		story  string
		change func(*Situation)
		want   schemas.Mode
	}{
		"a check to run again":      {atACheck, asItIs, schemas.ModeContinue},
		"a check that was cut off":  {worked + "start go test ./...", asItIs, schemas.ModeContinue},
		"a check and no plan":       {"user Fix it\nedit a.go\nfail go test ./...", asItIs, skippable},
		"a step, in any words":      {worked + "pass go test ./...", asItIs, skippable},
		"words after the plan":      {atACheck + "queued use feet\nagent Yes.", asItIs, skippable},
		"an unanswered prompt":      {atACheck + "stop usage_limit\nuser 🛑", asItIs, skippable},
		"stopped by the user":       {atACheck + "stop user_interrupt", asItIs, skippable},
		"an unended look":           {worked + "start git log", asItIs, skippable},
		"an unended script":         {worked + "start ./rollout.sh", asItIs, schemas.ModeConfirm},
		"an unended check and push": {worked + "start go test ./... && git push", asItIs, schemas.ModeConfirm},
		"a question":                {worked + "agent Feet or metres?\nend", asItIs, schemas.ModeConfirm},
		"an unapproved proposal":    {"user Fix it\npropose 1. Parse⏎2. Print", asItIs, schemas.ModeConfirm},
		"a conflict":                {atACheck, doubting(schemas.DoubtConflict), schemas.ModeConfirm},
		"other work":                {atACheck, doubting(schemas.DoubtOtherWork), schemas.ModeConfirm},
		"a successor":               {atACheck, doubting(schemas.DoubtCarriedOn), schemas.ModeConfirm},
		"a damaged record":          {atACheck, doubting(schemas.DoubtDamagedRecord), schemas.ModeConfirm},
		"perhaps another thread":    {atACheck, func(s *Situation) { s.Thread = schemas.LevelMedium }, schemas.ModeConfirm},
		"may be open":               {atACheck, func(s *Situation) { s.Conversation = schemas.LiveUnknown }, schemas.ModeConfirm},
		"open, but given up":        {atACheck, func(s *Situation) { s.Conversation, s.Abandoned = schemas.LiveUnknown, true }, schemas.ModeContinue},
		"confirmed":                 {worked + "start ./rollout.sh", func(s *Situation) { s.Confirmed = true }, schemas.ModeContinue},
		"confirmed, but open":       {worked, func(s *Situation) { s.Confirmed, s.Conversation = true, schemas.LiveUnknown }, schemas.ModeConfirm},
		"confirmed, but at work":    {worked, func(s *Situation) { s.Confirmed, s.Workspace = true, schemas.LiveActive }, schemas.ModeObserveOnly},
		"only asked for a summary":  {atACheck, func(s *Situation) { s.Intent = schemas.IntentSummarize }, schemas.ModeSummarize},
		"only asked to observe":     {atACheck, func(s *Situation) { s.Intent = schemas.IntentObserve }, schemas.ModeObserveOnly},
		"an ended turn":             {"user Fix it\nedit a.go\nagent Done.\nend", asItIs, schemas.ModeSummarize},
		"ended, but in conflict":    {"user Fix it\nedit a.go\nagent Done.\nend", doubting(schemas.DoubtConflict), schemas.ModeConfirm},
	} {
		s := Situation{Task: clienttest.Tell(test.story), Intent: schemas.IntentContinue, Thread: schemas.LevelHigh, Conversation: schemas.LiveInactive, Workspace: schemas.LiveInactive}
		test.change(&s)
		decision := Decide(s)
		got := decision.Mode
		if decision.OnlyWordsLeft {
			got += ", unless"
		}
		if got != test.want {
			t.Errorf("%s: got %s %v, want %s", name, got, decision.Confidence.Doubts, test.want)
		}
	}
}

func TestOnlyAServersToolMayHaveTakenEffect(t *testing.T) {
	for call, want := range map[*timeline.Call]bool{
		{Name: "mcp__tracker__close"}:                         true,
		{Name: "exec", Text: "tools.mcp__tracker__close({})"}: true,
		{Name: "Read", Text: "tides/__init__.py"}:             false,
		{Name: "Glob", Text: "__tests__/*.ts"}:                false,
	} {
		if got := mayHaveTakenEffect(&task.Task{Running: call}); got != want {
			t.Errorf("%s %s: got %t", call.Name, call.Text, got)
		}
	}
}
