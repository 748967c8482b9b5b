package editor

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// PlainOutput turns what an editor's terminal showed into plain lines.
func PlainOutput(shown string) string { return strings.ReplaceAll(ansi.Strip(shown), "\r\n", "\n") }
