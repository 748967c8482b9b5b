package search

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"mcp-recover/internal/fixture"
	"mcp-recover/schemas"
)

func TestQuotaIsTheLatestRecordInAnyProject(t *testing.T) {
	w := fixture.New(t)
	quota := func() Quota { return Quotas(t.Context(), w.Env(), schemas.ClientCodex)[0] }
	reset := w.Now.Add(48 * time.Hour).Truncate(time.Second)
	use := func(c *fixture.Codex, percent int) {
		c.Record("event_msg", fmt.Sprintf(`{"type":"token_count","rate_limits":{"primary":{"used_percent":%d,"resets_at":%d}}}`, percent, reset.Unix()))
	}
	here := w.Codex("t1", w.Project, "")
	here.Prompt("Chart the tides.")
	use(here, 80)
	here.Finish("Charted.")
	here.Save()
	if got := quota(); got.IsRefused || got.Percent != 80 {
		t.Errorf("after a reply: %+v", got)
	}

	elsewhere := w.Codex("t2", filepath.Join(w.Home, "notes"), "")
	elsewhere.Prompt("Tidy the notes.")
	use(elsewhere, 100)
	elsewhere.HitLimit()
	elsewhere.Save()
	unanswered := w.Codex("t3", w.Project, "")
	unanswered.Prompt("Hello?")
	unanswered.Save()
	if got := quota(); !got.IsOut(w.Now) || !got.ResetsAt.Equal(reset) || got.IsOut(reset) {
		t.Errorf("after a limit: %+v", got)
	}

	unanswered.Finish("Hello.")
	unanswered.Save()
	if got := quota(); got.IsRefused {
		t.Errorf("after a later reply: %+v", got)
	}
}
