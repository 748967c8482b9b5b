package jsonl

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"mcp-recover/internal/files"

	"github.com/klauspost/compress/zstd"
)

// numbers scans records of the form {"n": …}.
func numbers(t *testing.T, input io.Reader) (found []int, damage Damage) {
	t.Helper()
	damage, err := Scan(t.Context(), input, func(record Record) bool {
		found = append(found, record.Get("n").Int())
		return true
	})
	if err != nil {
		t.Fatal(err)
	}
	return found, damage
}

func numbered(count, padding int) string {
	var text strings.Builder
	for n := range count {
		fmt.Fprintf(&text, "{\"n\":%d,\"pad\":%q}\n", n, strings.Repeat("x", padding))
	}
	return text.String()
}

func TestOneBadRecordCostsOneRecord(t *testing.T) {
	const one, two = `{"n":1}`, `{"n":2}`
	for text, malformed := range map[string]int{
		one + "\n" + two: 0,
		"\uFEFF" + one + "\r\n\r\n" + two + "\r\n":              0,
		one + "\n" + two + "\n" + `{"n":3,"still being`:         0,
		one + "\n\x00\x00\x00" + two + "\n":                     1,
		one + "\n" + two + "\n\x00\x00\x00":                     1,
		one + "\n" + two + "\x00\x00\x00":                       1,
		one + "\n" + two + "\n" + `{"n":3,"lo` + "\x00\x00":     1,
		one + "\n\x00\x00\x00\n" + two + "\n":                   1,
		one + "\n" + `{"n":9,"half":"writ` + "\n" + two + "\n":  1,
		one + "\n[3]\nwords\n" + two + "\n":                     2,
		one + "\n" + strings.Repeat(`{"a":`, 2000) + "\n" + two: 1,
	} {
		if found, damage := numbers(t, strings.NewReader(text)); !slices.Equal(found, []int{1, 2}) || damage != (Damage{Malformed: malformed}) {
			t.Errorf("%.60q gave %v, %+v", text, found, damage)
		}
	}
}

// wantLineByLine compares a scan with parsing each line alone.
func wantLineByLine(t *testing.T, text []byte) {
	var want, got []string
	isSound := make([]bool, 0, len(text)) // by offset; what is salvaged from other lines has its own tests
	for line := range bytes.Lines(text) {
		value, _ := Parse(bytes.TrimLeft(line, beforeRecord))
		if value.IsObject() {
			want = append(want, fmt.Sprint(len(isSound), string(value.Raw())))
		}
		isSound = append(isSound, slices.Repeat([]bool{value.IsObject()}, len(line))...)
	}
	_, err := Scan(t.Context(), iotest.HalfReader(bytes.NewReader(text)), func(record Record) bool {
		if isSound[record.Offset] {
			got = append(got, fmt.Sprint(record.Offset, string(record.Value.Raw())))
		} else if !bytes.HasPrefix(text[record.Offset:], record.Raw()) {
			t.Errorf("%s is not at offset %d", record.Raw(), record.Offset)
		}
		return true
	})
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("got %d records and %v, want %d", len(got), err, len(want))
	}
}

func TestRecordsKeepTheirOrderAndOffsetAcrossChunks(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 12 {
		var text []byte
		for len(text) < 8*chunkSize {
			size := random.IntN(1 << random.IntN(21))
			text = fmt.Appendf(text, "{\"v\":%s,\"pad\":\"%s\"}\n", randomJSON(random, 2), strings.Repeat("x", size))
			if random.IntN(8) == 0 {
				text[len(text)-2] = ','
			}
		}
		wantLineByLine(t, text[:len(text)-random.IntN(3)])
	}
}

