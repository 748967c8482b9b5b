package tools

import (
	"testing"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/history/opencode"
	"mcp-recover/evidence/recovery"
	"mcp-recover/evidence/stream"
	"mcp-recover/evidence/workspace"
	"mcp-recover/internal/fixture"
	"mcp-recover/schemas"
)

// The program no longer calls these names itself, but they were released.
func TestReleasedNamesStillWork(t *testing.T) {
	w := fixture.New(t)
	w.Interrupted("s1")
	ws, err := workspace.Locate(w.Project, w.Home)
	w.Must(err)
	setting := recovery.Setting{Env: w.Env(), Workspace: ws}

	listed, err := (&Service{Env: w.Env()}).Sessions(t.Context(), 5)
	w.Must(err)
	wantSame(t, "Service.Sessions", listed.Sessions[0].Goal, fixture.Goal)
	wantSame(t, "recovery.Sessions", recovery.Sessions(t.Context(), setting, 5).Sessions[0].Goal, fixture.Goal)

	thread, err := recovery.Open(t.Context(), setting, recovery.Anchors{SessionID: "s1"})
	w.Must(err)
	prompts := ""
	thread.All(t.Context(), schemas.FragmentPrompt, func(fragment schemas.Fragment) bool {
		prompts += fragment.Text
		return true
	})
	wantSame(t, "Thread.All", prompts, fixture.Goal)

	args := schemas.SaveStreamArgs{Stream: "tides", Status: "building", Focus: "Units", Goal: fixture.Goal, NextTasks: []string{"Test it"}}
	saved, err := stream.Save(ws, args, nil, w.Now)
	w.Must(err)
	wantWithin(t, "stream.Save", w.Read(saved.Saved), fixture.Goal)

	wantSame(t, "opencode.New", opencode.New(history.Home{Dir: w.Home, Env: w.Env()}).Client(), schemas.ClientOpenCode)
}
