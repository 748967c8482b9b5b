package jsonl

import (
	"bytes"
)

// beforeRecord is what may precede a record on its line: a crash can leave NUL bytes, and an editor a BOM.
const beforeRecord = "\x00\uFEFF \t\r"

// parse fills in the chunk's records.
func (c *chunk) parse() {
	c.records = c.records[:0]
	if !c.parseAsList() {
		c.records = c.records[:0]
		c.parseLines()
	}
}

// parseAsList gives the parser all lines as one array, so that their values share
// its memory. It reports whether every line was sound.
func (c *chunk) parseAsList() bool {
	if !bytes.HasSuffix(c.text, []byte("\n")) {
		return false
	}
	offset := c.offset
	for line := range bytes.Lines(c.text) {
		if line[0] != '{' {
			return false
		}
		c.records = append(c.records, Record{Offset: offset, line: line[:len(line)-1]})
		offset += int64(len(line))
	}
	c.endLinesWith(',')
	c.buffer[0], c.buffer[len(c.text)] = '[', ']'
	list, _ := c.parser.Parse(c.buffer[:len(c.text)+1])
	if list.Len() != len(c.records) {
		c.endLinesWith('\n')
		return false
	}
	for i, item := range list.parsed.GetArray() {
		c.records[i].Value = Value{item}
	}
	return true
}

func (c *chunk) endLinesWith(end byte) {
	for _, record := range c.records {
		c.text[int(record.Offset-c.offset)+len(record.line)] = end
	}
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
