package render

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"mcp-recover/internal/fixture"
	"mcp-recover/schemas"
)

// inflate fills every field of a value with random content of up to the given size.
func inflate(value reflect.Value, random *rand.Rand, size int) {
	switch value.Kind() {
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		inflate(value.Elem(), random, size)
	case reflect.Struct:
		for field, member := range value.Fields() {
			if field.Tag.Get("json") != "-" {
				inflate(member, random, size)
			}
		}
	case reflect.Slice:
		length := 1 + random.IntN(4)
		value.Set(reflect.MakeSlice(value.Type(), length, length))
		for i := range length {
			inflate(value.Index(i), random, size)
		}
	case reflect.String:
		if value.Type() != reflect.TypeFor[string]() {
			value.SetString("enum")
		} else {
			value.SetString(strings.Repeat([]string{"word ", "潮", "a1-", "\"\n"}[random.IntN(4)], 1+random.IntN(size)))
		}
	default:
	}
}

func TestAnyRecoveryFitsAnyBudgetAndKeepsItsCore(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 25 {
		var r *schemas.Recovery
		inflate(reflect.ValueOf(&r).Elem(), random, 1+random.IntN(120))
		r.Truncated = nil
		budget := schemas.MinTokens + random.IntN(3)*random.IntN(2000)
		Fit(r, budget, recoveryCuts(r)...)
		if encoded := JSON(r); Tokens(encoded) > budget || len(encoded) > 4*budget {
			t.Fatalf("%d tokens and %d bytes for a budget of %d: %s", Tokens(encoded), len(encoded), budget, encoded)
		}
		if r.Source.SessionID == "" || r.Past.Goal.Text == "" || len(r.Past.Verifications) == 0 || r.Future.FirstUnperformed.Text == "" || len(r.Conflicts) == 0 || r.Notice == "" {
			t.Errorf("part of the core was dropped: %s", JSON(r))
		}
	}
}

func TestWhatFitsIsLeftAlone(t *testing.T) {
	r := &schemas.Recovery{Past: &schemas.Past{Goal: &schemas.Said{Text: strings.Repeat("tide ", 100)}}}
	before := string(JSON(r))
	if Fit(r, schemas.MinTokens, recoveryCuts(r)...); string(JSON(r)) != before {
		t.Errorf("got %s", JSON(r))
	}
}

func TestTokensAreCountedByRuns(t *testing.T) {
	for text, want := range map[string]int{"": 0, "tide table": 2, "highWaterMark": 3, "1234567": 3, "潮汐": 2, "a    b": 3, `":["`: 2} {
		if got := Tokens([]byte(text)); got != want {
			t.Errorf("%q: got %d, want %d", text, got, want)
		}
	}
}

func TestAFailureOutlastsLaterPasses(t *testing.T) {
	checks := func() []schemas.Verification {
		return []schemas.Verification{
			{Command: "go test ./...", Outcome: schemas.OutcomeFailed, FailingLines: []string{"--- FAIL: TestHeight"}},
			{Command: "make lint", Outcome: schemas.OutcomeUnknown},
			{Command: "go vet ./...", Outcome: schemas.OutcomePassed},
			{Command: "go build ./...", Outcome: schemas.OutcomePassed},
		}
	}
	files := func() []schemas.File {
		return slices.Repeat([]schemas.File{{Path: strings.Repeat("harbour/", 60)}}, 30)
	}
	recovery := &schemas.Recovery{Past: &schemas.Past{Verifications: checks(), Files: files()}}
	resume := &schemas.Resume{Session: &schemas.Trail{Verifications: checks(), Files: files()}}
	Fit(recovery, schemas.MinTokens, recoveryCuts(recovery)...)
	Fit(resume, 1200, resumeCuts(resume)...)
	for _, kept := range [][]schemas.Verification{recovery.Past.Verifications, resume.Session.Verifications} {
		if len(kept) != 2 || kept[0].Command != "go test ./..." || kept[1].Command != "go build ./..." {
			t.Errorf("kept %+v", kept)
		}
	}
}

