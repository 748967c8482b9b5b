package redact

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestStartAndEndAgreeWithTheWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	var pieces []string
	tuned.plant(random, func(text, _, _ string) { pieces = append(pieces, text) })
	for range 4 {
		var text strings.Builder
		for text.Len() < 10*margin {
			switch random.IntN(400) {
			case 0:
				text.WriteString("token=" + noise(random, hexDigits, random.IntN(3*margin)))
			case 1, 2, 3:
				text.WriteString(privateKey(random, 48, "\n"))
			default:
				text.WriteString(pieces[random.IntN(len(pieces))])
			}
			text.WriteString("\n")
		}
		whole := Text(text.String())
		size := random.IntN(margin)
		start := Start(text.String(), size)
		if !strings.HasPrefix(whole, start) || len(start) < min(size, len(whole)) || !utf8.ValidString(start) {
			t.Errorf("the first %d bytes are not the whole's", size)
		}
		end, _ := redactEnd(text.String(), size)
		if !strings.HasSuffix(whole, end) || len(end) < min(size, len(whole)) || !utf8.ValidString(end) {
			t.Errorf("the last %d bytes are not the whole's", size)
		}
	}
}

func TestStartAndEndsGiveLittleMoreThanAsked(t *testing.T) {
	for _, unit := range []string{"tide ", "潮"} {
		text := strings.Repeat(unit, 1<<20)
		if got := Start(text, 100); len(got) > 104 {
			t.Errorf("%q: Start gave %d bytes", unit, len(got))
		}
		if got := Ends("first "+text+" last", 100); len(got) > 212 || !strings.HasPrefix(got, "first ") || !strings.HasSuffix(got, " last") {
			t.Errorf("%q: Ends gave %.300q", unit, got)
		}
	}
}
