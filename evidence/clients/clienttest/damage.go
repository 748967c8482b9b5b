package clienttest

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"mcp-recover/evidence/history"
)

func contentOf(t testing.TB, path string) []byte {
	content, err := os.ReadFile(path)
	must(t, err)
	return content
}

// survivesTruncation holds a cut history to the whole one: it may say less, never something else.
func (c Client) survivesTruncation(t *testing.T) {
	source, session := c.open(t)
	isChilds := func(line string) bool { return strings.HasPrefix(line, "child ") }
	own := slices.DeleteFunc(Read(t, source, session).Lines(), isChilds)
	content := contentOf(t, session.Path)
	stride := 1
	if isDatabase(session.Path) {
		stride = 509 // a database is read by the page
	}
	for size := len(content) - 1; size >= 0 && !t.Failed(); size -= stride {
		must(t, os.Truncate(session.Path, int64(size)))
		r := Read(t, source, session)
		c.wantWellFormed(t, r)
		lines := slices.DeleteFunc(r.Lines(), isChilds)
		if !isDatabase(session.Path) && len(lines) > 0 && slices.Contains(guessedEnds, lines[len(lines)-1]) {
			lines = lines[:len(lines)-1]
		}
		if !c.Revises && !isStartOf(lines, own) {
			t.Errorf("cut at %d of %d bytes, the events are no start of the story: %q", size, len(content), lines)
		}
		if size%64 == 0 {
			exercise(t, source)
		}
	}
}

// guessedEnds are what a last message passes for: the end of its turn, or a doubtful one where other ends are marked.
var guessedEnds = []string{"end: none", "end: unknown"}

// isStartOf lets the last line lack its end, as a compaction does whose summary is the next record.
func isStartOf(lines, whole []string) bool {
	last := len(lines) - 1
	return last < 0 || last < len(whole) && slices.Equal(lines[:last], whole[:last]) && strings.HasPrefix(whole[last], lines[last])
}

// survivesScrambling overwrites bytes in every file. Nothing may panic, hang or change a file.
func (c Client) survivesScrambling(t *testing.T) {
	home := c.Story.Home(t)
	source := c.New(home)
	random := rand.New(rand.NewPCG(1, 2))
	const alphabet = "\x00\xff\n\"\\{}[]:,0n "
	for _, name := range slices.Sorted(maps.Keys(c.Story)) {
		built, _ := builtName(name)
		path := filepath.Join(home.Dir, built)
		sound := contentOf(t, path)
		for range min(len(sound)/50, 40) {
			content := slices.Clone(sound)
			for range 1 + len(content)/500 {
				content[random.IntN(len(content))] = alphabet[random.IntN(len(alphabet))]
			}
			must(t, os.WriteFile(path, content, 0o600))
			exercise(t, source)
			if !bytes.Equal(contentOf(t, path), content) {
				t.Fatalf("%s was repaired or changed", name)
			}
		}
		must(t, os.WriteFile(path, sound, 0o600))
	}
	c.wantStory(t, Read(t, source, Only(t, source, c.ID)))
}

func (c Client) skipsDamagedLines(t *testing.T) {
	source, session := c.open(t)
	content := string(contentOf(t, session.Path))
	if filepath.Ext(session.Path) != ".jsonl" {
		must(t, os.WriteFile(session.Path, bytes.Repeat([]byte("junk"), 2000), 0o600))
		// A source that lists from an index meets the junk only when it reads.
		listing := source.Find(t.Context(), history.Scope{})
		problems := listing.Problems
		for _, listed := range listing.Sessions {
			problems = append(problems, Read(t, source, listed).Problems...)
		}
		if !names(problems, session.Path) {
			t.Errorf("a store of junk gave %+v, and the problems %v", listing, problems)
		}
		return
	}
	lines := strings.SplitAfter(content, "\n")
	lines[len(lines)/3] = "{\"type\":\"half a rec\n" + lines[len(lines)/3]
	lines[len(lines)/2] = "\x00\x00\x00\x00" + lines[len(lines)/2]
	must(t, os.WriteFile(session.Path, []byte(strings.Join(lines, "")), 0o600))
	r := Read(t, source, Only(t, source, c.ID))
	c.wantStory(t, r)
	counts := func(problem history.Problem) bool {
		return problem.Count == 2 || strings.HasPrefix(problem.Cause, "2 damaged")
	}
	if !names(r.Problems, session.Path) || !slices.ContainsFunc(r.Problems, counts) {
		t.Errorf("problems = %v, want a count of 2", r.Problems)
	}
}

// keepsOddText pastes a book into the first prompt, and a flood and a lone surrogate into a command's output.
func (c Client) keepsOddText(t *testing.T) {
	const filler = "and so on "
	odd := strings.NewReplacer(
		"Add a frost warning.", "Add a frost warning. "+strings.Repeat(filler, 200_000),
		"FAIL: TestFrost", `first \ud83d words `+strings.Repeat(filler, 1_300_000)+`\nFAIL: TestFrost`,
	)
	files := Files{}
	for name, content := range c.Story {
		files[name] = odd.Replace(content)
	}
	source := c.New(files.Home(t))
	listing := source.Find(t.Context(), history.Scope{Roots: []string{Dir}})
	if len(listing.Sessions) != 1 {
		t.Fatalf("listing = %+v", listing)
	}
	var prompted, failed bool
	for _, event := range Read(t, source, listing.Sessions[0]).Events {
		output := event.Printed()
		if size := max(len(event.Text), len(output)); size > 2*history.MaxOutput {
			t.Errorf("an event of kind %d keeps %d bytes", event.Kind, size)
		}
		prompted = prompted || event.Kind == history.Prompt && strings.HasPrefix(event.Text, "Add a frost warning.")
		failed = failed || event.Status == history.Failed && utf8.ValidString(output) && strings.Contains(output, " words and so on") && strings.Contains(output, "FAIL: TestFrost")
	}
	if !prompted || !failed && !c.lacks(Results) {
		t.Errorf("kept the prompt: %t; kept the failure with both ends of its output: %t", prompted, failed)
	}
}

// Fuzz puts arbitrary content in the place of one of the story's text files.
func Fuzz(f *testing.F, c Client) {
	files := slices.DeleteFunc(slices.Sorted(maps.Keys(c.Story)), func(name string) bool {
		_, isScript := builtName(name)
		return isScript
	})
	if len(files) == 0 {
		f.Skip("the story has no text file")
	}
	for i, name := range files {
		f.Add(uint8(i), []byte(c.Story[name]))
	}
	home := c.Story.Home(f)
	f.Fuzz(func(t *testing.T, which uint8, content []byte) {
		name := files[int(which)%len(files)]
		Files{name: string(content)}.Write(t, home.Dir)
		defer Files{name: c.Story[name]}.Write(t, home.Dir)
		exercise(t, c.New(home))
	})
}
