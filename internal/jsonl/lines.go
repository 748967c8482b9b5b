package jsonl

import (
	"bytes"
	"math/bits"
	"sync"
)

// beforeRecord is what may precede a record on its line: a crash can leave NUL bytes, and an editor a BOM.
const beforeRecord = "\x00\uFEFF \t\r"

// spareParsers are kept by the size of their lines. A parser never shrinks, so
// in one pool they would all grow to the longest line.
var spareParsers [bits.UintSize]sync.Pool

func parsersFor(line []byte) *sync.Pool { return &spareParsers[bits.Len(uint(len(line)))] }

// parseLines fills in the chunk's records.
func (c *chunk) parseLines() {
	start := 0
	for line := range bytes.Lines(c.text) {
		// An unfinished line may still be being written. Zeros are what a power cut leaves.
		if !c.parseLine(line, start) && (bytes.HasSuffix(line, []byte("\n")) || bytes.HasSuffix(line, []byte{0})) {
			c.damage.Malformed++
		}
		start += len(line)
	}
}

// parseLine adds the records of the line at text[start], and reports whether nothing was lost.
func (c *chunk) parseLine(line []byte, start int) bool {
	record := line
	if line[0] != '{' {
		record = bytes.TrimLeft(line, beforeRecord)
	}
	if !bytes.HasPrefix(record, []byte("{")) {
		return len(bytes.TrimSpace(line)) == 0
	}
	skipped := line[:len(line)-len(record)]
	isWhole := c.addRecord(record, start) || !c.salvage(record, start+len(skipped))
	return isWhole && bytes.IndexByte(skipped, 0) < 0
}

// addRecord adds an object, unless it is malformed. Its Offset is that of text[start].
func (c *chunk) addRecord(object []byte, start int) bool {
	object = bytes.TrimRight(object, "\n")
	parser, isSpare := parsersFor(object).Get().(*Parser)
	if !isSpare {
		parser = new(Parser)
	}
	value, err := parser.Parse(object)
	if err == nil {
		c.records = append(c.records, Record{Value: value, Offset: c.offset + int64(start), line: object, parser: parser})
	}
	return err == nil
}

// dropRecords frees the records' parsers for other lines.
func (c *chunk) dropRecords() {
	for _, record := range c.records {
		if len(record.line) <= chunkSize {
			parsersFor(record.line).Put(record.parser)
		}
	}
	clear(c.records)
	c.records = c.records[:0]
}
