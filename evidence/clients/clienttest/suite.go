// Package clienttest is the one test suite that every history.Source runs.
// Each client supplies a home folder that tells the same story in its own
// format; docs/adding-a-client.md has the story in words.
package clienttest

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
)

// Client is a source together with its telling of the story.
type Client struct {
	New         func(history.Home) history.Source
	Story       Files
	ID, OtherID string
	Program     string // the name of its process; "" for an editor, which runs whether or not its agent does
	// Variable moves the history: it names Folder, which is relative to the home folder.
	// Both are "" if the client has no such variable.
	Variable, Folder string
	// Detaches says that the call which starts a child returns at once.
	Detaches bool
	// Lacks are the parts of the story that the format cannot record.
	Lacks Part
	// Instead maps a line of the story, as Reading.Lines words it, to the most
	// that the format can say of it, or to "" if that is nothing.
	Instead map[string]string
	// Revises says that later records change earlier ones, so that a transcript
	// cut short need not tell a start of the story.
	Revises bool
}

// Run checks a source against the contract of history.Source and history.Event.
func Run(t *testing.T, c Client) {
	t.Run("story", c.tellsTheStory)
	t.Run("details", c.keepsDetails)
	t.Run("scope", c.honoursScope)
	t.Run("variable", c.followsItsVariable)
	t.Run("recognize", c.recognizesByContent)
	t.Run("changes nothing", c.changesNothing)
	t.Run("not installed", c.isQuietWhenMissing)
	t.Run("cancelled", c.stopsWhenCancelled)
	t.Run("presence", c.judgesPresence)
	t.Run("concurrent", c.readsConcurrently)
	t.Run("cut at any byte", c.survivesTruncation)
	t.Run("scrambled", c.survivesScrambling)
	t.Run("damaged lines", c.skipsDamagedLines)
	t.Run("odd text", c.keepsOddText)
}

func (c Client) open(t testing.TB) (history.Source, history.Session) {
	source := c.New(c.Story.Home(t))
	return source, Only(t, source, c.ID)
}

func (c Client) honoursScope(t *testing.T) {
	source := c.New(c.Story.Home(t))
	for _, test := range []struct {
		scope history.Scope
		want  []string
	}{
		{history.Scope{}, []string{c.ID, c.OtherID}},
		{history.Scope{Roots: []string{Dir}}, []string{c.ID}},
		{history.Scope{Roots: []string{Dir + "/rows"}}, []string{c.ID}},
		{history.Scope{Roots: []string{Dir, OtherDir}}, []string{c.ID, c.OtherID}},
		{history.Scope{Roots: []string{Dir + "-2"}}, nil},
		{history.Scope{IDPrefix: c.OtherID[:6]}, []string{c.OtherID}},
		{history.Scope{IDPrefix: c.OtherID, Roots: []string{Dir}}, nil},
		{history.Scope{IDPrefix: "../" + c.ID}, nil},
	} {
		slices.Sort(test.want)
		if listing := WantIDs(t, source, test.scope, test.want...); !listing.Installed || len(listing.Problems) > 0 {
			t.Errorf("Find(%+v) = %+v", test.scope, listing)
		}
	}
}

func (c Client) followsItsVariable(t *testing.T) {
	if c.Variable == "" {
		t.Skip("no variable moves this client's history")
	}
	moved := filepath.Join(c.Story.Home(t).Dir, filepath.FromSlash(c.Folder))
	home := history.Home{Dir: t.TempDir(), Env: host.Env{Vars: []string{c.Variable + "=" + moved}}}
	Only(t, c.New(home), c.ID)
	home.Foreign = true
	if listing := c.New(home).Find(t.Context(), history.Scope{}); listing.Installed {
		t.Errorf("%s was applied to another machine's home: %+v", c.Variable, listing)
	}
}

func (c Client) recognizesByContent(t *testing.T) {
	source, session := c.open(t)
	stranger := c.New(history.Home{Dir: t.TempDir()})
	found := stranger.Recognize(t.Context(), session.Path)
	at := slices.IndexFunc(found, func(s history.Session) bool { return s.ID == c.ID && s.Dir == Dir })
	if at < 0 {
		t.Fatalf("Recognize(its own transcript) = %+v", found)
	}
	c.wantStory(t, Read(t, stranger, found[at]))

	others := Files{"empty": "", "prose.txt": "Dear diary\n", "list.json": "[1]\n", "log.jsonl": `{"id":"a","type":"user"}` + "\n", "notes.db.sql": "CREATE TABLE notes(text)"}
	dir := others.Home(t).Dir
	for _, name := range append(slices.Collect(maps.Keys(others)), "absent", ".") {
		built, _ := builtName(name)
		if found := source.Recognize(t.Context(), filepath.Join(dir, built)); len(found) > 0 {
			t.Errorf("Recognize(%s) = %+v", name, found)
		}
	}
}

