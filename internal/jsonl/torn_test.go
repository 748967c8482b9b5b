package jsonl

import (
	"slices"
	"strings"
	"testing"
)

const (
	tornRecord  = `{"type":"a","data":{"n":7,"list":[{"type":"text","n":8},{}],"say":"{} \"{\\\"n\\\":9}\": \\"},"n":1}`
	wholeRecord = `{"type":"b","data":{"say":"} \"{\" \\"},"n":2}`
)

func TestARecordAfterATornOneIsRead(t *testing.T) {
	for cut := 1; cut < len(tornRecord); cut++ {
		torn := tornRecord[:cut]
		want := []int{2}
		if torn == `{"type":` || torn == `{"type":"a",` { // too little is left to tell a record from a member
			want = nil
		}
		found, damage := numbers(t, strings.NewReader(torn+wholeRecord+"\r\n"))
		if !slices.Equal(found, want) || damage.Malformed != 1 {
			t.Errorf("after %s: %v, %+v", torn, found, damage)
		}
	}
}

func TestNoPartOfATornRecordPassesForARecord(t *testing.T) {
	for cut := 1; cut < len(tornRecord); cut++ {
		for _, ending := range []string{"", "\n"} {
			if found, _ := numbers(t, strings.NewReader(tornRecord[:cut]+ending)); len(found) > 0 {
				t.Errorf("%s gave %v", tornRecord[:cut], found)
			}
		}
	}
}

func TestAMissingNewlineLosesNoRecord(t *testing.T) {
	for between, lost := range map[string]int{"": 0, "\x00\x00": 1} {
		found, damage := numbers(t, strings.NewReader(tornRecord+between+wholeRecord+"\n"))
		if !slices.Equal(found, []int{1, 2}) || damage != (Damage{Malformed: lost}) {
			t.Errorf("with %q between: %v, %+v", between, found, damage)
		}
	}
}

// A search that tried each opening brace, or recounted each run of backslashes, would not finish.
func TestSalvageOfAHugeLine(t *testing.T) {
	const count = 1 << 20
	line := strings.Repeat(`{"a":"`, count) + strings.Repeat(`\`, 2*count) + "x" + wholeRecord + "\n"
	if found, _ := numbers(t, strings.NewReader(line)); !slices.Equal(found, []int{2}) {
		t.Errorf("found %v", found)
	}
}
