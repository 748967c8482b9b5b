package tools

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"mcp-recover/internal/fixture"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

var update = flag.Bool("update", false, "rewrite testdata/golden")

// busySession is a long task with many directions, files and checks, cut off by a limit.
func busySession(w *fixture.World, id string) *fixture.Claude {
	session := w.Claude(id, w.Project)
	session.Prompt("Add a tide table for each port. Never change the public API.")
	var ports []string
	for name := range strings.FieldsSeq("Brest Cadiz Dover Emden Faro Genoa Hull Izmir Kiel Leith Malmo Nice") {
		ports = append(ports, "Add "+name)
	}
	for i, port := range ports[:len(ports)-2] {
		name := strings.ToLower(strings.TrimPrefix(port, "Add "))
		session.Todos(i, ports...)
		session.Say(fmt.Sprintf("The gauge at %s reports every %d minutes, so its table is interpolated between readings.", name, 5+i))
		session.Create("ports/"+name+"/table.go", fmt.Sprintf("package %s\n\nconst intervalMinutes = %d\n", name, 5+i))
		if i%4 == 3 {
			session.Run("go test ./ports/"+name, 1, "--- FAIL: TestSpringTide (0.00s)\n    table_test.go:12: got 4.1, want 4.2\nFAIL")
			session.Prompt("Leave " + name + " failing for now, its data is wrong. Go on with the rest.")
		} else {
			session.Run("go test ./ports/"+name, 0, "ok  \talmanac/ports/"+name+"\t0.1s")
		}
	}
	session.HitLimit()
	return session
}

// Whole results, so that a change of behaviour shows in a diff. To accept one: go test ./tools -run Golden -update
func TestGoldenResults(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the results hold POSIX paths")
	}
	for name, test := range map[string]struct {
		happen func(*fixture.World)
		args   schemas.RecoverArgs
	}{
		"usage-limit": {func(w *fixture.World) { w.Interrupted("s1") }, takeOver},
		"stashed":     {func(w *fixture.World) { w.Interrupted("s1"); w.Git("stash") }, takeOver},
		"long-task":   {func(w *fixture.World) { busySession(w, "s1").Save() }, takeOver},
		"false-claim": {func(w *fixture.World) {
			thread := moonThread(w, "t1")
			thread.Run(fixture.Check+" | tail -3", 0, "--- FAIL: TestFullMoon (0.00s)\nFAIL\nFAIL\talmanac\t0.1s")
			thread.Finish("Moon phases are in, and all tests pass.")
			thread.Save()
		}, schemas.RecoverArgs{}},
		"two-threads": {func(w *fixture.World) {
			w.Interrupted("s1")
			thread := moonThread(w, "t1")
			thread.HitLimit()
			thread.Save()
		}, takeOver},
	} {
		t.Run(name, func(t *testing.T) {
			w := fixture.New(t)
			w.Now = w.Now.Add(time.Hour)
			test.happen(w)
			got := withoutAccidents(w, render.JSON(recoverIn(w, test.args)))
			path := filepath.Join("testdata", "golden", name+".json")
			if *update {
				w.Must(os.WriteFile(path, got, 0o644))
			}
			want, err := os.ReadFile(path)
			w.Must(err)
			if !bytes.Equal(got, want) {
				t.Errorf("the result differs from %s; run with -update and read the diff", path)
			}
		})
	}
}

// Where a tight budget cuts depends on the length of the temporary folder's name, so this result has no golden file.
func TestASmallBudgetKeepsWhatTheSuccessorNeeds(t *testing.T) {
	const budget = 1500
	w := fixture.New(t)
	busySession(w, "s1").Save()
	result := recoverIn(w, schemas.RecoverArgs{Common: schemas.Common{MaxTokens: budget}})
	whole := string(render.JSON(result))
	wantSame(t, "within the budget", len(whole) <= 4*budget, true)
	wantSame(t, "says what was cut", len(result.Truncated) > 0, true)
	wantSame(t, "the interruption", result.Present.Interruption.Kind, schemas.CauseUsageLimit)
	wantSame(t, "the next step", result.Future.FirstUnperformed.Text, "Add Leith")
	wantWithin(t, "the goal", result.Past.Goal.Text, "Never change the public API.")
	wantWithin(t, "the user's last words", whole, "Leave izmir failing for now")
	wantWithin(t, "the last check", whole, "go test ./ports/leith")
}

// withoutAccidents indents a result, and hides what differs from run to run.
func withoutAccidents(w *fixture.World, result []byte) []byte {
	for _, accident := range [][2]string{
		{regexp.QuoteMeta(w.Home), "HOME"},
		{`projects/[^/]+/`, "projects/FOLDER/"},
		{`\d{4}/\d\d/\d\d/rollout-[-\dT]+-`, "DAY/rollout-"},
		{`\d{4}-\d\d-\d\dT[\d:]+Z|[A-Z][a-z]{2} \d+ \d\d:\d\d UTC`, "TIME"},
		{`"head":"[0-9a-f]+"`, `"head":"COMMIT"`},
	} {
		result = regexp.MustCompile(accident[0]).ReplaceAll(result, []byte(accident[1]))
	}
	var indented bytes.Buffer
	w.Must(json.Indent(&indented, result, "", "  "))
	return append(indented.Bytes(), '\n')
}
