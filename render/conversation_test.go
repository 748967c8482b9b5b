package render

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/task"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

func script(entries []schemas.Entry) string {
	var lines []string
	for _, entry := range entries {
		lines = append(lines, string(entry.Role)+": "+entry.Text)
	}
	return strings.Join(lines, "\n")
}

func TestAShortThreadIsGivenWhole(t *testing.T) {
	told := clienttest.Tell(`
		user Review the tides
		read tide.go
		agent Two faults: rounding and units. I can fix both.
		end
		user yes do both
		delegate Survey the units ⇒ Feet are used in chart.go.
		read tide.go
		read chart.go
		edit tide.go
		edit chart.go
		fail ./generate.sh ⇒ no such port
		queued 🛑
		start go test ./...`)
	want := `user: Review the tides
action: Read tide.go
agent: Two faults: rounding and units. I can fix both.
user: yes do both
action: subagent: Survey the units
subagent: Feet are used in chart.go.
action: Read tide.go, chart.go
action: edited tide.go, chart.go
action: $ ./generate.sh → failed
no such port
user: 🛑
action: $ go test ./... → no result`
	if got := script(conversationOf(told, 4000)); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestAWithdrawnTurnIsLeftOut(t *testing.T) {
	got := script(conversationOf(clienttest.Tell("user Add a table\nend\nuser Port it to Rust\nagent Porting.\nrewind 3\nuser Add a chart"), 4000))
	if got != "user: Add a table\nuser: Add a chart" {
		t.Errorf("got\n%s", got)
	}
}

func TestTheOldestPromptOutlastsAThreadOfAnyLength(t *testing.T) {
	var story strings.Builder
	story.WriteString("user Leave api.go alone, whatever happens\nend\n")
	for i := range 9000 {
		fmt.Fprintf(&story, "user Chart port number %d\nread port.go\nagent Charted.\nend\n", i)
	}
	told := clienttest.Tell(story.String())
	got := script(conversationOf(told, 4000))
	if !strings.Contains(got, "user: Leave api.go alone") || !strings.HasSuffix(got, "Chart port number 8999\naction: Read port.go\nagent: Charted.") {
		t.Errorf("got\n%s", got)
	}
	if kept := len(told.Timeline.Turns); kept > 6000 {
		t.Errorf("%d turns are kept", kept)
	}
}

// randomStory returns a story and its texts, each of which starts with its own number.
func randomStory(random *rand.Rand) (story string, texts []string, lastPrompt int) {
	words := []string{"tide ", "潮", "물때 ", "a/very/long/path/without/any/space/in/it.go ", "⏎", "\"", "é"}
	var lines []string
	for i := range 1 + random.IntN(60) {
		var text strings.Builder
		fmt.Fprintf(&text, "#%d# ", i)
		for range random.IntN(1 + random.IntN(1+random.IntN(1500))) {
			text.WriteString(words[random.IntN(len(words))])
		}
		text.WriteString("fin")
		verb := []string{"user", "agent", "agent", "queued"}[min(i, random.IntN(4))]
		if verb != "agent" {
			lastPrompt = i
		}
		texts = append(texts, strings.ReplaceAll(text.String(), "⏎", "\n"))
		lines = append(lines, verb+" "+text.String(), []string{"read a.go", "edit a.go", "end", "pass ls"}[random.IntN(4)])
	}
	return strings.Join(lines, "\n"), texts, lastPrompt
}

// shownOf checks that entries are in order and verbatim, and returns how many bytes of each text they show.
func shownOf(t *testing.T, entries []schemas.Entry, texts []string) map[int]int {
	shown := map[int]int{}
	previous := -1
	for _, entry := range entries {
		if entry.Role != schemas.RoleUser && entry.Role != schemas.RoleAgent {
			continue
		}
		number, _ := strconv.Atoi(strings.Split(entry.Text, "#")[1])
		start, end, isCut := strings.Cut(entry.Text, text.CutMark)
		isVerbatim := entry.Text == texts[number] || isCut && strings.HasPrefix(texts[number], start) && strings.HasSuffix(texts[number], end)
		if number <= previous || !isVerbatim {
			t.Fatalf("after text %d comes %q", previous, entry.Text)
		}
		previous = number
		shown[number] = len(start) + len(end)
	}
	return shown
}

func TestTheConversationIsInOrderVerbatimAndGrowsWithItsBudget(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 40 {
		story, texts, lastPrompt := randomStory(random)
		told := clienttest.Tell(story)
		var before map[int]int
		for _, budget := range []int{300, 800, 801, 1300, 2000, 4000, 4100, 20_000, 1_000_000} {
			shown := shownOf(t, conversationOf(told, budget), texts)
			if shown[lastPrompt] == 0 {
				t.Fatalf("the last prompt is missing at %d tokens", budget)
			}
			for number, bytes := range before {
				// A cut moves to the next line or word, so it can keep a little less.
				if shown[number] < bytes*9/10-24 {
					t.Fatalf("text %d shrank from %d to %d bytes at %d tokens", number, bytes, shown[number], budget)
				}
			}
			before = shown
		}
		for number, text := range texts {
			if before[number] != len(text) {
				t.Fatalf("with room for all, %d of the %d bytes of text %d are shown", before[number], len(text), number)
			}
		}
	}
}

func conversationOf(told *task.Task, budget int) []schemas.Entry {
	return draftOf(told, told.Entries, false).fit(budget, budget/3).entries
}

func TestATightBudgetGoesToTheRequestAndTheLastWordsFirst(t *testing.T) {
	long := strings.Repeat("The gauge reads low at neap tide. ", 20)
	told := clienttest.Tell("user Leave api.go alone, whatever happens\nagent Earlier. " + long + "\nagent Two faults.\nend\n" +
		"user Mend the first of those faults\nagent Narration. " + long + "\nagent More. " + long + "\nagent Now the units.")
	for budget, want := range map[int]string{
		120:  "Two faults.|Mend the first|Now the units.",
		450:  "Leave api.go|Two faults.|Mend the first|Narration.|More.|Now the units.",
		4000: "Leave api.go|Earlier.|Two faults.|Mend the first|Narration.|More.|Now the units.",
	} {
		entries := slices.DeleteFunc(conversationOf(told, budget), func(entry schemas.Entry) bool { return entry.Role == schemas.RoleGap })
		if !slices.EqualFunc(entries, strings.Split(want, "|"), func(entry schemas.Entry, start string) bool { return strings.HasPrefix(entry.Text, start) }) {
			t.Errorf("within %d tokens:\n%s", budget, script(entries))
		}
	}
}

func TestLastSentencesAreWhole(t *testing.T) {
	for message, want := range map[string]string{
		"Now the units.": "Now the units.",
		"The rounding is mended, at long last. Now the units.": "… Now the units.",
		"丸めはようやく直りました。次は単位です。":                                 "… 次は単位です。",
	} {
		if got := lastSentences(message, 30); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// The same story costs about the same in each language, so that a budget holds as much of it.
func TestLanguagesGetALikeShareOfTheBudget(t *testing.T) {
	shown := map[string]int{}
	for language, sentence := range map[string]string{
		"English":  "The gauge reads too low at neap tide, so I will correct the rounding. ",
		"Spanish":  "El medidor marca de menos en marea muerta, así que corregiré el redondeo. ",
		"Russian":  "В отлив датчик занижает уровень, исправлю округление. ",
		"Chinese":  "小潮时测量仪读数偏低，所以我来修正舍入。",
		"Japanese": "小潮では計器の値が低いので、丸めを直します。",
	} {
		story := "user " + sentence + strings.Repeat("\nagent "+strings.Repeat(sentence, 9), 30)
		said := script(conversationOf(clienttest.Tell(story), 1500))
		shown[language] = strings.Count(said, strings.TrimSpace(sentence))
		for word := range strings.FieldsSeq(said) {
			if !utf8.ValidString(word) || strings.HasPrefix(word, "í") || word == "as" {
				t.Errorf("%s is cut inside a word, at %q", language, word)
			}
		}
	}
	for language, sentences := range shown {
		if sentences*10 < shown["English"]*6 {
			t.Errorf("%d sentences of %s fit, and %d of English", sentences, language, shown["English"])
		}
	}
}

func TestACommandsLinesStayApart(t *testing.T) {
	got := script(conversationOf(clienttest.Tell("user Tidy up\npass rm a.txt⏎touch b.txt"), 4000))
	if !strings.Contains(got, "$ rm a.txt ⏎ touch b.txt") {
		t.Errorf("got\n%s", got)
	}
}
