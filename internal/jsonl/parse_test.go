package jsonl

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/valyala/fastjson"
)

func mustParse(t testing.TB, text string) Value {
	t.Helper()
	value, err := Parse([]byte(text))
	if err != nil {
		t.Fatalf("Parse(%.80q): %v", text, err)
	}
	return value
}

var malformed = []string{
	"", " ", "{", "}", `{"a"}`, `{"a":}`, `{"a":1,}`, `{a:1}`, "[1,]", "[1 2]", "[1}", `"open`, `"open\"`,
	"tru", "nul", "truex", "{} {}", "{}\x00",
}

func TestParseRefusesMalformedText(t *testing.T) {
	for _, text := range malformed {
		if value, err := Parse([]byte(text)); err == nil || value.Exists() {
			t.Errorf("Parse(%q) was accepted", text)
		}
	}
}

func TestParseLimits(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	list := func(items int) string { return "[" + strings.Repeat("0,", items-1) + "0]" }
	mustParse(t, nested(fastjson.MaxDepth))
	mustParse(t, list(maxValues))
	mustParse(t, quoted(list(2*maxValues)))
	for _, text := range []string{nested(fastjson.MaxDepth + 1), strings.Repeat(`{"a":`, 1_000_000), list(maxValues + 1)} {
		if _, err := Parse([]byte(text)); err == nil {
			t.Errorf("%d bytes beginning %.10q were accepted", len(text), text)
		}
	}
}

func TestAccessors(t *testing.T) {
	v := mustParse(t, `{"a": {"b": [1, {"c": 2}], "d": -2.9e1}, "a": 0, "t": true, "n": null, "s": "x", "big": 1e300,
		"at": "2025-03-01T08:00:00.5Z", "inner": "{\"k\":\"v\"}"}`)
	for name, holds := range map[string]bool{
		"nested key, first duplicate": v.Get("a", "d").Int() == -29,
		"deeper keys stay hidden":     !v.Get("a", "c").Exists(),
		"through a scalar":            !v.Get("s", "x").Exists(),
		"null is present but absent":  !v.Get("n").Exists() && v.Get("n").Raw() != nil,
		"bool":                        v.Get("t").Bool() && !v.Get("s").Bool(),
		"wrong types give zero":       v.Get("s").Int() == 0 && v.Get("t").Text() == "" && v.Get("s").Time().IsZero(),
		"a number out of range":       v.Get("big").Int() == 0,
		"is":                          v.Get("s").Is("x") && !v.Get("absent").Is(""),
		"time":                        v.Get("at").Time().Equal(time.Date(2025, 3, 1, 8, 0, 0, 5e8, time.UTC)),
		"embedded":                    v.Get("inner").Embedded().Get("k").Is("v") && !v.Get("s").Embedded().Exists(),
	} {
		if !holds {
			t.Error(name)
		}
	}
}

func TestTextIsAlwaysUTF8(t *testing.T) {
	for raw, want := range map[string]string{
		`a\n\t\"\\\/`:  "a\n\t\"\\/",
		`\ud83d\ude00`: "😀",
		`\ud83d x`:     `\ud83d x`,
		`\ude00\ud83d`: "\uFFFD",
		`\q \u12`:      `\q \u12`,
		"a\xffb\x00":   "a\uFFFDb\x00",
	} {
		if got := mustParse(t, `"`+raw+`"`).Text(); got != want {
			t.Errorf("Text(%q) = %q, want %q", raw, got, want)
		}
	}
}

func TestPeek(t *testing.T) {
	for start, want := range map[string]string{
		`{"cwd": "C:\\a", "rest": "cut`: `C:\a`,
		`{"key":"cwd","cwd":"/b"`:       "/b",
		`{"cwd":null,"x":{"cwd":"/c"`:   "/c",
		`{"text":"\"cwd\":\"/no\""`:     "",
		`{"cwd":"/cut`:                  "",
		`{"cwd"`:                        "",
	} {
		if got := Peek([]byte(start), "cwd"); got != want {
			t.Errorf("Peek(%s) = %q, want %q", start, got, want)
		}
	}
}

