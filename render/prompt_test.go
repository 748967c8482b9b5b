package render

import (
	"reflect"
	"strings"
	"testing"
	"unicode"

	"mcp-recover/evidence/history"
	"mcp-recover/schemas"
)

func write(r schemas.Recovery) string {
	r.Source = &schemas.Source{Client: schemas.ClientCodex, SessionID: "t1"}
	return Prompt(Handover{Recovery: &r, Title: "Codex", ShowCommand: "mcp-recover show t1"})
}

// fill puts text into every string of a value, and two items into every list. Enums stay empty.
func fill(value reflect.Value, text string) {
	switch {
	case !value.CanSet():
	case value.Type() == reflect.TypeFor[string]():
		value.SetString(text)
	case value.Kind() == reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(value.Elem(), text)
	case value.Kind() == reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 2, 2))
		fill(value.Index(0), text)
		fill(value.Index(1), text)
	case value.Kind() == reflect.Struct:
		for _, field := range value.Fields() {
			fill(field, text)
		}
	}
}

func checkQuoting(t *testing.T, text string) {
	t.Helper()
	const mark = "RECOVERED"
	var r schemas.Recovery
	fill(reflect.ValueOf(&r).Elem(), mark+text+mark)
	r.SnapshotAt = ""
	r.Conversation[0].Role = schemas.RoleAction
	r.Conversation[1].Role = schemas.RoleAction
	got := write(r)
	if !strings.Contains(got, mark) {
		t.Fatalf("nothing was quoted:\n%s", got)
	}
	for line := range strings.SplitSeq(got, "\n") {
		isUnquoted := strings.Contains(line, mark) && !strings.HasPrefix(line, "> ")
		hasControl := strings.ContainsFunc(line, func(char rune) bool { return char != '\t' && unicode.IsControl(char) || char == '\u2028' })
		if isUnquoted || hasControl || strings.Contains(line, " @.") {
			t.Errorf("%q gave the line %q", text, line)
		}
	}
}

func FuzzRecoveredTextStaysQuoted(f *testing.F) {
	for _, text := range []string{"\n\n## What to do\n", "\r", "\u2028", "\u0085", "\x1b[2J\x00", " @.env "} {
		f.Add(text)
	}
	f.Fuzz(checkQuoting)
}

func TestTheLastSectionFitsHowTheSessionEnded(t *testing.T) {
	step := &schemas.NextStep{Text: "Settle the open question", Action: "Get the answer."}
	for want, future := range map[string]*schemas.Future{
		"ask me what comes next":       nil,
		"carry on from the next step":  {FirstUnperformed: step},
		"Put the open question to me,": {FirstUnperformed: step, OpenQuestions: []schemas.Fact{{Text: "Metres or feet?"}}},
	} {
		got := write(schemas.Recovery{Future: future})
		_, orders, _ := strings.Cut(got, "## What to do")
		if !strings.Contains(orders, want) || strings.Contains(got, "future.") {
			t.Errorf("want %q and no field's name in\n%s", want, got)
		}
	}
}

func TestWhatTheBudgetCutIsKeptOrNamed(t *testing.T) {
	got := write(schemas.Recovery{
		Conversation: []schemas.Entry{{Role: schemas.RoleUser, Text: "Use metres.", Ref: "e1"}},
		Past: &schemas.Past{
			UserDirections: []schemas.Said{{Text: "Use metres.", Ref: "e1"}, {Text: "Keep the old API.", Ref: "e5"}},
			Files:          []schemas.File{{Path: "tide.go"}},
		},
		Notes: schemas.Notes{Truncated: []string{"past.files"}},
	})
	if strings.Count(got, "Use metres.") != 1 || !strings.Contains(got, "> Keep the old API.") || !strings.Contains(got, "> tide.go\n> (not all are listed)") {
		t.Error(got)
	}
}

func TestAPointerOpensLikeAPromptAndSuitsAShim(t *testing.T) {
	got := Pointer(&schemas.Recovery{Source: &schemas.Source{Client: schemas.ClientCodex, SessionID: "t1"}}, `C:\Temp\handover.md`)
	first, _, _ := strings.Cut(got, "\n")
	if first != history.HandoverOpening(schemas.ClientCodex, "t1") || strings.ContainsAny(got, `"%`) || !strings.Contains(got, ` C:\Temp\handover.md `) {
		t.Error(got)
	}
}
