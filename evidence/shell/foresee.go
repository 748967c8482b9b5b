package shell

import (
	"hash/maphash"
	"sync/atomic"
)

// foreseen holds analyses until Analyze is asked for them. One that another displaces is simply made again.
var (
	foreseen [256]atomic.Pointer[analysis]
	seed     = maphash.MakeSeed()
)

type analysis struct {
	text    string
	dialect Dialect
	line    Line
}

// Foresee does the work of one coming call of Analyze, for a core that would otherwise be idle.
func Foresee(text string, dialect Dialect) {
	if dialect != POSIX || !IsPlainRead(text) {
		slotOf(text).Store(&analysis{text, dialect, Analyze(text, dialect)})
	}
}

func takeForeseen(text string, dialect Dialect) (Line, bool) {
	if known := slotOf(text).Swap(nil); known != nil && known.text == text && known.dialect == dialect {
		return known.line, true
	}
	return Line{}, false
}

func slotOf(text string) *atomic.Pointer[analysis] {
	return &foreseen[maphash.String(seed, text)%uint64(len(foreseen))]
}
