package terminal

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"

	"mcp-recover/evidence/host"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

func TestAPipeHasAWidthOnlyFromColumns(t *testing.T) {
	for columns, want := range map[string]int{"": 0, "wide": 0, "-4": 0, "0": 0, "60": 60, "200": 200, "3": minWidth} {
		s := ScreenOf(&strings.Builder{}, host.Env{Vars: []string{"COLUMNS=" + columns}})
		if s.HasWidth != (want > 0) || s.HasWidth && s.Width != want || s.Colour {
			t.Errorf("COLUMNS=%s gave %+v", columns, s)
		}
	}
}

func TestWrap(t *testing.T) {
	for text, want := range map[string]string{
		"high water at noon":     "high water|at noon",
		"abcdefghijklm":          "abcdefghij|klm",
		"潮位をメートルで表示":             "潮位をメー|トルで表示",
		"  indented text":        "  indented|text",
		"one\r\ntwo\u2028three":  "one|two|three",
		"\x1b[2Jab\u009bc\a\x00": "[2Jabc",
	} {
		if got := strings.Join(wrap(text, 10), "|"); got != want {
			t.Errorf("wrap(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestRowsHangAndAreCut(t *testing.T) {
	page := Screen{Width: 30}.newPage()
	page.Row("Empty", Text{})
	page.Row("Goal", Text{Words: "Give tide heights in metres, and never round before the end", MaxLines: 2})
	page.Row("Run", Text{Words: "mcp-recover continue 5a3f1c9e", Whole: true})
	want := "Goal       Give tide heights\n           in metres, and nev…\nRun        mcp-recover continue 5a3f1c9e\n"
	if page.String() != want {
		t.Errorf("got\n%s", page)
	}
}

func TestTableAlignsWideCharactersAndMovesTheLastColumnDown(t *testing.T) {
	columns := []string{"BRANCH", "GOAL"}
	rows := [][]Text{{{Words: truncate("潮汐表の修正", 7)}, {Words: "Give tide heights in metres, not in feet"}}, {{Words: "main"}, {Words: "Chart"}}}
	for width, want := range map[int]string{
		40: "BRANCH   GOAL\n潮汐表…  Give tide heights in metres, n…\nmain     Chart\n",
		24: "BRANCH\n潮汐表…\n  Give tide heights in …\nmain\n  Chart\n",
	} {
		page := Screen{Width: width}.newPage()
		page.table(columns, rows)
		if page.String() != want {
			t.Errorf("at %d columns got\n%s", width, page)
		}
	}
}

func TestBlocksKeepTheirTextsAsTheyAre(t *testing.T) {
	page := testView.close([]render.Block{
		{Kind: render.Title, Text: "Title"}, {Kind: render.Blank},
		{Kind: render.Labelled, Label: "File", Text: "__init__.py"}, {Kind: render.SubBullet, Text: "# one"},
		{Kind: render.Numbered, Label: "1.", Text: "*two*"}, {Kind: render.Blank},
		{Kind: render.Speaker, Label: "User", Text: "e1"}, {Kind: render.Quote, Text: "# three"}, {Kind: render.Blank},
		{Kind: render.Code, Text: "- four"},
	}, schemas.Notes{}, "")
	want := "Title\n\nFile: __init__.py\n  • # one\n1. *two*\n\nUser\n│ # three\n\n- four\n"
	if page != want {
		t.Errorf("got\n%s", page)
	}
}

func TestALongMenuScrollsToTheCurrentOption(t *testing.T) {
	var options [][]Text
	for name := range strings.FieldsSeq("a b c d e") {
		options = append(options, []Text{{Words: name}})
	}
	long := menu{screen: Screen{Width: 40, Height: 5}, question: "Which?", options: options, current: 3}
	lines := strings.Split(long.View().Content, "\n")
	if got := strings.Join(lines[:len(lines)-1], "|"); got != "Which?|   c|>  d" {
		t.Errorf("got %q", got)
	}
}

func checkLayout(t *testing.T, text string, width int) {
	t.Helper()
	page := Screen{Width: width}.newPage()
	page.Say(Plain, text)
	page.Row("Label", Text{Words: text}, Text{Words: text, MaxLines: 2})
	page.table(make([]string, 3), [][]Text{{{Words: text}, {Words: text}, {Words: text}}})
	for line := range strings.SplitSeq(page.String(), "\n") {
		if widthOf(line) > width || strings.ContainsFunc(line, unicode.IsControl) {
			t.Fatalf("%q at %d columns gave the line %q", text, width, line)
		}
	}
}

func TestAnyTextFitsAndSendsNoControls(t *testing.T) {
	pieces := []string{" ", "  ", "\t", "\n", "\r", "\x1b]0;x\a", "\u009b", "\xff", "tide", "a/long/path/without/spaces", "潮", "e\u0301", "👩‍🔧", "\u202e"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var text strings.Builder
		for range random.IntN(40) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		checkLayout(t, text.String(), minWidth+random.IntN(70))
	}
}

func FuzzLayout(f *testing.F) {
	f.Add("Chart \x1b[2Jthe 潮\ttides", uint8(3))
	f.Fuzz(func(t *testing.T, text string, extra uint8) {
		checkLayout(t, text, minWidth+int(extra))
	})
}
