package shell

import (
	"reflect"
	"testing"
)

func TestAForeseenLineIsAnalysedAsAnyOther(t *testing.T) {
	const text = `go test ./moon > out\log.txt`
	for _, dialect := range []Dialect{POSIX, PowerShell} {
		want := Analyze(text, dialect)
		Foresee(text, POSIX)
		if got := Analyze(text, dialect); !reflect.DeepEqual(got, want) {
			t.Errorf("dialect %v: got %+v, want %+v", dialect, got, want)
		}
	}
}
