package history_test

import (
	"testing"

	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

func TestCauseOfError(t *testing.T) {
	for _, test := range []struct {
		status int
		text   string
		want   schemas.Cause
	}{
		{429, "", schemas.CauseUsageLimit},
		{402, "", schemas.CauseUsageLimit},
		{0, "RESOURCE_EXHAUSTED", schemas.CauseUsageLimit},
		{0, "You have exhausted your capacity on this model.", schemas.CauseUsageLimit},
		{400, "team_spend_limit_exceeded", schemas.CauseUsageLimit},
		{429, "Slow down; this is not your usage limit.", schemas.CauseAPIError},
		{429, "RESOURCE_EXHAUSTED: No capacity available for this model", schemas.CauseAPIError},
		{400, "context_length_exceeded", schemas.CauseContextOverflow},
		{400, "budget_tokens must be at least 1024", schemas.CauseAPIError},
		{500, "", schemas.CauseAPIError},
	} {
		if got := history.CauseOfError(test.status, test.text); got != test.want {
			t.Errorf("CauseOfError(%d, %q) = %s, want %s", test.status, test.text, got, test.want)
		}
	}
}