func FuzzScan(f *testing.F) {
	f.Add([]byte("{\"a\":1}\n\x00{}\r\n[\n{\"b\":\"\\"))
	f.Add([]byte(`{"a":"tor{"a":{"b":"}"}}` + "\n{}{}"))
	f.Fuzz(wantLineByLine)
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestLongLines(t *testing.T) {
	around := func(size int64) io.Reader {
		return io.MultiReader(strings.NewReader("{\"n\":1}\n{\"n\":2,\"out\":\"head "), io.LimitReader(endless('x'), size), strings.NewReader(" tail\"}\n{\"n\":3}\n"))
	}
	ends := ""
	damage, err := Scan(t.Context(), around(13_000_000), func(record Record) bool {
		ends += record.Get("out").Ends(100)
		return true
	})
	if ends != "head\n…\ntail" || damage != (Damage{}) || err != nil {
		t.Errorf("13 million characters gave %q, %+v, %v", ends, damage, err)
	}
	for _, size := range []int64{maxLine, maxLine + 3*chunkSize} {
		if found, damage := numbers(t, around(size)); !slices.Equal(found, []int{1, 3}) || damage != (Damage{TooLong: 1}) {
			t.Errorf("a line over the limit gave %v, %+v", found, damage)
		}
	}
}

func TestScanStops(t *testing.T) {
	text, visits := numbered(4000, 1000), 0
	if _, err := Scan(t.Context(), strings.NewReader(text), func(Record) bool { visits++; return visits < 1000 }); visits != 1000 || err != nil {
		t.Errorf("asked to stop at 1000: %d visits, %v", visits, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := Scan(ctx, strings.NewReader(text), func(Record) bool { cancel(); return true }); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
	visits = 0
	failing := io.MultiReader(strings.NewReader(text), iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, err := Scan(t.Context(), failing, func(Record) bool { visits++; return true }); visits != 4000 || !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a failing reader: %d visits, %v", visits, err)
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "fault" {
			t.Errorf("recovered %v", cause)
		}
	}()
	_, _ = Scan(t.Context(), strings.NewReader(numbered(4000, 1000)), func(record Record) bool {
		if record.Get("n").Int() == 3000 {
			panic("fault")
		}
		return true
	})
}

func fileOf(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "transcript")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func compressed(t *testing.T, text string) []byte {
	encoder, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	return encoder.EncodeAll([]byte(text), nil)
}

func scanWith(t *testing.T, l limits, path string) (found []int, damage Damage, err error) {
	damage, err = l.scanFile(t.Context(), path, nil, func(record Record) bool {
		found = append(found, record.Get("n").Int())
		return true
	})
	return found, damage, err
}

func TestAScanPreviewsARecordOnlyBeforeItsVisit(t *testing.T) {
	const count = 20_000
	var visited, late atomic.Int64
	preview := func(record Value) {
		if int64(record.Get("n").Int()) < visited.Load() {
			late.Add(1)
		}
	}
	damage, err := ScanFileAhead(t.Context(), fileOf(t, []byte(numbered(count, 100))), preview, func(record Record) bool {
		return int64(record.Get("n").Int()) == visited.Add(1)-1
	})
	if visited.Load() != count || late.Load() != 0 || damage != (Damage{}) || err != nil {
		t.Errorf("%d records in order, %d previews late, %+v, %v", visited.Load(), late.Load(), damage, err)
	}
}

func TestAnOversizedFileGivesItsStartAndEnd(t *testing.T) {
	path := fileOf(t, []byte(numbered(4000, 1000)))
	found, damage, _ := scanWith(t, limits{whole: 1 << 20, edge: 10_000}, path)
	if len(found) != 18 || found[0] != 0 || found[17] != 3999 || damage.UnreadMB != 4 {
		t.Errorf("got %v, %+v", found, damage)
	}
}

func TestCompressedFiles(t *testing.T) {
	packed := compressed(t, numbered(2000, 100))
	if found, _, err := scanWith(t, transcriptLimits, fileOf(t, packed)); len(found) != 2000 || err != nil {
		t.Errorf("got %d records, %v", len(found), err)
	}
	if start, err := Start(fileOf(t, packed), 7); string(start) != `{"n":0,` || err != nil {
		t.Errorf("Start = %q, %v", start, err)
	}
	if _, _, err := scanWith(t, transcriptLimits, fileOf(t, packed[:len(packed)/2])); err == nil {
		t.Error("half an archive passed for a whole one")
	}
	bomb := fileOf(t, compressed(t, numbered(1, 0)+strings.Repeat("\n", 16<<20)))
	if found, _, err := scanWith(t, limits{whole: 1 << 30, edge: 1 << 20, ratio: 500}, bomb); len(found) != 1 || !errors.Is(err, errBomb) {
		t.Errorf("a bomb gave %v, %v", found, err)
	}
}

func TestUnusableFilesAreAnError(t *testing.T) {
	dir := t.TempDir()
	for path, want := range map[string]string{dir: "not a regular file", filepath.Join(dir, "absent"): "not found"} {
		if _, _, err := scanWith(t, transcriptLimits, path); err == nil || files.Reason(err) != want {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
