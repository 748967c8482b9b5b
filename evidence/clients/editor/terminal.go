package editor

import (
	"strings"

	"mcp-recover/internal/text"
)

// escapeSequence matches a terminal's control sequences and its messages to the editor (CSI and OSC).
var escapeSequence = text.Regexp(`\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)`)

// PlainOutput turns what an editor's terminal showed into plain lines.
func PlainOutput(shown string) string {
	if strings.Contains(shown, "\x1b") {
		shown = escapeSequence().ReplaceAllString(shown, "")
	}
	return strings.ReplaceAll(shown, "\r\n", "\n")
}
