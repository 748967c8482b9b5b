package wording

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestEveryRuleMatchesItsExampleAndNotItsCounterExample(t *testing.T) {
	phrases := 0
	for rule, row := range table {
		if row.phrases == "" || row.example == "" || row.counter == "" {
			t.Fatalf("rule %d has no row", rule)
		}
		if !Read(row.example).Match(Rule(rule)) {
			t.Errorf("rule %d misses %q", rule, row.example)
		}
		if Read(row.counter).Match(Rule(rule)) {
			t.Errorf("rule %d matches %q", rule, row.counter)
		}
		for phrase := range strings.SplitSeq(row.phrases, "|") {
			phrases++
			if !Read(phrase).Match(Rule(rule)) {
				t.Errorf("rule %d can never match its phrase %q", rule, phrase)
			}
		}
	}
	t.Logf("%d rules, %d phrases", len(table), phrases)
}

func TestOnlyAWholeGoAheadCounts(t *testing.T) {
	for text, want := range map[string]bool{
		"ok, do it": true, "好的，继续": true, "好的继续": true, "好像登录有问题": false, "yes but not now": false, "🛑": false, "": false, "I take that back": false,
	} {
		if got := Read(text).Match(GoAhead); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestSentences(t *testing.T) {
	got := slices.Collect(Sentences("1. Run `go test . -v` first. Then stop!\n```\nno. prose\n```\n好。对"))
	if want := []string{"1. Run `go test . -v` first.", "Then stop!", "好。", "对"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAShortClosingQuestionKeepsItsOptions(t *testing.T) {
	if got := ClosingQuestion("Two ways:\n1. Rows\n2. Columns\nWhich one?"); got != "Two ways: 1. Rows 2. Columns Which one?" {
		t.Errorf("got %q", got)
	}
}

func checkText(t *testing.T, text string) {
	words := Read(text)
	for rule := range ruleCount {
		words.Match(rule)
	}
	for sentence := range Sentences(text) {
		if sentence == "" || !strings.Contains(text, sentence) {
			t.Errorf("%q is no sentence of %q", sentence, text)
		}
	}
}

func TestSentencesArePartsOfTheirText(t *testing.T) {
	pieces := []string{"no", " ", ".", "?", "\n", "```", "`", "好", "的", "。", "please", "'", "\xff", "1"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var text strings.Builder
		for range random.IntN(12) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		checkText(t, text.String())
	}
}

func FuzzRead(f *testing.F) {
	f.Add("No, please 继续. Stop after `a.b`?")
	f.Fuzz(checkText)
}
