package clienttest

import (
	"fmt"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"testing"

	"mcp-recover/evidence/history"
)

// Case is a session's records, and the lines that reading them must give.
type Case struct {
	Records []string
	Want    []string
}

// RunLog checks that each case is read into well-formed events with the wanted lines.
func RunLog(t *testing.T, read func(testing.TB, ...string) Reading, cases map[string]Case) {
	t.Helper()
	for name, test := range cases {
		t.Run(name, func(t *testing.T) {
			reading := read(t, test.Records...)
			reading.WantWellFormed(t)
			reading.Want(t, test.Want...)
			if len(reading.Problems)+len(reading.Unrecognized) > 0 {
				t.Errorf("report = %+v", reading.Report)
			}
		})
	}
}

// Last returns the last event of a kind.
func Last(t testing.TB, reading Reading, kind history.Kind) *history.Event {
	t.Helper()
	for i, event := range slices.Backward(reading.Events) {
		if event.Kind == kind {
			return &reading.Events[i]
		}
	}
	t.Fatalf("no event of kind %d in %q", kind, reading.Lines())
	return nil
}

// WantIDs fails the test unless Find lists exactly these sessions, and returns the listing.
func WantIDs(t testing.TB, source history.Source, scope history.Scope, want ...string) history.Listing {
	t.Helper()
	listing := source.Find(t.Context(), scope)
	var ids []string
	for _, session := range listing.Sessions {
		ids = append(ids, session.ID)
	}
	slices.Sort(ids)
	if !slices.Equal(ids, want) {
		t.Fatalf("Find(%+v) = %+v, want %v", scope, listing, want)
	}
	return listing
}

// WantNoToken adds files to a client's story, with a token in the place of TOKEN, and checks that nothing gives it away.
func WantNoToken(t *testing.T, client Client, files Files) {
	t.Helper()
	token := "sk-" + strings.Repeat("Zq7", 12)
	for name, content := range files {
		client.Story[name] = strings.ReplaceAll(content, "TOKEN", token)
	}
	source := client.New(client.Story.Home(t))
	listing := WantIDs(t, source, history.Scope{}, client.ID, client.OtherID)
	var said strings.Builder
	fmt.Fprint(&said, listing)
	for _, session := range listing.Sessions {
		reading := Read(t, source, session)
		fmt.Fprint(&said, reading, source.Presence(session, Machine{}))
		for _, event := range reading.Events {
			said.WriteString(event.Printed())
		}
	}
	if strings.Contains(said.String(), token) {
		t.Errorf("the token is in %s", &said)
	}
}

// BenchmarkRead reads the story with 200 MB of lines(0), lines(1) and so on
// after it, and reports the most heap that it saw in use.
func BenchmarkRead(b *testing.B, client Client, lines func(int) string) {
	const size = 200 << 20
	source := client.New(client.Story.Home(b))
	session := Only(b, source, client.ID)
	content, count := contentOf(b, session.Path), 0
	for ; len(content) < size; count++ {
		content = append(content, lines(count)...)
	}
	must(b, os.WriteFile(session.Path, content, 0o600))
	b.SetBytes(size)
	MeasureRead(b, source, session, count)
}

// MeasureRead times Read, which must send at least count events, and reports the most heap that it saw in use.
func MeasureRead(b *testing.B, source history.Source, session history.Session, count int) {
	runtime.GC()
	var peak uint64
	var memory runtime.MemStats
	for b.Loop() {
		events := 0
		source.Read(b.Context(), session, func(*history.Event) {
			events++
			if events%2000 == 0 {
				runtime.ReadMemStats(&memory)
				peak = max(peak, memory.HeapInuse)
			}
		})
		if events < count {
			b.Fatalf("%d events for %d steps", events, count)
		}
	}
	b.ReportMetric(float64(peak)/(1<<20), "heap-MB")
}

// BenchmarkFind looks for the story's thread among 2,000 copies of the other one.
func BenchmarkFind(b *testing.B, client Client) {
	const copies = 2000
	files := Files{}
	for name, content := range client.Story {
		files[name] = content
		for i := 0; i < copies && strings.Contains(path.Base(name), client.OtherID); i++ {
			id := fmt.Sprint("copy", i)
			files[strings.ReplaceAll(name, client.OtherID, id)] = strings.ReplaceAll(content, client.OtherID, id)
		}
	}
	source := client.New(files.Home(b))
	for b.Loop() {
		WantIDs(b, source, history.Scope{Roots: []string{Dir}}, client.ID)
	}
}

// StandingPrompts returns the texts of the prompts that no Rewind has withdrawn.
func StandingPrompts(reading Reading) []string {
	var ids, texts []string
	for _, event := range reading.Events {
		if event.Kind == history.Prompt {
			ids = append(ids, event.ID)
			texts = append(texts, event.Text)
		}
		if at := slices.Index(ids, event.ID); event.Kind == history.Rewind && at >= 0 {
			ids = ids[:at]
			texts = texts[:at]
		}
	}
	return texts
}
