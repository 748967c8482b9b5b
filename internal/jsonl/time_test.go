package jsonl

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestClockAgreesWithTime(t *testing.T) {
	random, now := rand.New(rand.NewPCG(1, 2)), time.Date(2026, 12, 31, 23, 0, 0, 0, time.UTC)
	var clock Clock
	for range 20_000 {
		now = now.Add(time.Duration(random.IntN(9000)-2000) * time.Millisecond)
		stamp := []byte(now.Format(`"2006-01-02T15:04:05.000Z"`))
		if random.IntN(3) == 0 {
			const noise = "0169:.,+Z x"
			stamp[1+random.IntN(len(stamp)-2)] = noise[random.IntN(len(noise))]
		}
		value, err := Parse(stamp)
		if got := clock.Read(value); err != nil || !got.Equal(value.Time()) {
			t.Fatalf("%s read as %v, want %v (%v)", stamp, got, value.Time(), err)
		}
	}
}
