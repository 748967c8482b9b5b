package kit_test

import (
	"testing"
	"time"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/schemas"
)

func TestALabelledCommand(t *testing.T) {
	for told, want := range map[string]struct {
		output string
		status history.Status
	}{
		"Output: ok\nProcess Group PGID: 7":                                                         {"ok", history.Ended},
		"Output: no\nExit Code: 2\nProcess Group PGID: 7":                                           {"no", history.Failed},
		"Output: Exit Code: 2\nok\nExit Code: 0\nSignal: (none)":                                    {"Exit Code: 2\nok", history.Succeeded},
		"Output: (empty)\nExit Code: 0\nSignal: 15":                                                 {"", history.CutOff},
		"Output: (empty)\nSignal: 11\nBackground PIDs: 8":                                           {"", history.Failed},
		"Command: cat <<E\nOutput: x\nE\nDirectory: (root)\nOutput: y\nError: (none)\nExit Code: 0": {"y", history.Succeeded},
	} {
		output, signal, code := kit.CutLabels(told)
		if status := kit.WithSignal(signal, code, history.Ended).Status; output != want.output || status != want.status {
			t.Errorf("%q gave %q and status %v", told, output, status)
		}
	}
}

func TestAnswersFindTheirQuestions(t *testing.T) {
	questions, _ := jsonl.Parse([]byte(`[{"question":"Unit?"},{"id":"r","prompt":"Round?"}]`))
	for recorded, want := range map[string]string{
		`{"0":"C"}`:                           "Unit? → C",
		`{"Where?":["Here","There"]}`:         "Where? → Here; There",
		`{"r":{"answers":["No"]}}`:            "Round? → No",
		`[{"id":"r","label":"No"},"Gently"]`:  "Round? → No\nGently",
		`[{"question":"Unit?","answer":" "}]`: "",
	} {
		given, _ := jsonl.Parse([]byte(recorded))
		if got := kit.AnswersIn(given, questions); got != want {
			t.Errorf("%s gave %q, want %q", recorded, got, want)
		}
	}
}

func TestAnErrorsTextGivesItsStatusAndReset(t *testing.T) {
	failedAt := time.Date(2025, 12, 31, 8, 0, 0, 0, time.UTC)
	for failure, want := range map[string]struct {
		cause schemas.Cause
		wait  time.Duration
	}{
		"429: slow down":                              {schemas.CauseUsageLimit, 0},
		"It failed (status 402)":                      {schemas.CauseUsageLimit, 0},
		"It failed in line 429":                       {schemas.CauseAPIError, 0},
		"Quota reached. Resets in 2h5m.":              {schemas.CauseUsageLimit, 125 * time.Minute},
		"Usage limit. Try again in ~40 min.":          {schemas.CauseUsageLimit, 40 * time.Minute},
		"Usage limit. Resets in 2 months.":            {schemas.CauseUsageLimit, 0},
		"Usage limit. Resets in 2h 5m.":               {schemas.CauseUsageLimit, 125 * time.Minute},
		"Your quota will reset at 01-01 08:00:00 UTC": {schemas.CauseUsageLimit, 24 * time.Hour},
		"Overloaded. Try again in ~40 min.":           {schemas.CauseAPIError, 0},
	} {
		end := clienttest.Last(t, told(func(s *kit.Stream) {
			s.At = failedAt
			s.HoldReason("error", failure)
		}), history.TurnEnd)
		if wait := max(end.Limit.ResetsAt.Sub(failedAt), 0); end.Cause != want.cause || wait != want.wait {
			t.Errorf("%q gave %s, and a wait of %v", failure, end.Cause, wait)
		}
	}
}
