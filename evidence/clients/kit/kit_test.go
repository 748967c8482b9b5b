package kit_test

import (
	"path/filepath"
	"slices"
	"testing"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

func parse(t *testing.T, text string) jsonl.Value {
	t.Helper()
	value, err := jsonl.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func into(r *clienttest.Reading) func(*history.Event) {
	return func(event *history.Event) { r.Events = append(r.Events, *event) }
}

func TestTools(t *testing.T) {
	tools := kit.Tools{
		"run":        {Is: history.Command, Text: "cmd|command"},
		"edit":       {Is: history.Editor, Path: "path", Old: "old", New: "new", Content: "all", List: "edits"},
		"write":      {Is: history.Editor, Path: "path", Content: "all"},
		"patch":      {Is: history.Editor, Patch: "input"},
		"ask":        {Is: history.Question, List: "questions"},
		"approve":    kit.PlanApproval,
		kit.AnyOther: {Text: "url"},
	}
	for _, test := range []struct{ name, arguments, want string }{
		{"run", `{"cmd":7,"command":"make"}`, "command: make"},
		{"edit", `{"path":"a","old":"1","new":"2"}`, "edit: modify a (1→2)"},
		{"edit", `{"path":"a","edits":[{"old":"1","new":"2"},{"old":"3"}]}`, "edit: modify a (1→2) modify a (3→)"},
		{"edit", `{"path":"a","all":"x"}`, "edit: write a (→x)"},
		{"write", `{"path":"a"}`, "edit: write a (→)"},
		{"patch", `{"input":"*** Begin Patch\n*** Delete File: a\n*** End Patch"}`, "edit: delete a (→)"},
		{"ask", `{"questions":[{"question":"Which?","options":[{"label":"A"},{"label":"B"}]}]}`, "question: Which? (A / B)"},
		{"approve", `{}`, "question: Approve the proposed plan?"},
		{"fetch", `{"url":"u"}`, "other: u"},
	} {
		call := tools.Call("1", test.name, parse(t, test.arguments))
		clienttest.Reading{Events: []history.Event{call}}.Want(t, test.want)
	}
}

func TestTurnsAndAnswers(t *testing.T) {
	var r clienttest.Reading
	thread := kit.NewThread(into(&r))
	own := thread.Stream("")
	own.Reply(" \n")
	own.CloseTurn()
	own.Reply("Done.")
	own.CloseTurn()
	own.CloseTurn()
	own.Answer(" ")
	own.Answer(" yes ")
	child := thread.Stream("c")
	child.Answer("no user speaks here")
	r.Want(t, "message: Done.", "end: none", "answered: yes")
}

func TestARepeatedPlaceCostsNothing(t *testing.T) {
	var places []string
	stream := kit.NewThread(func(event *history.Event) {
		if event.Kind == history.Place {
			places = append(places, event.Dir+"@"+event.Git.Branch)
		}
	}).Stream("")
	var record jsonl.Value
	for _, text := range []string{`{"d":"/a","b":"main"}`, `{}`, `{"d":"\/a","b":"main"}`, `{"d":"/a","b":"HEAD"}`, `{"d":"C:\\b"}`} {
		record = parse(t, text)
		stream.Follow(record.Get("d"), record.Get("b"))
	}
	allocations := testing.AllocsPerRun(10, func() {
		stream.Follow(record.Get("d"), record.Get("b"))
		stream.Usage(1, 0)
	})
	if want := []string{"/a@main", "/a@", `C:\b@`}; !slices.Equal(places, want) || allocations > 0 {
		t.Errorf("places = %q with %v allocations, want %q with none", places, allocations, want)
	}
}

func TestClaim(t *testing.T) {
	children := kit.Children{
		{Call: "1", Task: "first", Brief: "same"},
		{Call: "2", Task: "second", Brief: "same"},
		{Call: "3", Task: "third", ID: "named"},
	}
	for _, test := range []struct{ id, call, wantCall, wantTask string }{
		{"named", "", "3", "third"},
		{"a", "1", "1", "first"},
		{"b", "", "2", "second"},
		{"stray", "", "", "same"},
	} {
		want := kit.Child{ID: test.id, Call: test.wantCall, Task: test.wantTask}
		if got := children.Claim(test.id, test.call, "same"); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestAllYieldsEachLateChildOnce(t *testing.T) {
	children := kit.Children{{ID: "child"}}
	var ids []string
	for child := range children.All() {
		ids = append(ids, child.ID)
		children.Add(kit.Child{ID: "grandchild"})
	}
	if !slices.Equal(ids, []string{"child", "grandchild"}) {
		t.Errorf("ids = %q", ids)
	}
}

func TestPromptLog(t *testing.T) {
	const (
		first   = `{"s":"a","d":"/srv/a","t":"Prune.","at":1000}`
		command = `{"s":"a","d":"/srv/a","t":"/quit","at":2000}`
		other   = `{"s":"b","d":"/srv/b","t":"Dig.","at":3000}`
	)
	files := clienttest.Files{
		"log.jsonl": first + "\n" + command + "\n" + other + "\n",
		"log.json":  "[" + first + "," + command + "," + other + "]",
	}
	log := kit.PromptLog{Session: "s", Dir: "d", Text: "t", Time: "at", ReadTime: kit.Millis, Commands: []string{"/"}}
	home := files.Home(t)
	for name := range files {
		source := &kit.Logs{Prompts: log, List: func(search *kit.Search) []string {
			search.PromptLogs = []kit.PromptFile{{Path: filepath.Join(home.Dir, name)}}
			return nil
		}}
		session := clienttest.WantIDs(t, source, history.Scope{Roots: []string{"/srv/a"}}, "a").Sessions[0]
		if !session.Expired || session.Modified.UnixMilli() != 1000 {
			t.Fatalf("%s: session = %+v", name, session)
		}
		r := clienttest.Read(t, source, session)
		r.WantWellFormed(t)
		r.Want(t, "prompt: Prune.")
	}
}
