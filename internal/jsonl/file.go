package jsonl

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"

	"github.com/klauspost/compress/zstd"

	"mcp-recover/internal/files"
)

// limits are a transcript's size limits; tests use smaller ones.
type limits struct {
	whole int64 // the most that is read in full
	edge  int64 // of a larger file, this much of the start and of the end
	ratio int64 // the most that a compressed file may expand by, beyond edge
}

var (
	transcriptLimits = limits{whole: 4 << 30, edge: 64 << 20, ratio: 500}
	zstdMagic        = []byte{0x28, 0xB5, 0x2F, 0xFD}
	errBomb          = errors.New("it expands beyond the limit; the rest was not read")
)

// ScanFile scans a transcript, plain or zstd-compressed.
func ScanFile(ctx context.Context, path string, visit func(Record) bool) (Damage, error) {
	return ScanFileAhead(ctx, path, nil, visit)
}

// ScanFileAhead is ScanFile with work for a core that would otherwise wait: preview
// is shown some of the records before their visit, while earlier ones are being visited.
func ScanFileAhead(ctx context.Context, path string, preview func(Value), visit func(Record) bool) (Damage, error) {
	return transcriptLimits.scanFile(ctx, path, preview, visit)
}

func (l limits) scanFile(ctx context.Context, path string, preview func(Value), visit func(Record) bool) (Damage, error) {
	file, info, err := files.OpenRegular(path)
	if err != nil {
		return Damage{}, err
	}
	defer file.Close()
	// Reading only what was there at the start keeps a busy writer from holding the call.
	var input io.Reader = io.NewSectionReader(file, 0, info.Size())
	var unread int64
	if isCompressed(file) {
		decoder, err := newDecoder(input)
		if err != nil {
			return Damage{}, err
		}
		defer decoder.Close()
		input = &bounded{decoder, min(l.edge+l.ratio*info.Size(), l.whole)}
	} else if info.Size() > l.whole {
		input = io.MultiReader(io.NewSectionReader(file, 0, l.edge), bytes.NewReader([]byte("\n")), io.NewSectionReader(file, info.Size()-l.edge, l.edge))
		unread = info.Size() - 2*l.edge
	}
	damage, err := scan(ctx, input, preview, visit)
	damage.UnreadMB = int((unread + 1<<20 - 1) >> 20)
	return damage, err
}

func isCompressed(file *os.File) bool {
	magic := make([]byte, len(zstdMagic))
	_, err := file.ReadAt(magic, 0)
	return err == nil && bytes.Equal(magic, zstdMagic)
}

func newDecoder(input io.Reader) (*zstd.Decoder, error) {
	return zstd.NewReader(input, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(32<<20))
}

// bounded fails, where io.LimitReader would feign an end.
type bounded struct {
	input io.Reader
	left  int64
}

func (b *bounded) Read(p []byte) (int, error) {
	if b.left <= 0 {
		return 0, errBomb
	}
	n, err := b.input.Read(p)
	b.left -= int64(n)
	return n, err
}