func randomText(random *rand.Rand, length int) string {
	pieces := []string{"a", "word", "n", " ", "\n", `"`, `\`, "é", "😀", "\x01", "{", "<"}
	var text strings.Builder
	for range random.IntN(length) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func quoted(text string) string {
	raw, _ := json.Marshal(text)
	return string(raw)
}

func randomJSON(random *rand.Rand, depth int) string {
	kind := random.IntN(4)
	switch {
	case kind == 0:
		return []string{"true", "false", "null", "0", "-12.5", "3E+2"}[random.IntN(6)]
	case kind == 1 || depth == 0:
		return quoted(randomText(random, 8))
	}
	members := make([]string, random.IntN(4))
	for i := range members {
		if members[i] = randomJSON(random, depth-1); kind == 2 {
			members[i] = quoted(randomText(random, 4)) + " : " + members[i]
		}
	}
	return "{["[kind-2:kind-1] + strings.Join(members, ",\t") + "}]"[kind-2:kind-1]
}

// wantSame walks a value beside encoding/json's tokens.
func wantSame(t *testing.T, value Value, tokens *json.Decoder) {
	token, _ := tokens.Token()
	same := true
	switch token := token.(type) {
	case json.Delim:
		for item := range value.Items() {
			wantSame(t, item, tokens)
		}
		for key, field := range value.Fields() {
			name, _ := tokens.Token()
			same = same && name == key
			wantSame(t, field, tokens)
		}
		closer, _ := tokens.Token()
		same = same && closer == token+2
	case string:
		same = value.IsString() && value.Text() == token
	case json.Number:
		same = string(value.Raw()) == string(token)
	case bool:
		same = value.Exists() && value.Bool() == token
	default:
		same = !value.Exists()
	}
	if !same {
		t.Fatalf("%s was read otherwise than as %v", value.Raw(), token)
	}
}

func wantAgreement(t *testing.T, text []byte) {
	value, err := Parse(text)
	mayBeTooDeep := bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > fastjson.MaxDepth
	if err != nil && json.Valid(text) && !mayBeTooDeep {
		t.Fatalf("Parse(%q) = %v", text, err)
	}
	if !utf8.ValidString(value.Text() + value.Ends(8) + Peek(text, "a")) {
		t.Fatalf("%q gave text that is not UTF-8", text)
	}
	hasSurrogate := bytes.Contains(bytes.ToLower(text), []byte(`\ud`))
	if err != nil || !json.Valid(text) || !utf8.Valid(text) || hasSurrogate {
		return
	}
	for _, written := range [][]byte{text, value.Raw()} {
		tokens := json.NewDecoder(bytes.NewReader(written))
		tokens.UseNumber()
		wantSame(t, value, tokens)
	}
}

func TestParseAgreesWithEncodingJSON(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		text := []byte(randomJSON(random, 4))
		wantAgreement(t, text)
		wantAgreement(t, text[:random.IntN(len(text))])
		text[random.IntN(len(text))] = `"\{}[],:0e `[random.IntN(11)]
		wantAgreement(t, text)
	}
}

func TestNoStartOfAnObjectIsAccepted(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 300 {
		text := `{"a":` + randomJSON(random, 3) + "}"
		for length := range len(text) {
			if _, err := Parse([]byte(text[:length])); err == nil {
				t.Fatalf("%q was accepted", text[:length])
			}
		}
	}
}

func TestEndsKeepsWholeWordsFromBothEnds(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 5000 {
		text, limit := randomText(random, 80), 2+random.IntN(100)
		got := mustParse(t, quoted(text)).Ends(limit)
		head, tail, cut := strings.Cut(got, "\n…\n")
		if !cut && got == text {
			continue
		}
		afterHead, starts := strings.CutPrefix(text, head)
		beforeTail, ends := strings.CutSuffix(text, tail)
		if !starts || !ends || len(head)+len(tail) > limit ||
			head != "" && !startsWord(afterHead[0]) || tail != "" && !startsWord(tail[0]) && !strings.ContainsAny(beforeTail[len(beforeTail)-1:], " \n") {
			t.Fatalf("Ends(%q, %d) = %q", text, limit, got)
		}
	}
}

func TestEndsCutsTextWithoutSpaces(t *testing.T) {
	if got := mustParse(t, quoted("潮位"+strings.Repeat("表", 99)+"完")).Ends(14); got != "潮位\n…\n表完" {
		t.Errorf("got %q", got)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range append([]string{`{"a":[1,-2.5e3,true,null,"\ud83d\\\""],"":{}}`, `"\u00e9\n"`}, malformed...) {
		f.Add([]byte(seed))
	}
	f.Fuzz(wantAgreement)
}
