package kit

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var entries = []Arrival{Unmarked, Keyboard, Hosted}

func TestWhatTheUserTypedIsKept(t *testing.T) {
	for _, text := range []string{
		"<div class=\"row\">\nPear\n</div>\nWhy is it grey?",
		"<tree-card>Pear</tree-card> does not render",
		"<task_description>\nPrune\n</task_description>",
		"<context>\nRows\n</context>\n<instructions>\nPrune\n</instructions>",
		"<?xml version=\"1.0\"?>\n<rows/>",
		"<heartbeat>select 1</heartbeat> is too slow",
		"<system-out>boom</system-out> is all I get",
		"<system-reminder> is a tag that I keep seeing",
		"[system]\nuser = root",
		"[Image #1] this one",
		"[user] has no email",
		"The pre-commit hook feedback: too slow",
		"why do I see this?\n<task-notification>x</task-notification>",
		"< 3 rows",
	} {
		for _, arrival := range entries {
			if got := SortUserText(text, arrival); got.Words != text {
				t.Errorf("arrival %d: %q became %+v", arrival, text, got)
			}
		}
	}
}

func TestWrappersGiveWayToTheWordsAfterThem(t *testing.T) {
	for _, wrapper := range []string{
		"<system-reminder>x</system-reminder>",
		"<SYSTEM_INSTRUCTIONS>\nx\n</SYSTEM_INSTRUCTIONS>",
		"<ide_selection>x</ide_selection>\n<session-start-hook>y</session-start-hook>",
		`<in-app-browser-context source="tab">x</in-app-browser-context>`,
	} {
		for _, arrival := range entries {
			if got := SortUserText(wrapper+"\nPrune", arrival); got.Words != "Prune" || got.Preamble != "" {
				t.Errorf("arrival %d: after %q came %+v", arrival, wrapper, got)
			}
		}
	}
}

func TestADoubtfulBlockIsSetAsideAndKept(t *testing.T) {
	for block, setAsideBy := range map[string][]Arrival{
		"<memory-context>\nx\n</memory-context>": {Unmarked, Hosted},
		"<house_rules>\nx\n</house_rules>":       {Hosted},
	} {
		for _, arrival := range entries {
			want := UserText{Words: block + "\nPrune"}
			if slices.Contains(setAsideBy, arrival) {
				want = UserText{Words: "Prune", Preamble: block}
			}
			if got := SortUserText(block+"\nPrune", arrival); got.Words != want.Words || got.Preamble != want.Preamble {
				t.Errorf("arrival %d: got %+v, want %+v", arrival, got, want)
			}
		}
	}
}

func TestNoticesAreNotTheUsers(t *testing.T) {
	const notice = "<task-notification>x</task-notification>"
	for text, count := range map[string]int{
		notice + "\nRead the file for more.":                   1,
		notice + notice:                                        2,
		"<task-notification>cut sh":                            1,
		"[News]\nSomething ended.\n\n" + notice:                1,
		"A background agent has finished its task:\n" + notice: 1,
		"<system-reminder>x</system-reminder>\n" + notice:      1,
		"[SYSTEM NOTIFICATION]\nThe disk is full.":             0,
		"PostToolUse:Edit hook feedback: format it":            0,
		`<relay-message from="bo">Fell it.</relay-message>`:    0,
		"<build-event>red</build-event>":                       0,
		"<heartbeat>\nx\n</heartbeat>":                         0,
		`Background agent "Count" was stopped.`:                0,
	} {
		for _, arrival := range []Arrival{Unmarked, Hosted} {
			if got := SortUserText(text, arrival); got.Words != "" || len(got.Notices) != count {
				t.Errorf("arrival %d: %q became %+v", arrival, text, got)
			}
		}
		if got := SortUserText(text, Keyboard); got.Words == "" {
			t.Errorf("%q was typed, and is lost", text)
		}
	}
}

// wantOnlyAStartTakenOff holds the words to being the end of the text, as it was written.
func wantOnlyAStartTakenOff(t *testing.T, text string) {
	for _, arrival := range entries {
		got := SortUserText(text, arrival)
		if !strings.HasSuffix(strings.TrimSpace(text), got.Words) || got.Words != "" && len(got.Notices) > 0 {
			t.Errorf("arrival %d: %q became %+v", arrival, text, got)
		}
	}
}

func TestSortingTakesOffOnlyAStart(t *testing.T) {
	pieces := []string{"<", ">", "\n", " ", "Prune", "[A]", "<a-b>", "</a-b>", "<ide_x>", "</ide_x>", "<agent-message", "</agent-message>", ` from="a"`}
	random := rand.New(rand.NewPCG(5, 6))
	for range 5000 {
		var text strings.Builder
		for range random.IntN(9) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		wantOnlyAStartTakenOff(t, text.String())
	}
}

func FuzzSortUserText(f *testing.F) {
	f.Add("<ide_x a=\"b\">c</ide_x>\n[A]\n<task-notification>d")
	f.Fuzz(wantOnlyAStartTakenOff)
}

func TestInspectAllKeepsTheOrder(t *testing.T) {
	items := rand.New(rand.NewPCG(1, 2)).Perm(1000)
	same := func(item int) int { return item }
	if got := InspectAll(t.Context(), items, same); !slices.Equal(got, items) {
		t.Errorf("got %v", got)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got := InspectAll(ctx, items, same); slices.Max(got) != 0 {
		t.Error("it went on after a cancellation")
	}
}

func TestEscapesAreUndoneOnce(t *testing.T) {
	for escaped, want := range map[string]string{
		"a &lt; b &amp;&amp; &quot;c&#39;&quot; &gt; d": `a < b && "c'" > d`,
		"&amp;lt; &amp;amp; ?a=1&copy=2":                "&lt; &amp; ?a=1&copy=2",
		"<b> &amp;":                                     "<b> &amp;",
	} {
		if got := Unescaped(escaped); got != want {
			t.Errorf("%q: %q", escaped, got)
		}
	}
}
