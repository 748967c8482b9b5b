package jsonl

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func openEdges(t *testing.T, content []byte) *Edges {
	t.Helper()
	edges, err := OpenEdges(fileOf(t, content), 7)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(edges.Close)
	return edges
}

// wantSoundLinesBackward compares Backward with parsing each line alone.
func wantSoundLinesBackward(t *testing.T, text []byte) {
	if bytes.HasPrefix(text, zstdMagic) {
		return
	}
	var want, got []string
	for line := range bytes.Lines(text) {
		if value, _ := Parse(bytes.TrimLeft(line, beforeRecord)); value.IsObject() {
			want = append(want, string(value.Raw()))
		}
	}
	for record := range openEdges(t, text).Backward() {
		got = append(got, string(record.Raw()))
	}
	slices.Reverse(got)
	if !slices.Equal(got, want) {
		t.Fatalf("got %d records, want %d", len(got), len(want))
	}
}

func TestBackwardGivesEverySoundLine(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 40 {
		var text []byte
		for n := range 1 + random.IntN(30) {
			text = fmt.Appendf(text, "{\"n\":%d,\"pad\":\"%s\"}\n", n, strings.Repeat("x", random.IntN(1<<random.IntN(17))))
			if random.IntN(8) == 0 {
				text[len(text)-2] = ','
			}
		}
		wantSoundLinesBackward(t, text[:len(text)-random.IntN(3)])
	}
}

func FuzzBackward(f *testing.F) {
	f.Add([]byte("{\"a\":1}\n\n\x00{}\r\n[\n{\"b\":"))
	f.Fuzz(wantSoundLinesBackward)
}

func TestBackwardGivesUpOnAHugeLastLine(t *testing.T) {
	for range openEdges(t, []byte(numbered(1, 0)+numbered(1, maxTail))).Backward() {
		t.Error("it read beyond the limit")
	}
}

func TestEdgesOfACompressedFile(t *testing.T) {
	edges := openEdges(t, compressed(t, numbered(3, 0)))
	if start := edges.Start(); !bytes.HasPrefix(start, []byte(`{"n":0,`)) || edges.FileTime().IsZero() {
		t.Errorf("Start = %q, FileTime = %v", start, edges.FileTime())
	}
	for range edges.Backward() {
		t.Error("it took compressed bytes for a record")
	}
}

func TestOnlyFilesHaveEdges(t *testing.T) {
	for _, path := range []string{t.TempDir(), filepath.Join(t.TempDir(), "absent")} {
		if _, err := OpenEdges(path, 7); err == nil {
			t.Errorf("%s was opened", path)
		}
	}
}

func TestForwardAndMarkers(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	flood := `{"n":0,"pad":"` + strings.Repeat("x", 17<<20) + `"}`
	if err := os.WriteFile(path, []byte("\uFEFF"+`{"n":1,"mark":1}`+"\n\n"+flood+"\n"+`{"n":2,"mark":1}`+"\r\n"+`{"n":3}`), 0o600); err != nil {
		t.Fatal(err)
	}
	edges, err := OpenEdges(path, 8)
	if err != nil {
		t.Fatal(err)
	}
	defer edges.Close()
	var forward, marked []int
	for record := range edges.Forward() {
		forward = append(forward, record.Get("n").Int())
	}
	for record := range edges.BackwardWith("mark", 1<<20) {
		marked = append(marked, record.Get("n").Int())
	}
	if !slices.Equal(forward, []int{1, 0, 2, 3}) || !slices.Equal(marked, []int{2}) {
		t.Errorf("forward = %v, marked = %v", forward, marked)
	}
}
