package shell

import (
	"math/rand/v2"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

func checkPlainRead(t *testing.T, text string) {
	if !IsPlainRead(text) {
		return
	}
	line := Analyze(text, POSIX)
	found := len(line.Checks) + len(line.Edits) + len(line.Git)
	_, isValid := (&walker{parser: syntax.NewParser()}).parse(text)
	if isValid && (!line.OnlyLooks() || line.MayWrite() || found > 0) {
		t.Errorf("%q is taken for a plain read, but gives %+v", text, line)
	}
}

func TestIsPlainRead(t *testing.T) {
	for text, want := range map[string]bool{
		"sed -n '1,80p' src/tide.go":                          true,
		"nl -ba tide.go | sed -n '10,20p'":                    true,
		"rg -n Height . | head -20":                           true,
		`cd api && rg -n "ebb|flood\(" .; git status --short`: true,
		"ls a 2>/dev/null || true":                            true,
		"ls >/dev/null.txt":                                   false,
		`echo "a\" | ls "; make`:                              false,
		"git diff --output=a":                                 false,
		"gh pr view 12 2>&1 | sort -u":                        true,
		"gh pr merge 12":                                      false,
		"find . -name '*.go' 2>/dev/null; ls":                 true,
		"find . -delete":                                      false,
		"ls | sort -uo a":                                     false,
		"git stash":                                           false,
		"cat ~/.netrc":                                        false,
		"ls":                                                  true,
		"":                                                    false,
		"sed -n '1p' -i tide.go":                              false,
		"sed -n '1p'w tide.go":                                false,
		"sed -i s/a/b/ tide.go":                               false,
		"cat a > b":                                           false,
		"cat a | tee b":                                       false,
		"cat a; make":                                         false,
		"cat /tmp/notes":                                      false,
		"rg --pre ./convert Height":                           false,
		"head $(touch tide.go)":                               false,
	} {
		if got := IsPlainRead(text); got != want {
			t.Errorf("%q gave %t", text, got)
		}
		checkPlainRead(t, text)
	}
}

func TestAPlainReadHoldsNothingOfInterest(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	pieces := []string{"cat ", "sed -n '1p' ", "git log ", "make ", "rm a", "-i", " ", "'", `"`, `\`, "|", "&&", ";", "\n", ">", ">/dev/null", "2>&1", "$(", ")", "#"}
	for range 30000 {
		checkPlainRead(t, pieces[random.IntN(3)]+randomText(random, pieces, 6))
	}
}
