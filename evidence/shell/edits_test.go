package shell

import (
	"cmp"
	"strings"
	"testing"

	"mcp-recover/evidence/history"
)

func TestOnlyCertainBytesCanBeReplayed(t *testing.T) {
	for _, test := range []struct {
		line string
		form history.Form
		text string
	}{
		{"cat > a <<'E'\n$x `y` \\n\nE", history.Whole, "$x `y` \\n\n"},
		{"cat <<E >> a\nebb\nE", history.Append, "ebb\n"},
		{"cat > a <<-E\n\tebb\n\t  flood\n\tE", history.Whole, "ebb\n  flood\n"},
		{"cat > a <<'E'\nE", history.Whole, ""},
		{"cat <<'E' | tee -a a\nebb\nE", history.Append, "ebb\n"},
		{"tee a >/dev/null <<'E'\nebb\nE", history.Whole, "ebb\n"},
		{`echo 'a  *' "b" > a`, history.Whole, "a  * b\n"},
		{`printf '%s\n' ebb flood > a`, history.Whole, "ebb\nflood\n"},
		{`printf 'ebb\tflood' >> a`, history.Append, "ebb\tflood"},
		{"touch a", history.Append, ""},
		{line: "cat > a <<E\n$x\nE"},
		{line: "cat > a <<E\n\\$x\nE"},
		{line: "cat > a <<'E'\nebb\r\nE"},
		{line: "cat <<'E' | sort > a\nebb\nE"},
		{line: "cat <<'E' <b > a\nebb\nE"},
		{line: "{ echo a; echo b; } > a"},
		{line: "echo *.go > a"},
		{line: `echo 'a\nb' > a`},
		{line: `echo $'a' > a`},
		{line: `printf '%d' 07 > a`},
		{line: "echo ebb > a > b"},
		{line: "pwsh -c 'echo ebb > a'"},
	} {
		edit := Analyze(test.line, POSIX).Edits[0]
		if edit.Form != test.form || test.form != history.Sketch && edit.New != test.text {
			t.Errorf("%q: got %+v", test.line, edit)
		}
	}
}

func TestMovesAndCopiesNameTheirSource(t *testing.T) {
	for line, want := range map[string]string{
		"git mv a b":        "a gone, b from a",
		"git -c a=b mv a b": "a gone, b from a",
		"cp -f a sub/":      "sub/a from a",
		"mv a b sub":        "a gone, sub/a from a, b gone, sub/b from b",
		"cp -n a b":         "b",
		"cp $SOURCE b":      "b",
		"mv -t sub a b":     "",
		"cp src/*.go b/":    "",
	} {
		var got []string
		for _, edit := range Analyze(line, POSIX).Edits {
			switch {
			case edit.Op == history.Delete:
				got = append(got, edit.Path+" gone")
			case edit.Form == history.Unchanged:
				got = append(got, edit.Path+" from "+edit.From)
			default:
				got = append(got, edit.Path)
			}
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestWhichEditsMayNotHaveHappened(t *testing.T) {
	for line, want := range map[string]bool{
		"echo x > a; ls":                        false,
		"make && echo x > a":                    false,
		"cd b && mkdir c && echo x > a; ls":     false,
		"make && echo x > a; ls":                true,
		"make && { ls; echo x > a; }; ls":       true,
		"make || echo x > a":                    true,
		"echo x > a &":                          true,
		"if [ -f b ]; then echo x > a; fi":      true,
		"for n in 1 2; do echo x >> a; done":    true,
		"write() { echo x > a; }":               true,
		"grep -q x a && sed -i s/x/y/ a; cat a": true,
	} {
		if got := Analyze(line, POSIX).Edits[0].Conditional; got != want {
			t.Errorf("%s: got %t", line, got)
		}
	}
}

func TestWhatIsUndone(t *testing.T) {
	for text, want := range map[string]string{
		"git checkout -- a b; git checkout HEAD c; git checkout d.go": "discard a b; discard c; discard d.go",
		"cd api && git restore -s HEAD a; git -C ../web checkout .":   "discard api/a; discard web",
		"cd api && git reset --hard && git clean -fd":                 "discard; clean api",
		"git checkout main; git reset --hard HEAD~1; git stash":       "swap; swap; swap",
		"git restore :/; git checkout -- . ':!docs'":                  "swap; swap",
		"git clean -f tmp; git reset --hard $REV; git bisect reset":   "clean tmp; swap; swap",
		"gh pr checkout 12":                                   "swap",
		"git checkout HEAD~1 c; git restore $(ls)":            "swap c; swap",
		"git restore --staged a; git reset; git clean -nd":    "",
		"git checkout -b side; git stash pop; git stash list": "",
	} {
		var undos []string
		for _, step := range Analyze(text, POSIX).Git {
			if step.Undoes() {
				kind := cmp.Or(map[GitKind]string{Discard: "discard", Clean: "clean"}[step.Kind], "swap")
				undos = append(undos, strings.Join(append([]string{kind}, step.Paths...), " "))
			}
		}
		if got := strings.Join(undos, "; "); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestWhatIsRewritten(t *testing.T) {
	for text, want := range map[string]string{
		"gofmt -w a.go; cd api; go fmt ./...":                         "a.go api/*.go",
		"npx eslint --fix src && ruff check --fix":                    "src *.py",
		"sed -i s/a/b/ a.go src/*.py; cd b; ls | xargs sed -i s/a/b/": "src/*.py b",
		"git apply fix.diff; cd b; find . -exec gofmt -w {} +":        ". b",
		"npm run lint:fix": ".",
		"gofmt -l .; black --check .; npm run format:check; ruff check": "",
	} {
		if got := strings.Join(Analyze(text, POSIX).Rewrites, " "); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
