package vscode

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"mcp-recover/internal/jsonl"
)

func replayed(t *testing.T, log string) *document {
	t.Helper()
	document, err := replay(t.Context(), strings.NewReader(log), int64(len(log)))
	if err != nil {
		t.Fatal(err)
	}
	return document
}

func rootOf(d *document) value { return value{d, &d.root} }

// randomText is thick with escapes, and at times longer than the decoder's buffer.
func randomText(random *rand.Rand) string {
	var text strings.Builder
	for range random.IntN(8) {
		piece := []string{`\`, `"`, "}", "é", "\n"}[random.IntN(5)]
		text.WriteString(strings.Repeat(piece, []int{1, 2, 3, 5000 + random.IntN(9)}[random.IntN(4)]))
	}
	return text.String()
}

func TestAReplayEndsInTheStateThatWasLogged(t *testing.T) {
	type row struct {
		Name  string   `json:"name"`
		Trees []string `json:"trees"`
	}
	type state struct {
		Rows []row `json:"rows"`
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		want := state{Rows: []row{{}}}
		var log strings.Builder
		write := func(format string, value any, numbers ...any) {
			encoded, _ := json.Marshal(value)
			fmt.Fprintf(&log, format+`,"v":%s}`+"\n", append(numbers, encoded)...)
		}
		write(`{"kind":0`, want)
		for range 60 {
			at := random.IntN(len(want.Rows))
			text := randomText(random)
			switch target := &want.Rows[at]; random.IntN(6) {
			case 0:
				write(`{"kind":0`, want)
			case 1:
				target.Name = text
				write(`{"kind":1,"k":["rows",%d,"name"]`, text, at)
			case 2:
				target.Name = ""
				fmt.Fprintf(&log, `{"kind":3,"k":["rows",%d,"name"]}`+"\n", at)
			case 3:
				want.Rows = append(want.Rows, row{Name: text})
				write(`{"kind":2,"k":["rows"]`, want.Rows[len(want.Rows)-1:])
			default:
				length := random.IntN(len(target.Trees) + 1)
				target.Trees = append(target.Trees[:length], text, "")
				write(`{"kind":2,"k":["rows",%d,"trees"],"i":%d`, []string{text, ""}, at, length)
			}
		}
		document := replayed(t, log.String())
		var got state
		err := json.Unmarshal(rootOf(document).load().Raw(), &got)
		same := slices.EqualFunc(got.Rows, want.Rows, func(a, b row) bool { return a.Name == b.Name && slices.Equal(a.Trees, b.Trees) })
		if err != nil || !same || document.damaged > 0 {
			t.Fatalf("error %v, %d damaged lines, same state: %t", err, document.damaged, same)
		}
	}
}

func TestOddLines(t *testing.T) {
	const first = `{"kind":0,"v":{"a":[1,2]}}` + "\r\n"
	for _, test := range []struct {
		lines, want string
		damaged     int
	}{
		{`{"kind":2,"k":["a"],"i":1}`, `{"a":[1]}`, 0},
		{`{"kind":2,"k":["b"],"v":[3]}`, `{"a":[1,2],"b":[3]}`, 0},
		{`{"kind":1,"k":["a"],"v":`, `{"a":[1,2]}`, 0},
		{"\n \n\x00\x00" + `{"kind":1,"k":["a"]}` + "\n", `{"a":null}`, 1},
		{`{"kind":1,"k":["a"],"v":5}` + "\n\x00\x00\x00", `{"a":5}`, 1},
		{`{"kind":2,"k":["a"],"v":[{"b` + "\n" + `{"kind":1,"k":["a",2,"c"],"v":4}`, `{"a":[1,2,{"c":4}]}`, 1},
		{`{"kind":1,"k":["a"],"v":"to{"kind":1,"k":["a"],"v":5}` + "\n", `{"a":5}`, 1},
		{`{"kind":1,"k":["a",99999999],"v":5}` + "\n" + `{"kind":1,"k":["a","b"],"v":5}` + "\n" + `{"kind":7,"k":["a"]}` + "\n", `{"a":[1,2]}`, 3},
		{`{"kind":1,"k":["a"],"v":` + strings.Repeat("[", 5000) + "\n", `{"a":[1,2]}`, 1},
	} {
		document := replayed(t, "\uFEFF"+first+test.lines)
		if got := string(rootOf(document).load().Raw()); got != test.want || document.damaged != test.damaged {
			t.Errorf("%.80q gave %s with %d damaged, want %s with %d", test.lines, got, document.damaged, test.want, test.damaged)
		}
	}
}

func TestDamageInAWholeDocumentCostsOnlyItsValue(t *testing.T) {
	for _, damaged := range []string{`{"a":oops}`, `{"a" 1}`, `{"a":[1 2],}`, `oops`} {
		text := `{"rows":[{"a":1},` + damaged + `,{"a":3}]}`
		document, err := openWhole(t.Context(), strings.NewReader(text), int64(len(text)))
		var got []int
		for _, row := range rootOf(document).get("rows").items() {
			got = append(got, row.load("a").Int())
		}
		if err != nil || document.err == nil || !slices.Equal(got, []int{1, 0, 3}) {
			t.Errorf("%s gave %v, %v and %v", damaged, got, err, document.err)
		}
	}
}

func TestLargeValues(t *testing.T) {
	long := strconv.Quote("first " + strings.Repeat("and so on ", 400_000) + "last")
	document := replayed(t, `{"kind":0,"v":{"one":[`+long+`],"many":[`+strings.Repeat(long+",", 8)+`0]}}`)
	for item := range rootOf(document).get("one").load().Items() {
		if text := item.Text(); len(text) > 3<<20 || !strings.HasPrefix(text, "first ") || !strings.HasSuffix(text, " last") {
			t.Errorf("a long string gave %d bytes: %.20q", len(text), text)
		}
	}
	if document.err != nil || rootOf(document).get("many").load().Exists() || !errors.Is(document.err, errTooLarge) {
		t.Errorf("a value over the limit gave %v", document.err)
	}
}

func FuzzOpen(f *testing.F) {
	f.Add([]byte(` {"a":[1,true,null,{"b":"c\\\"\\"}],"d":-1.5E+3} `))
	f.Fuzz(func(t *testing.T, text []byte) {
		document, err := openWhole(t.Context(), bytes.NewReader(text), int64(len(text)))
		if !json.Valid(text) {
			return
		}
		want, _ := jsonl.Parse(text)
		if got := rootOf(document).load(); err != nil || got.Exists() && !bytes.Equal(got.Raw(), want.Raw()) {
			t.Errorf("%q gave %q, %v", text, got.Raw(), err)
		}
	})
}

func FuzzReplay(f *testing.F) {
	f.Add(`{"kind":0,"v":{"a":[1]}}` + "\n" + `{"kind":2,"k":["a"],"i":0,"v":[{}]}` + "\n" + `{"kind":1,"k":["a",0,"b"],"v":2}`)
	f.Fuzz(func(t *testing.T, log string) {
		document := replayed(t, log)
		if !rootOf(document).load().IsObject() && document.err == nil {
			t.Errorf("%q gave no document and no error", log)
		}
	})
}
