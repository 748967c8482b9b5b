package cursor

import (
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
)

var errProtobuf = errors.New("a record is not valid protobuf")

// field is one field of a protobuf message. Only one of its values is set.
type field struct {
	number  protowire.Number
	integer uint64
	bytes   []byte
}

// message is a protobuf message without its schema: its integers and its strings of bytes, in order.
type message []field

// maxFields bounds the memory that a message takes.
const maxFields = 1 << 18

func parseMessage(data []byte) (message, error) {
	var m message
	for len(data) > 0 {
		number, wireType, tagSize := protowire.ConsumeTag(data)
		if tagSize < 0 || len(m) == maxFields {
			return nil, errProtobuf
		}
		data = data[tagSize:]
		f := field{number: number}
		var size int
		switch wireType {
		case protowire.VarintType:
			f.integer, size = protowire.ConsumeVarint(data)
		case protowire.BytesType:
			f.bytes, size = protowire.ConsumeBytes(data)
		default:
			size = protowire.ConsumeFieldValue(number, wireType, data)
		}
		if size < 0 {
			return nil, errProtobuf
		}
		data = data[size:]
		m = append(m, f)
	}
	return m, nil
}

// all returns the values of a repeated field.
func (m message) all(number protowire.Number) [][]byte {
	var values [][]byte
	for _, f := range m {
		if f.number == number && f.bytes != nil {
			values = append(values, f.bytes)
		}
	}
	return values
}

// last returns a field that does not repeat. If it does, protobuf has the last one count.
func (m message) last(number protowire.Number) field {
	var found field
	for _, f := range m {
		if f.number == number {
			found = f
		}
	}
	return found
}

func (m message) text(number protowire.Number) string { return validText(m.last(number).bytes) }

func (m message) count(number protowire.Number) int { return int(min(m.last(number).integer, 1<<31-1)) }

// inner returns a field that is a message itself, or an empty one.
func (m message) inner(number protowire.Number) message {
	inner, _ := parseMessage(m.last(number).bytes)
	return inner
}
