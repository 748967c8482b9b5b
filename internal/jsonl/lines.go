package jsonl

import (
	"bytes"
)

// beforeRecord is what may precede a record on its line: a crash can leave NUL bytes, and an editor a BOM.
const beforeRecord = "\x00\uFEFF \t\r"

// parse fills in the records line by line, so that a damaged one costs only itself.
func (c *chunk) parse() {
	c.records = c.records[:0]
	c.values.Reset()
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
	value, err := c.values.Parse(object)
	if err == nil {
		c.records = append(c.records, Record{Value: value, Offset: c.offset + int64(start), line: object})
	}
	return err == nil
}
