package jsonl_test

import (
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"mcp-recover/internal/jsonl"
)

func TestASkimmerFindsValuesHoweverItsInputArrives(t *testing.T) {
	want := []string{`"a\"]"`, `"\\"`, `{"b":["},",1]}`, `"\\\",é"`, `7`}
	var skimmer jsonl.Skimmer
	skimmer.Reset(iotest.OneByteReader(strings.NewReader("["+strings.Join(want, ", ")+"]")), 0)
	var got []string
	for range skimmer.Members {
		text, _ := skimmer.Read(100)
		got = append(got, string(text))
	}
	if !slices.Equal(got, want) || skimmer.IsDamaged {
		t.Errorf("got %q; damaged: %t", got, skimmer.IsDamaged)
	}
}
