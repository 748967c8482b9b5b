package jsonl

import (
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestAnArenaKeepsEveryValueUntilItIsReset(t *testing.T) {
	var arena Arena
	for round := range 2 {
		values := make([]Value, 200)
		for i := range values {
			values[i], _ = arena.Parse([]byte(strconv.Itoa(round + i)))
		}
		for i, value := range values {
			if value.Int() != round+i {
				t.Fatalf("value %d of round %d is %d", i, round, value.Int())
			}
		}
		arena.Reset()
	}
}

func TestAnArenaKeepsLongValuesAndFewOfTheirParsers(t *testing.T) {
	var arena Arena
	values := make([]Value, 8)
	for i := range values {
		values[i], _ = arena.Parse([]byte(strconv.Quote(strings.Repeat(strconv.Itoa(i), 40<<10<<i))))
	}
	for i, value := range values {
		if !value.Is(strings.Repeat(strconv.Itoa(i), 40<<10<<i)) {
			t.Errorf("value %d has changed", i)
		}
	}
	if kept := len(arena.bySize[largestClass].parsers); kept != 2 {
		t.Errorf("%d parsers are kept", kept)
	}
}

func TestAnArenaKeepsNoMoreParsersThanAChunkNeeds(t *testing.T) {
	var arena Arena
	text := strings.Repeat("a", 2000)
	values := make([]Value, 1000)
	for i := range values {
		values[i], _ = arena.Parse([]byte(strconv.Quote(text)))
	}
	kept := 0
	for _, class := range arena.bySize {
		kept += len(class.parsers)
	}
	if kept != 128 || slices.ContainsFunc(values, func(value Value) bool { return !value.Is(text) }) {
		t.Errorf("%d parsers are kept, or a value has changed", kept)
	}
}
