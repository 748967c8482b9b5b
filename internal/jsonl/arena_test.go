package jsonl

import (
	"strconv"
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
