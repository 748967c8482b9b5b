package shell

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

// checkPlainParser reports whether the plain parser takes a text, and holds it to the full parser's meaning.
func checkPlainParser(t *testing.T, text string) bool {
	plain, ok := new(plainParser).parse(text)
	if !ok {
		return false
	}
	full, ok := parsePOSIX(text)
	if !ok {
		t.Fatalf("%q is no valid line", text)
	}
	walk := func(statements []*syntax.Stmt) Line {
		w := walker{source: text}
		w.statements(statements, flow{decides: true, exitDecides: true})
		return w.line
	}
	if got, want := walk(plain), walk(full); !reflect.DeepEqual(got, want) {
		t.Fatalf("%q:\n got %+v\nwant %+v", text, got, want)
	}
	return true
}

func TestThePlainParserAgreesWithTheFullOne(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	pieces := []string{
		"pytest ", "echo ", "cat ", "cd ", "a", "a=b", "2", " ", " ", "'a b'", `"a\|b"`, `"$a"`, "''", "'", `"`, `\`, "|", "&&", "||", ";", "\n", "&", ">", ">>", "2>", "2>&1", "<",
		"#", "*", "~", "(", "!", "time ", "if ", "export ", "é", "\r",
	}
	taken := 0
	for range 30000 {
		text := "pytest "[:7*random.IntN(2)] + randomText(random, pieces, 6)
		if checkPlainParser(t, strings.TrimSpace(text)) {
			taken++
		}
	}
	if taken < 1000 {
		t.Errorf("only %d lines were plain", taken)
	}
}
