package timeline

import (
	"strconv"

	"mcp-recover/internal/text"
)

var refShape = text.Regexp(`^((?:p\.)*(?:c[0-9a-z]+\.)?)e(\d{1,9})$`)

// Ref is a parsed Moment.Ref.
type Ref struct {
	conversation string
	number       int
}

// ParseRef reports whether text has the shape of a ref.
func ParseRef(text string) (Ref, bool) {
	match := refShape().FindStringSubmatch(text)
	if match == nil {
		return Ref{}, false
	}
	number, _ := strconv.Atoi(match[2])
	return Ref{match[1], number}, true
}

// Distance returns how many events after the ref a moment is, if both are in one conversation.
func (r Ref) Distance(at Moment) (events int, ok bool) {
	return at.number - r.number, at.conversation() == r.conversation
}
