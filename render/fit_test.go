package render

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"mcp-recover/schemas"
)

// inflate fills every field of a value with random content of up to the given size.
func inflate(value reflect.Value, random *rand.Rand, size int) {
	switch value.Kind() {
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		inflate(value.Elem(), random, size)
	case reflect.Struct:
		for _, member := range value.Fields() {
			inflate(member, random, size)
		}
	case reflect.Slice:
		length := 1 + random.IntN(4)
		value.Set(reflect.MakeSlice(value.Type(), length, length))
		for i := range length {
			inflate(value.Index(i), random, size)
		}
	case reflect.String:
		if enum, ok := value.Interface().(schemas.Enum); ok {
			value.SetString(enum.Values()[0])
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
		Fit(r, budget, RecoveryCuts(r)...)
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
	if Fit(r, schemas.MinTokens, RecoveryCuts(r)...); string(JSON(r)) != before {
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
	Fit(recovery, schemas.MinTokens, RecoveryCuts(recovery)...)
	Fit(resume, 1200, ResumeCuts(resume)...)
	for _, kept := range [][]schemas.Verification{recovery.Past.Verifications, resume.Session.Verifications} {
		if len(kept) != 2 || kept[0].Command != "go test ./..." || kept[1].Command != "go build ./..." {
			t.Errorf("kept %+v", kept)
		}
	}
}
