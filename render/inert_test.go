package render

import (
	"strings"
	"testing"
)

func TestQuotedWordsInvokeNothing(t *testing.T) {
	for line, want := range map[string]string{
		"@.env and (@keys/prod.pem)":   "[@].env and ([@]keys/prod.pem)",
		"see:@notes.md or a@notes.md":  "see:[@]notes.md or a[@]notes.md",
		"a@site.com/../key and @@x":    "a[@]site.com/../key and [@][@]x",
		"/compact":                     "[/]compact",
		"do not /ship-it, or\t/a:b.":   "do not [/]ship-it, or\t[/]a:b.",
		"まだ　/release は":                "まだ　[/]release は",
		"/tmp-clean and /homework":     "[/]tmp-clean and [/]homework",
		"`$ship-it` or ($Release) $a-": "`[$]ship-it` or ([$]Release) [$]a-",
	} {
		if got := inert(line); got != want {
			t.Errorf("%q gave %q, want %q", line, got, want)
		}
	}
}

func TestPathsAndCommandsStayUsable(t *testing.T) {
	for _, line := range []string{
		"git stash apply stash@{0} && git log @{u}..HEAD@{1}",
		"git clone git@forge.example:tides/almanac.git, says me@example.org.",
		"npm i left-pad@1.3.0; cat node_modules/@types/node/fs.d.ts",
		"cd /tmp && /usr/bin/env cmd /c type /index.html src/main.go a / b",
		`for f in $HOME/*; do echo "$f" $1 $(pwd) ${name} $?; done # $5 @ noon`,
	} {
		if got := inert(line); got != line {
			t.Errorf("%q became %q", line, got)
		}
	}
}

func FuzzInertOnlyAddsBrackets(f *testing.F) {
	f.Add("@a /b $cd é@")
	unbracket := strings.NewReplacer("[", "", "]", "").Replace
	f.Fuzz(func(t *testing.T, line string) {
		line = strings.ToValidUTF8(line, "")
		if got := inert(line); unbracket(got) != unbracket(line) {
			t.Errorf("%q became %q", line, got)
		}
	})
}
