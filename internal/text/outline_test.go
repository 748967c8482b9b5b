package text

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func sketch(blocks []Block) string {
	var parts []string
	for _, b := range blocks {
		parts = append(parts, fmt.Sprintf("%c%d@%d%s %s", "HPIRC"[b.Kind], b.Level, b.Line, [...]string{"", "[ ]", "[~]", "[x]"}[b.Box], b.Text))
	}
	return strings.Join(parts, "; ")
}

func TestOutline(t *testing.T) {
	for name, c := range map[string]struct{ source, want string }{
		"fence":           {"```\n# no\n- [ ] no\n```\n## Yes", "C0@2 # no\n- [ ] no; H2@5 Yes"},
		"comment":         {"<!--\n## no\n-->\n- a <!-- b -->", "I1@4 a"},
		"comment in code": {"Write `<!-- x -->` there", "P0@1 Write `<!-- x -->` there"},
		"boxes":           {"- [X] a\n  - [ ] b\n- [x](link)", "I1@1[x] a; I2@2[ ] b; I1@3 [x](link)"},
		"other marks":     {"- [/] a\n-[!] b\n- [P] c", "I1@1[~] [/] a; I1@2[ ] [!] b; I1@3 [P] c"},
		"mistyped marks":  {"##Title\n-[ ] a\n- [] b\n-\u00a0[x] c", "H2@1 Title; I1@2[ ] a; I1@3[ ] b; I1@4[x] c"},
		"status and rule": {"Status: done\n---\nTitle\n-----", "P0@1 Status: done; H2@3 Title"},
		"excess cells":    {"| a | b |\n|---|---|\n| x \\| y | `p|q` | z |", "R0@3 x | y | `p | q` | z"},
		"stray row":       {"| a | b |\n|---|---|\n\n| 1 | 2 |", "R0@4 1 | 2"},
		"rows above one":  {"| 1 |\n| a |\n|---|\n| 2 |\n| - |", "R0@1 1; R0@4 2; R0@5 -"},
		"text and table":  {"See:\na | b\n--- | ---\n1 | 2\n---", "P0@1 See:; R0@4 1 | 2"},
		"colour codes":    {"- \x1b[32m[x] a\x1b[0m\x00", "I1@1[x] a"},
	} {
		if got := sketch(Outline(c.source)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestSectionAndNested(t *testing.T) {
	blocks := Outline("## A\n- a\n  - b\n- c\n### B\n## C")
	if got := sketch(Section(blocks, 0)); got != "I1@2 a; I2@3 b; I1@4 c; H3@5 B" {
		t.Errorf("section: %s", got)
	}
	if got := sketch(Nested(blocks, 1)); got != "I2@3 b" {
		t.Errorf("nested: %s", got)
	}
}

func TestDeepNestingIsText(t *testing.T) {
	for _, mark := range []string{">", "- ", "1. "} {
		if blocks := Outline(strings.Repeat(mark, 100_000) + "x"); len(blocks) != 1 || blocks[0].Kind != Paragraph {
			t.Errorf("%q: %d blocks", mark, len(blocks))
		}
	}
}

func checkInvariants(t *testing.T, source string) {
	previous, lines := 1, strings.Count(source, "\n")+1
	for _, block := range Outline(source) {
		if block.Line < previous || block.Line > lines || block.Kind == Row && len(block.Cells) == 0 {
			t.Fatalf("%+v in %q", block, source)
		}
		previous = block.Line
	}
	if got := strings.Count(WithoutComments(source), "\n") + 1; got != lines {
		t.Fatalf("%d lines became %d in %q", lines, got, source)
	}
}

func TestBlocksAreInOrderAndInRange(t *testing.T) {
	pieces := []string{"\n", "\n", "\n", "# ", "- ", "[ ] ", "|", "|---|", "---", "```", "<!--", "-->", "> ", "  ", "a:", "`"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var source strings.Builder
		for range 30 {
			source.WriteString(pieces[random.IntN(len(pieces))])
		}
		checkInvariants(t, source.String())
	}
}

func FuzzOutline(f *testing.F) {
	f.Add("# T\n\n-[ ] a\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\nx: y\n---\n<!-- c -->")
	f.Fuzz(checkInvariants)
}

func TestLabelled(t *testing.T) {
	for source, want := range map[string]string{
		"**Next:** a":                        "a",
		"## 🎯 Next\n- [x] did\n- [ ] a":      "a",
		"## Next\n## Other\nb\n\nNext：a":     "a",
		"```\nnext: example\n```\n\nNext: a": "a",
		"## Next\n- [x] did\n## Other\nb":    "",
	} {
		if got := Labelled(Outline(source), func(key string) bool { return key == "next" }); got != want {
			t.Errorf("%q: %q", source, got)
		}
	}
}
