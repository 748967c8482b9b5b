package text

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestNoWordIsEverSplit(t *testing.T) {
	random, words := rand.New(rand.NewPCG(1, 1)), []string{"a", "tide", "key=a1b2-c3d4/e5", "https://u:p@example.com", "contraseña", "прилив"}
	for range 2000 {
		var text strings.Builder
		for range random.IntN(30) {
			text.WriteString(words[random.IntN(len(words))] + []string{" ", "\n"}[random.IntN(2)])
		}
		limit := random.IntN(120)
		for _, shorten := range []func(string, int) string{Clip, Ends, FirstWords} {
			got := shorten(text.String(), limit)
			split := slices.ContainsFunc(strings.Fields(strings.NewReplacer(strings.TrimSpace(CutMark), " ", Ellipsis, " ").Replace(got)), func(word string) bool { return !slices.Contains(words, word) })
			if split || len(got) > max(limit, len(CutMark))+len(Ellipsis) {
				t.Fatalf("%q within %d: got %q", text.String(), limit, got)
			}
		}
	}
}

func TestTextWithoutSpacesIsCutBetweenRunes(t *testing.T) {
	if got := Clip(strings.Repeat("潮", 10), 10); got != "潮潮潮"+Ellipsis || !utf8.ValidString(got) {
		t.Errorf("got %q", got)
	}
}
