package jsonl

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
)

const (
	maxLine   = 64 << 20
	chunkSize = 64 << 10 // small, since a parser keeps several times as much memory as its text
	firstRead = 8 << 10  // chunks grow from this, so that a short transcript touches little memory
	hugeLine  = 4 << 20
)

// chunk is a run of whole lines.
type chunk struct {
	text    []byte
	values  Arena
	offset  int64
	records []Record
	damage  Damage
	err     error
}

// spareChunks carry their memory from one scan to the next.
var spareChunks = sync.Pool{New: func() any { return &chunk{} }}

// cutter divides its input into chunks.
type cutter struct {
	input   io.Reader
	carry   []byte // the start of a line that the last chunk cut
	offset  int64
	drained bool
}

// fill reads into a chunk until it ends in a whole line.
func (k *cutter) fill(ctx context.Context, c *chunk) {
	c.text = c.text[:0]
	c.reserve(len(k.carry))
	c.text = append(c.text, k.carry...)
	c.offset = k.offset
	c.damage = Damage{}
	c.err = nil
	size := int(min(firstRead+k.offset/16, chunkSize))
	for skipping := false; ; size = min(2*size, chunkSize) {
		from := len(c.text)
		c.reserve(min(from+size, maxLine))
		n, err := readFull(ctx, k.input, c.text[from:min(from+size, maxLine)])
		c.text = c.text[:from+n]
		if skipping {
			_, rest, ended := bytes.Cut(c.text, []byte("\n"))
			c.offset += int64(len(c.text) - len(rest))
			c.text = append(c.text[:0], rest...)
			skipping = !ended
		}
		if err != nil {
			k.drained = true
			if !errors.Is(err, io.EOF) {
				c.err = err
			}
			return
		}
		if newline := bytes.LastIndexByte(c.text[from:], '\n'); newline >= 0 {
			end := from + newline + 1
			k.carry = append(k.carry[:0], c.text[end:]...)
			k.offset = c.offset + int64(end)
			c.text = c.text[:end]
			return
		}
		if len(c.text) >= maxLine {
			c.damage.TooLong++
			c.offset += int64(len(c.text))
			c.text = c.text[:0]
			skipping = true
		}
	}
}

// reserve makes room for size bytes of text.
func (c *chunk) reserve(size int) {
	if size <= cap(c.text) {
		return
	}
	size += size / 8 // room for the next chunk's carry
	if size > hugeLine {
		size = min(4*size, maxLine)
	}
	c.text = append(make([]byte, 0, size), c.text...)
}

// readFull differs from io.ReadFull in keeping a decompressor's unexpected EOF apart from a plain end.
func readFull(ctx context.Context, input io.Reader, buffer []byte) (n int, err error) {
	for err = ctx.Err(); n < len(buffer) && err == nil; {
		var read int
		read, err = input.Read(buffer[n:])
		n += read
	}
	return n, err
}
