package wire

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"

	"mcp-recover/internal/text"
)

const maxLine = 4 << 20

// line is one line of input that is not blank, or the error that ended the input.
type line struct {
	text      []byte
	oversized bool // text is only the line's start
	err       error
}

// readLines reads in a goroutine of its own, because a read of a pipe cannot be cancelled.
func readLines(ctx context.Context, in io.Reader) <-chan line {
	lines := make(chan line)
	go func() {
		reader := bufio.NewReaderSize(in, 64<<10)
		for {
			next := readLine(reader)
			select {
			case <-ctx.Done():
				return
			case lines <- next:
			}
			if next.err != nil {
				return
			}
		}
	}()
	return lines
}

func readLine(reader *bufio.Reader) line {
	var next line
	for {
		piece, err := reader.ReadSlice('\n')
		next.oversized = next.oversized || len(next.text)+len(piece) > maxLine
		if !next.oversized {
			next.text = append(next.text, piece...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		next.text = bytes.TrimSpace(next.text)
		if len(next.text) > 0 || next.oversized {
			return next
		}
		if err != nil {
			return line{err: err}
		}
	}
}

var idMember = text.Regexp(`^\{[^{]*?"id"\s*:\s*(-?[1-9]\d{0,17}|0|"[^"\\\x00-\x1f]{0,100}")\s*,`)

// leadingID finds a request's id in the start of its text, or returns nil.
func leadingID(start []byte) json.RawMessage {
	if match := idMember().FindSubmatch(start[:min(len(start), 1024)]); match != nil {
		return match[1]
	}
	return nil
}
