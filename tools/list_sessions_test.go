package tools

import (
	"path/filepath"
	"strings"
	"testing"

	"mcp-recover/internal/fixture"
	"mcp-recover/schemas"
)

func TestListSessions(t *testing.T) {
	w := fixture.New(t)
	w.Now = w.Now.AddDate(0, 0, -5)
	w.Interrupted("tides")
	w.Now = w.Now.AddDate(0, 0, 5)
	moon := moonThread(w, "moon")
	moon.Finish("Added.")
	moon.Save()
	w.Write(filepath.Join(w.Home, "boathouse", "door.go"), "package door\n")
	other := w.Codex("door", filepath.Join(w.Home, "boathouse"), "")
	other.Prompt("Paint the boathouse door")
	other.HitLimit()
	other.Save()
	for name, test := range map[string]struct {
		args schemas.ListSessionsArgs
		want string
	}{
		"this project":   {schemas.ListSessionsArgs{}, "moon tides"},
		"unfinished":     {schemas.ListSessionsArgs{Unfinished: true}, "tides"},
		"one client":     {schemas.ListSessionsArgs{Client: schemas.ClientCodex}, "moon"},
		"a query":        {schemas.ListSessionsArgs{Query: "TestHeight"}, "tides"},
		"no match":       {schemas.ListSessionsArgs{Query: "lighthouse"}, ""},
		"recent":         {schemas.ListSessionsArgs{Since: "3d"}, "moon"},
		"a limit":        {schemas.ListSessionsArgs{Limit: 1}, "moon"},
		"other projects": {schemas.ListSessionsArgs{AllProjects: true, Unfinished: true}, "door tides"},
	} {
		result, err := ListSessions.Call(t.Context(), &Service{Env: w.Env()}, test.args)
		w.Must(err)
		var ids []string
		for _, row := range result.Sessions {
			ids = append(ids, row.SessionID)
			wantSame(t, row.SessionID+" names its project", row.Project != "", row.SessionID == "door")
			wantSame(t, row.SessionID+" is unfinished", row.Unfinished, row.SessionID != "moon")
		}
		wantSame(t, name, strings.Join(ids, " "), test.want)
		wantSame(t, name+" is empty", result.Status == schemas.StatusEmpty, test.want == "")
	}
}
