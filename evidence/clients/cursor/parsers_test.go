package cursor

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
)

func TestMessagesSurviveEncodingAndCutsInventNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	same := func(a, b field) bool {
		return a.number == b.number && a.integer == b.integer && bytes.Equal(a.bytes, b.bytes)
	}
	for range 200 {
		var want message
		var data []byte
		for range random.IntN(10) {
			f := field{number: protowire.Number(1 + random.IntN(3000))}
			switch random.IntN(3) {
			case 0:
				f.integer = random.Uint64()
				data = protowire.AppendVarint(protowire.AppendTag(data, f.number, protowire.VarintType), f.integer)
			case 1:
				f.bytes = bytes.Repeat([]byte{byte(random.IntN(256))}, random.IntN(200))
				data = protowire.AppendBytes(protowire.AppendTag(data, f.number, protowire.BytesType), f.bytes)
			default: // a type whose value is not kept
				data = protowire.AppendFixed64(protowire.AppendTag(data, f.number, protowire.Fixed64Type), random.Uint64())
			}
			want = append(want, f)
		}
		if got, err := parseMessage(data); err != nil || !slices.EqualFunc(got, want, same) {
			t.Fatalf("got %v, %v; want %v", got, err, want)
		}
		if got, _ := parseMessage(data[:random.IntN(len(data)+1)]); !slices.EqualFunc(got, want[:len(got)], same) {
			t.Fatalf("cut short, got %v, which is no start of %v", got, want)
		}
	}
}

func FuzzMessage(f *testing.F) {
	f.Add([]byte("\x0a\x02hi\x2a\x02\x08\x07\x0b\x0c"))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, _ := parseMessage(data)
		if size := len(bytes.Join(m.all(rootMessages), nil)); size > len(data) || m.inner(rootTokens).count(tokensUsed) < 0 {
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
