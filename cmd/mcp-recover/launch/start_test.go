package launch

import (
	"strings"
	"testing"
)

func TestWhatFitsAnArgument(t *testing.T) {
	for _, c := range []struct {
		system, piece string
		count         int
		want          bool
	}{
		{"linux", "a", maxArgumentBytes, true},
		{"linux", "a", maxArgumentBytes + 1, false},
		{"windows", "a", maxWindowsArgument, true},
		{"windows", "a", maxWindowsArgument + 1, false},
		{"windows", `"`, maxWindowsArgument/2 + 1, false}, // each is escaped
	} {
		if got := fitsArgument(strings.Repeat(c.piece, c.count), c.system); got != c.want {
			t.Errorf("%d of %s on %s: got %t", c.count, c.piece, c.system, got)
		}
	}
}
