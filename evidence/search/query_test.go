package search

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/redact"
)

func matchOf(query string, events ...history.Event) Match {
	m := matcher{Query: ParseQuery(query), secrets: &redact.Secrets{}}
	for _, event := range events {
		m.seeEvent(&event)
	}
	return m.best
}

func prompt(words string) history.Event  { return history.Event{Kind: history.Prompt, Text: words} }
func message(words string) history.Event { return history.Event{Kind: history.Message, Text: words} }
func output(words string) history.Event {
	return history.Event{Kind: history.Result, Output: func() string { return words }}
}

func TestAMatchIsScoredByWhereItStands(t *testing.T) {
	for name, test := range map[string]struct {
		events []history.Event
		want   Match
	}{
		"in a prompt":            {[]history.Event{message("spring tide"), prompt("Chart the Spring\ntide. Spring Tide!")}, Match{1, "Chart the Spring tide. Spring Tide!"}},
		"apart in a prompt":      {[]history.Event{prompt("The tide in spring")}, Match{0.8, "The tide in spring"}},
		"in a message":           {[]history.Event{message("A spring tide.")}, Match{0.6, "A spring tide."}},
		"in an output":           {[]history.Event{output("no spring tide")}, Match{0.4, "no spring tide"}},
		"apart in an output":     {[]history.Event{output("tide\nspring")}, Match{}},
		"scattered":              {[]history.Event{prompt("In spring"), message("The tide")}, Match{0.2, "The tide"}},
		"only half of the words": {[]history.Event{prompt("In spring")}, Match{}},
	} {
		if got := matchOf("Spring tide", test.events...); got != test.want {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}

func TestTheWordsAroundAMatchAreWhole(t *testing.T) {
	said := strings.Repeat("İstanbul ", 900) + "has a neap tide " + strings.Repeat("tomorrow ", 900)
	got := matchOf("neap", prompt(said)).Words
	if !strings.HasPrefix(got, "…İstanbul") || !strings.Contains(got, "has a neap tide") || !strings.HasSuffix(got, "tomorrow…") || len(got) > 200 {
		t.Errorf("got %q", got)
	}
}

func TestASecretCannotBeFound(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1B2c3", 6)
	for _, guess := range []string{token[:14], "tides " + token[:14], token[:14] + " tides"} {
		if got := matchOf(guess, prompt("Use "+token+" for the tides"), message("The tides")); got != (Match{}) {
			t.Errorf("%s: got %+v", guess, got)
		}
	}
}

func logEntry(t *testing.T, name, content string) Entry {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Entry{Session: history.Session{Path: path}}
}

func TestTheSieve(t *testing.T) {
	titled := logEntry(t, "a.jsonl", "{}")
	titled.Title = "Neap Tides"
	parent := logEntry(t, "a.jsonl", `"neap"`)
	if err := os.CopyFS(strings.TrimSuffix(parent.Path, ".jsonl"), os.DirFS(filepath.Dir(logEntry(t, "child.jsonl", `"tides"`).Path))); err != nil {
		t.Fatal(err)
	}
	for name, test := range map[string]struct {
		entry Entry
		want  bool
	}{
		"other words":       {logEntry(t, "a.jsonl", `"spring tides"`), false},
		"capitals":          {logEntry(t, "a.jsonl", `"NEAP\nTIDES"`), true},
		"across two chunks": {logEntry(t, "a.jsonl", strings.Repeat(" ", chunkBytes-2)+"neap tides"), true},
		"a database":        {logEntry(t, "a.db", ""), true},
		"the title":         {titled, true},
		"a subagent":        {parent, true},
	} {
		if got := len(ParseQuery("neap tides").MayMatch(t.Context(), []Entry{test.entry})) == 1; got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestOnlyASessionThatNamesThisProgramMayBeASuccessor(t *testing.T) {
	for content, want := range map[string]bool{
		`"Handover by mcp-recover from codex session 5a3f-1c."`:     true,
		`"mcp__r__recover_session" "{\"session_id\": \"5a3f-1c\"}"`: true,
		`"forked_from_id":"5a3f-1c"`:                                false,
		`"recover_session"`:                                         false,
	} {
		if got := len(MaySucceed(t.Context(), []Entry{logEntry(t, "a.jsonl", content)}, "5a3f-1c")) == 1; got != want {
			t.Errorf("%s: got %t", content, got)
		}
	}
}

// asciiJSON writes a string as Python does by default.
func asciiJSON(said string) string {
	encoded, _ := json.Marshal(said)
	var out strings.Builder
	for _, unit := range utf16.Encode([]rune(string(encoded))) {
		if unit < 128 {
			out.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&out, `\u%04X`, unit)
		}
	}
	return out.String()
}

func TestTheSieveKeepsWhateverMatches(t *testing.T) {
	pieces := []string{"tide", "Neap", " ", " ", "\n", `"`, `\`, "/", "<", "_", "É", "Прилив", "潮汐", "🌊", "7"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		parts := make([]string, 12)
		for i := range parts {
			parts[i] = pieces[random.IntN(len(pieces))]
		}
		said := strings.Join(parts, "")
		from := random.IntN(9)
		query := strings.Join(parts[from:from+1+random.IntN(3)], "")
		plain, _ := json.Marshal(said)
		entries := []Entry{logEntry(t, "a.jsonl", string(plain)), logEntry(t, "b.jsonl", asciiJSON(said))}
		if kept := ParseQuery(query).MayMatch(t.Context(), entries); len(kept) != 2 {
			t.Fatalf("%q in %q: kept %d of 2", query, said, len(kept))
		}
	}
}
