package terminal

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableEscapes reports whether a console follows escape sequences, which it does only when asked to.
func enableEscapes(file *os.File) bool {
	console := windows.Handle(file.Fd())
	var mode uint32
	if windows.GetConsoleMode(console, &mode) != nil {
		return false
	}
	return windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
