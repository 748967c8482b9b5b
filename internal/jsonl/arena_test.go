package jsonl

import (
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
	if kept := len(arena.bySize[largestClass].parsers); kept != largeParsers {
		t.Errorf("%d parsers are kept", kept)
	}
}
