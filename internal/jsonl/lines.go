package jsonl

import (
	"bytes"
)

// beforeRecord is what may precede a record on its line: a crash can leave NUL bytes, and an editor a BOM.
const beforeRecord = "\x00\uFEFF \t\r"

// parse fills in the chunk's records.
func (c *chunk) parse() {
	if c.huge || !c.parseAsList() {
		c.dropRecords()
		c.parseLines()
	}
}

// parseAsList gives the parser all lines as one array, so that their values share
// its memory. It reports whether every line was sound.
func (c *chunk) parseAsList() bool {
	c.list = append(c.list[:0], '[')
	offset := c.offset
	for line := range bytes.Lines(c.text) {
		c.list = append(append(c.list, line...), ',')
		c.records = append(c.records, Record{Offset: offset, line: bytes.TrimSuffix(line, []byte("\n"))})
		offset += int64(len(line))
	}
	c.list[len(c.list)-1] = ']'
	list, _ := c.parser.Parse(c.list)
	if list.Len() != len(c.records) {
		return false
	}
	for i, item := range list.parsed.GetArray() {
		record := &c.records[i]
		record.Value = Value{item}
		if !record.IsObject() || !bytes.HasPrefix(record.line, []byte("{")) {
			return false
		}
	}
	return true
}

// parseLines takes the lines one by one, so that a damaged one costs only itself.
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
	value, err := Parse(object)
	if err == nil {
		c.records = append(c.records, Record{Value: value, Offset: c.offset + int64(start), line: object})
	}
	return err == nil
}

func (c *chunk) dropRecords() {
	clear(c.records)
	c.records = c.records[:0]
}