func TestAHugeTextIsCutWithoutShowingASecret(t *testing.T) {
	secrets := fixture.Secrets(2)
	var lines strings.Builder
	for _, secret := range secrets {
		lines.WriteString("See " + secret.Text + "\n")
	}
	text := strings.Repeat(lines.String(), 500)
	for shift := 0; shift < 60; shift += 7 {
		goal := &schemas.Said{Text: "Start " + strings.Repeat("x", shift) + " " + text + "End"}
		r := &schemas.Recovery{Past: &schemas.Past{Goal: goal}}
		seen := ""
		look := Cut{"", func() bool {
			seen = goal.Text
			return false
		}}
		Fit(r, schemas.MinTokens, look)
		if len(seen) > 3*capacity(schemas.MinTokens) || !strings.HasPrefix(seen, "Start ") || !strings.HasSuffix(seen, "End") {
			t.Fatalf("a cut was given %d bytes, or not both ends", len(seen))
		}
		for _, secret := range secrets {
			if strings.Contains(seen, secret.Value[:6]) || strings.Contains(seen, secret.Value[len(secret.Value)-6:]) {
				t.Errorf("part of %q was shown", secret.Text)
			}
		}
		if !fits(JSON(r), schemas.MinTokens) || !slices.Equal(r.Truncated, []string{"past.goal.text"}) {
			t.Errorf("got %s", JSON(r))
		}
	}
}

func manyFiles(count, pathLength int) *schemas.Recovery {
	files := make([]schemas.File, count)
	for i := range files {
		files[i].Path = fmt.Sprintf("%d %s", i, strings.Repeat("tide ", pathLength/5))
	}
	return &schemas.Recovery{Past: &schemas.Past{Files: files}}
}

func TestAHugeListKeepsTheEndThatItsCutChooses(t *testing.T) {
	for first, keep := range map[bool]func(string, *[]schemas.File, int) Cut{true: KeepFirst[schemas.File], false: keepLast[schemas.File]} {
		r := manyFiles(100_000, 0)
		Fit(r, 4000, keep("past.files", &r.Past.Files, 0))
		from := 100_000 - len(r.Past.Files)
		if first {
			from = 0
		}
		for i, file := range r.Past.Files {
			if file.Path != fmt.Sprint(from+i, " ") {
				t.Fatalf("item %d is %q", i, file.Path)
			}
		}
		if len(r.Past.Files) < 300 || !fits(JSON(r), 4000) || !slices.Equal(r.Truncated, []string{"past.files"}) {
			t.Errorf("kept %d items, and noted %q", len(r.Past.Files), r.Truncated)
		}
	}
}

func TestManyLongTextsFitWithoutACut(t *testing.T) {
	r := &schemas.Recovery{Searched: slices.Repeat([]string{strings.Repeat("tide ", 100)}, 20_000)}
	Fit(r, 4000)
	if len(r.Searched) < 30 || !fits(JSON(r), 4000) {
		t.Errorf("kept %d items in %d bytes", len(r.Searched), len(JSON(r)))
	}
}

func TestPagesOfAHugeTextJoinUpToItsRedaction(t *testing.T) {
	var text strings.Builder
	for seed := range uint64(60) {
		for _, secret := range fixture.Secrets(seed) {
			text.WriteString("The gauge reads " + secret.Text + "\n")
		}
	}
	var joined strings.Builder
	for cursor, more := 0, true; more; {
		page := &schemas.Fragments{}
		more = !NewPager(page, cursor, 4000).Add(schemas.Fragment{Text: text.String()})
		joined.WriteString(page.Fragments[0].Text)
		cursor = page.NextCursor
	}
	if want := Redact(text.String()); joined.String() != want {
		t.Errorf("got %d bytes, want %d", joined.Len(), len(want))
	}
}

func BenchmarkFit(b *testing.B) {
	huge := strings.Repeat("The gauge reads low at neap tide.\n", 1<<20)
	for _, input := range []struct {
		name string
		make func() *schemas.Recovery
	}{
		{"fits", func() *schemas.Recovery { return manyFiles(100, 140) }},
		{"twice the budget", func() *schemas.Recovery { return manyFiles(200, 140) }},
		{"100000 items", func() *schemas.Recovery { return manyFiles(100_000, 40) }},
		{"34 MB text", func() *schemas.Recovery {
			return &schemas.Recovery{Past: &schemas.Past{Goal: &schemas.Said{Text: huge}}}
		}},
	} {
		b.Run(input.name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				r := input.make()
				b.StartTimer()
				Fit(r, 4000, recoveryCuts(r)...)
			}
		})
	}
}
