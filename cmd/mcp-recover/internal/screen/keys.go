package screen

import "strings"

// A key is what a picker is told to do.
type key int

const (
	keyUp key = iota
	keyDown
	keyAccept
	keyCancel
)

const (
	controlC = "\x03"
	escape   = "\x1b"
)

var keyBindings = map[string]key{
	escape + "[A": keyUp,
	escape + "OA": keyUp,
	"k":           keyUp,
	escape + "[B": keyDown,
	escape + "OB": keyDown,
	"j":           keyDown,
	"\t":          keyDown,
	"\r":          keyAccept,
	"\n":          keyAccept,
	escape:        keyCancel,
	controlC:      keyCancel,
	"\x04":        keyCancel, // Ctrl-D
	"q":           keyCancel,
	"n":           keyCancel, // "n" and Enter must not start anything
}

// parseKeys returns the keys with a meaning among those that a terminal sent.
func parseKeys(typed string) []key {
	var keys []key
	for typed != "" {
		length := keyLength(typed)
		pressed := typed[:length]
		if length == 1 {
			pressed = strings.ToLower(pressed)
		}
		if bound, ok := keyBindings[pressed]; ok {
			keys = append(keys, bound)
		}
		typed = typed[length:]
	}
	return keys
}

// keyLength is 1, except for an escape sequence such as "\x1b[1;5C", which ends at its first letter or sign from @ to ~.
func keyLength(typed string) int {
	if !strings.HasPrefix(typed, escape+"[") && !strings.HasPrefix(typed, escape+"O") {
		return 1
	}
	const opening = 2
	final := strings.IndexFunc(typed[opening:], func(char rune) bool { return char >= '@' && char <= '~' })
	if final < 0 {
		return len(typed)
	}
	return opening + final + 1
}
