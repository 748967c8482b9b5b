package kit_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"mcp-recover/evidence/clients/clienttest"
	"mcp-recover/evidence/clients/kit"
)

func listOf(t testing.TB, document, key string) *kit.List {
	return kit.OpenList(t.Context(), clienttest.Files{"list.json": document}.Home(t).Dir, "list.json", key)
}

func itemsOf(t testing.TB, document []byte, key string) (items []string, err error) {
	list := listOf(t, string(document), key)
	for item := range list.All {
		items = append(items, item.Text())
	}
	return items, list.Close()
}

func TestAListIsTheArrayUnderItsKey(t *testing.T) {
	const document = `{"info": {"rows": ["no"], "id": "é"}, "tags": ["no"], "rows": ["a", "b"], "after": 1}`
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(document)
	for _, text := range []string{document, "\uFEFF" + document, wide} {
		list := listOf(t, text, "rows")
		if err := list.Close(); err != nil || list.Head.Get("info", "id").Text() != "é" {
			t.Fatalf("%q: %v", text, err)
		}
		if items, err := itemsOf(t, []byte(text), "rows"); err != nil || !slices.Equal(items, []string{"a", "b"}) {
			t.Errorf("items = %q, %v", items, err)
		}
	}
	for _, other := range []string{``, `["a"]`, `{"rows": 1}`, `{"other": []}`} {
		if _, err := itemsOf(t, []byte(other), "rows"); err == nil {
			t.Errorf("%q passed for a list", other)
		}
	}
}

func TestAListThatIsCutGivesAStartOfItsItemsAndAnError(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{`"`, `\`, "]", ",", "é", "\n", "word"}
	for range 300 {
		want := make([]string, 1+random.IntN(6))
		for i := range want {
			want[i] = pieces[random.IntN(len(pieces))] + pieces[random.IntN(len(pieces))]
		}
		document, _ := json.Marshal(want)
		if got, err := itemsOf(t, document, ""); err != nil || !slices.Equal(got, want) {
			t.Fatalf("%s gave %q, %v", document, got, err)
		}
		cut := document[:random.IntN(len(document))]
		if got, err := itemsOf(t, cut, ""); err == nil || !slices.Equal(got, want[:len(got)]) {
			t.Fatalf("%s gave %q, %v", cut, got, err)
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	tooDeep := strings.Repeat("[", 400) + strings.Repeat("]", 400)
	for document, want := range map[string][]string{
		`["a", ` + tooDeep + `, "c"]`:   {"a", "c"},
		`["a", {"b": oops}, "c"]`:       {"a", "c"},
		`["a", "b": 1}, "c"]`:           {"a", "c"},
		`["a", {"b": 1 "d": [2]}, "c"]`: {"a", "c"},
		"[\"a\", \x00\x00":              {"a"},
	} {
		if items, err := itemsOf(t, []byte(document), ""); !slices.Equal(items, want) || err == nil {
			t.Errorf("%.30q: items = %q, %v", document, items, err)
		}
	}
}

func FuzzList(f *testing.F) {
	f.Add([]byte(`["a", {"b": [1]}, null]`))
	f.Fuzz(func(t *testing.T, document []byte) {
		got, err := itemsOf(t, document, "")
		var want []json.RawMessage
		isArray := json.Unmarshal(document, &want) == nil && want != nil
		isShallow := bytes.Count(document, []byte("["))+bytes.Count(document, []byte("{")) < 300
		if isArray && isShallow && (err != nil || len(got) != len(want)) {
			t.Errorf("got %d items and %v, want %d", len(got), err, len(want))
		}
	})
}
