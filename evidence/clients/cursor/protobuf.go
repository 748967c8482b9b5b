package cursor

import "google.golang.org/protobuf/encoding/protowire"

// message is a protobuf message without its schema: the values of each field, in order. An integer is still encoded.
type message map[protowire.Number][][]byte

// parseMessage returns nil for data that is no message.
func parseMessage(data []byte) message {
	const maxFields = 1 << 18 // bounds its memory
	m := message{}
	for fields := 0; len(data) > 0; fields++ {
		number, wireType, size := protowire.ConsumeField(data)
		if size < 0 || fields == maxFields {
			return nil
		}
		_, _, tagSize := protowire.ConsumeTag(data)
		value := data[tagSize:size]
		if wireType == protowire.BytesType {
			value, _ = protowire.ConsumeBytes(value)
		}
		m[number] = append(m[number], value)
		data = data[size:]
	}
	return m
}

// last returns a field that does not repeat. If it does, protobuf has the last one count.
func (m message) last(number protowire.Number) []byte {
	if values := m[number]; len(values) > 0 {
		return values[len(values)-1]
	}
	return nil
}

func (m message) text(number protowire.Number) string { return validText(m.last(number)) }

func (m message) count(number protowire.Number) int {
	count, _ := protowire.ConsumeVarint(m.last(number))
	return int(min(count, 1<<31-1))
}