// exercise makes every call that a recovery would.
func exercise(t testing.TB, source history.Source) {
	for _, session := range source.Find(t.Context(), history.Scope{}).Sessions {
		Read(t, source, session)
		source.Recognize(t.Context(), session.Path)
		source.Presence(session, Machine{})
	}
	source.Identify(history.Caller{}, Machine{})
}

func (c Client) changesNothing(t *testing.T) {
	home := c.Story.Home(t)
	before := Snapshot(t, home.Dir)
	exercise(t, c.New(home))
	if after := Snapshot(t, home.Dir); !maps.Equal(before, after) {
		t.Errorf("files changed:\nbefore %v\nafter %v", before, after)
	}
}

func (c Client) isQuietWhenMissing(t *testing.T) {
	home := history.Home{Dir: t.TempDir()}
	source := c.New(home)
	listing := source.Find(t.Context(), history.Scope{})
	if listing.Installed || len(listing.Sessions)+len(listing.Problems) > 0 || !strings.HasPrefix(listing.Root, home.Dir) {
		t.Errorf("listing = %+v", listing)
	}
	if id := source.Identify(history.Caller{}, Machine{}); id != "" {
		t.Errorf("Identify = %q with nothing to go by", id)
	}
	source, session := c.open(t)
	must(t, os.Remove(session.Path))
	if r := Read(t, source, session); !names(r.Problems, session.Path) {
		t.Errorf("a transcript that vanished gave %+v", r.Report)
	}
}

func names(problems []history.Problem, path string) bool {
	return slices.ContainsFunc(problems, func(problem history.Problem) bool { return strings.Contains(problem.Path, path) })
}

func (c Client) stopsWhenCancelled(t *testing.T) {
	source, session := c.open(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if listing := source.Find(ctx, history.Scope{}); len(listing.Sessions) > 0 {
		t.Errorf("Find went on: %+v", listing)
	}
	report := source.Read(ctx, session, func(event *history.Event) {
		if event.Kind != history.Place {
			t.Errorf("Read went on: %+v", event)
		}
	})
	if len(report.Problems) == 0 {
		t.Error("a cancelled Read must not pass for a complete one")
	}
}

func (c Client) judgesPresence(t *testing.T) {
	source, session := c.open(t)
	if c.Program == "" {
		for _, machine := range []Machine{{}, {Err: errors.New("withheld")}} {
			got := source.Presence(session, machine)
			if got.State != history.Gone && got.State != history.Unknown || got.Sign == (history.Sign{}) {
				t.Errorf("Presence = %+v where no process can be seen", got)
			}
		}
		return
	}
	running := func(name, dir string, depth int) Machine {
		return Machine{Running: []history.Process{{PID: 77, Name: name, Args: []string{"/usr/bin/" + name}, Dir: dir, Depth: depth, Started: time.Unix(1, 0)}}}
	}
	for name, test := range map[string]struct {
		machine Machine
		want    history.State
	}{
		"nothing runs":          {Machine{}, history.Gone},
		"no process list":       {Machine{Err: errors.New("withheld")}, history.Unknown},
		"client in the folder":  {running(c.Program, Dir, 0), history.RunsInFolder},
		"client elsewhere":      {running(c.Program, OtherDir, 0), history.Gone},
		"the caller's client":   {running(c.Program, Dir, 1), history.Gone},
		"editor in that folder": {running("vim", Dir, 0), history.Gone},
	} {
		if got := source.Presence(session, test.machine); got.State != test.want || got.Sign == (history.Sign{}) {
			t.Errorf("%s: Presence = %+v, want state %d with evidence", name, got, test.want)
		}
	}
}

func (c Client) readsConcurrently(t *testing.T) {
	source, session := c.open(t)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() { c.wantStory(t, Read(t, source, session)) })
	}
	group.Wait()
}
