package cursor

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
)

func TestMessagesSurviveEncodingAndCutsInventNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	same := func(a, b [][]byte) bool { return slices.EqualFunc(a, b, bytes.Equal) }
	for range 200 {
		want := message{}
		var data []byte
		for range random.IntN(10) {
			number := protowire.Number(1 + 700*random.IntN(4))
			var value []byte
			switch random.IntN(3) {
			case 0:
				value = protowire.AppendVarint(nil, random.Uint64())
				data = append(protowire.AppendTag(data, number, protowire.VarintType), value...)
			case 1:
				value = bytes.Repeat([]byte{byte(random.IntN(256))}, random.IntN(200))
				data = protowire.AppendBytes(protowire.AppendTag(data, number, protowire.BytesType), value)
			default:
				value = protowire.AppendFixed64(nil, random.Uint64())
				data = append(protowire.AppendTag(data, number, protowire.Fixed64Type), value...)
			}
			want[number] = append(want[number], value)
		}
		if got := parseMessage(data); got == nil || !maps.EqualFunc(got, want, same) {
			t.Fatalf("got %v; want %v", got, want)
		}
		for number, got := range parseMessage(data[:random.IntN(len(data)+1)]) {
			if !same(got, want[number][:len(got)]) {
				t.Fatalf("cut short, got %v, which is no start of %v", got, want[number])
			}
		}
	}
}

func FuzzMessage(f *testing.F) {
	f.Add([]byte("\x0a\x02hi\x2a\x02\x08\x07\x0b\x0c"))
	f.Fuzz(func(t *testing.T, data []byte) {
		m := parseMessage(data)
		if size := len(bytes.Join(m[rootMessages], nil)); size > len(data) || parseMessage(m.last(rootTokens)).count(tokensUsed) < 0 {
			t.Errorf("%x gave %v", data, m)
		}
	})
}

func FuzzPlainText(f *testing.F) {
	f.Add("[Thinking] a\n\nb\n[Tool call] Read\n  path: c\n[Tool result] Read")
	f.Fuzz(func(t *testing.T, text string) {
		blocks := slices.DeleteFunc(plainBlocks("assistant", text), func(block plainBlock) bool { return block.Type != "tool_use" })
		if calls := strings.Count("\n"+text, "\n[Tool call]"); len(blocks) != calls {
			t.Errorf("%q gave %+v", text, blocks)
		}
	})
}

func TestChangedLinesTurnOneTextIntoTheOther(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	text := func() string {
		var lines strings.Builder
		for range random.IntN(6) {
			lines.WriteString([]string{"a\n", "aé\n", "\n", "b"}[random.IntN(4)])
		}
		return lines.String()
	}
	for range 2000 {
		before := text()
		after := text()
		removed, added := changedLines([]byte(before), []byte(after))
		explains := false
		for at := range len(before) + 1 {
			rest, found := strings.CutPrefix(before[at:], removed)
			explains = explains || found && before[:at]+added+rest == after
		}
		if !explains {
			t.Fatalf("%q to %q gave %q and %q", before, after, removed, added)
		}
	}
}
