package install

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func edited(t *testing.T, content string, change func(root node)) string {
	t.Helper()
	after, err := editJSON([]byte(content), true, change)
	if err != nil {
		t.Fatalf("%v:\n%s", err, content)
	}
	return string(after)
}

func TestANewMemberFollowsTheFilesLayout(t *testing.T) {
	for before, after := range map[string]string{
		"":                               "{\n  \"new\": [\n    1\n  ]\n}\n",
		`{"a": 1}`:                       `{"a": 1, "new": [1]}`,
		`{ "a": 1 /* one */ } // end`:    `{ "a": 1, /* one */ "new": [1] } // end`,
		"{\n\t\"a\": 1 // one\n}":        "{\n\t\"a\": 1, // one\n\t\"new\": [\n\t\t1\n\t]\n}",
		"\uFEFF{\r\n \"a\": 1,\r\n}":     "\uFEFF{\r\n \"a\": 1,\r\n \"new\": [\r\n  1\r\n ],\r\n}",
		"{\n  \"new\": null // later\n}": "{\n  \"new\": [\n    1\n  ] // later\n}",
	} {
		if got := edited(t, before, func(root node) { root.Set("new", []int{1}) }); got != after {
			t.Errorf("%q became %q, want %q", before, got, after)
		}
	}
}

func TestRemovalKeepsComments(t *testing.T) {
	for before, after := range map[string]string{
		"{\n  \"a\": 1, // one\n  \"x\": 2,\n  // three\n  \"b\": 3,\n}": "{\n  \"a\": 1, // one\n  // three\n  \"b\": 3,\n}",
		"{\n  \"a\": 1, // one\n  \"x\": 2, \"b\": 3\n}":                 "{\n  \"a\": 1, // one\n   \"b\": 3\n}",
		"{\n  // gone?\n  \"x\": 2}":                                     "{\n  // gone?\n  }",
		`{"x": 1, "a": 2 /* two */, "x": 3}`:                             `{ "a": 2 /* two */}`,
	} {
		if got := edited(t, before, func(root node) { root.Remove("x") }); got != after {
			t.Errorf("%q became %q, want %q", before, got, after)
		}
	}
}

// randomContainer lays items out as a person might, with comments and perhaps a final comma.
func randomContainer(r *rand.Rand, opening, closing string, items []string) string {
	margin := func() string {
		return []string{"", " ", "\n  ", "\n\n\t", " // note\n  ", " /* note */ ", "\r\n  ", "\n  // note\n"}[r.IntN(8)]
	}
	var text strings.Builder
	for i, item := range items {
		text.WriteString(margin() + item)
		if i < len(items)-1 || r.IntN(3) == 0 {
			text.WriteString(",")
		}
	}
	return opening + text.String() + margin() + closing
}

func randomFile(r *rand.Rand) string {
	list := randomContainer(r, "[", "]", []string{`"a"`, `1e400`, `"<\u00e9>"`}[:1+r.IntN(3)])
	members := []string{`"list":` + list, `"n" : 12345678901234567890123`, `"o": {}`}
	r.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	return randomContainer(r, "{", "}", members[:1+r.IntN(3)]) + []string{"", "\n", " // end"}[r.IntN(3)]
}

func TestRemovingWhatWasAddedRestoresEveryByte(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		before := randomFile(r)
		paths := [][]string{{"list"}, {"new", "deep"}}
		added := edited(t, before, func(root node) {
			for _, path := range paths {
				root.Array(path...).Append("ours")
			}
		})
		after := edited(t, added, func(root node) {
			for _, path := range paths {
				list := root.Get(path...)
				list.RemoveAt(slices.Index(list.Texts(), "ours"))
				root.Prune(path...)
			}
		})
		if after != before {
			t.Fatalf("%q\nbecame\n%q\nand came back as\n%q", before, added, after)
		}
	}
}

func TestWhatIsNoObjectIsRefused(t *testing.T) {
	for _, content := range []string{"[]", "{", "/* open", "\xff\xfe{\x00}\x00", strings.Repeat("[", 5<<20)} {
		if _, err := parseJSON([]byte(content), true); err == nil {
			t.Errorf("%.20q was accepted", content)
		}
	}
	if _, err := parseJSON([]byte("{} // note"), false); err == nil {
		t.Error("a comment was accepted where there may be none")
	}
}

func FuzzRemove(f *testing.F) {
	for seed := range uint64(8) {
		f.Add([]byte(randomFile(rand.New(rand.NewPCG(seed, 0)))), uint(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte, index uint) {
		root, err := parseJSON(content, true)
		keys := root.Keys()
		if err != nil || len(keys) == 0 {
			return
		}
		at := int(index % uint(len(keys)))
		after := edited(t, string(content), func(root node) {
			root.RemoveAt(at)
			root.Set(fmt.Sprint("new", keys), true)
		})
		root, _ = parseJSON([]byte(after), true)
		if left := root.Keys(); len(left) != len(keys) || !slices.Equal(left[:len(left)-1], slices.Delete(keys, at, at+1)) {
			t.Fatalf("got %q", after)
		}
	})
}
