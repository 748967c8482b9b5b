package timeline

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"mcp-recover/evidence/history"
)

// script feeds a recorder.
type script struct {
	*Recorder
	counter Counter
	calls   int
}

func newScript() *script {
	s := &script{Recorder: NewRecorder("/srv/almanac")}
	s.send(history.Event{Kind: history.Prompt, Text: "Add a tide table"})
	return s
}

func (s *script) send(event history.Event) { s.Add(&event, s.counter.Next(&event)) }

func (s *script) call(call history.Event, status history.Status) {
	s.calls++
	call.Kind = history.Call
	call.ID = fmt.Sprint(s.calls)
	s.send(call)
	s.send(history.Event{Kind: history.Result, ID: call.ID, Status: status, Output: func() string { return "output" }})
}

func (s *script) write(file string) {
	s.call(history.Event{Tool: history.Editor, Edits: []history.Edit{{Path: file, Op: history.Write, New: "package almanac"}}}, history.Succeeded)
}

func (s *script) run(command string) {
	s.call(history.Event{Tool: history.Command, Text: command}, history.Succeeded)
}

func TestARemovalTakesTheFilesThatItCovers(t *testing.T) {
	for command, want := range map[string]string{
		"rm -r ports":         "ports/hull/a.go ports/b.go",
		"rm -r ports/hull":    "ports/hull/a.go",
		"rm ports/*.go":       "ports/b.go",
		"rm -r other/ports":   "",
		"rm -r port":          "",
		"rm ports/hull/a.go":  "ports/hull/a.go",
		"cd ports; rm -r hul": "",
	} {
		s := newScript()
		written := []string{"ports/hull/a.go", "ports/b.go", "ports.go"}
		for _, file := range written {
			s.write(file)
		}
		s.run(command)
		files := s.Finish().Files
		deleted := slices.DeleteFunc(written, func(name string) bool {
			return !slices.ContainsFunc(files, func(file File) bool { return file.Deleted && file.Path == "/srv/almanac/"+name })
		})
		if got := strings.Join(deleted, " "); got != want {
			t.Errorf("%s deleted %q, want %q", command, got, want)
		}
	}
}

func TestRemovalsDoNotCrowdOutEdits(t *testing.T) {
	s := newScript()
	for i := range maxFiles + 1 {
		s.run(fmt.Sprint("rm -f build/", i))
	}
	s.write("tide.go")
	line := s.Finish()
	if last := line.Files[len(line.Files)-1]; last.Path != "/srv/almanac/tide.go" || line.Lost.Files {
		t.Errorf("the last file is %s, and lost = %+v", last.Path, line.Lost)
	}
}

func TestTooManyFilesAreOwnedUpTo(t *testing.T) {
	s := newScript()
	for i := range maxFiles + 1 {
		s.write(fmt.Sprint(i, ".go"))
	}
	if line := s.Finish(); len(line.Files) != maxFiles || !line.Lost.Files {
		t.Errorf("%d files, and lost = %+v", len(line.Files), line.Lost)
	}
}

func TestAnUnfinishedSubagentOutlastsFinishedOnes(t *testing.T) {
	s := newScript()
	s.call(history.Event{Tool: history.Delegate, Text: "Survey Hull"}, history.Background)
	for range 2 * maxChildren {
		s.call(history.Event{Tool: history.Delegate, Text: "Survey another port"}, history.Succeeded)
	}
	if children := s.Finish().Children; len(children) != maxChildren || children[0].Task != "Survey Hull" {
		t.Errorf("%d children, the first %q", len(children), children[0].Task)
	}
}

func TestEveryPromptIsKeptOrCounted(t *testing.T) {
	const prompts = 20_000
	s := newScript()
	for i := range prompts - 1 {
		s.run("ls")
		s.send(history.Event{Kind: history.Prompt, Text: fmt.Sprint("Add port ", i)})
	}
	kept := 0
	counted := 0
	for _, turn := range s.Finish().Turns {
		for _, entry := range turn.Entries {
			switch entry.Kind {
			case KindPrompt:
				kept++
			case KindGap:
				counted += entry.Gap.Prompts
			default:
			}
		}
	}
	if kept+counted != prompts || kept > outlineEntries+2*wholeEntries {
		t.Errorf("%d prompts were kept and %d counted", kept, counted)
	}
}

func TestTheLatestReadsNameTheirFiles(t *testing.T) {
	s := newScript()
	s.run("sed -n '1,80p' tide.go")
	if line := s.Finish().LastTurn().Last(KindCall).Call.Line; !slices.Equal(line.Reads, []string{"tide.go"}) {
		t.Errorf("reads = %q", line.Reads)
	}
}
