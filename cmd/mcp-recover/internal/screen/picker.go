package screen

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"
)

// ErrCancelled is returned when the person leaves a picker without choosing.
var ErrCancelled = errors.New("cancelled")

const (
	hideCursor = "\x1b[?25l"
	showCursor = "\x1b[?25h"
	// eraseLines goes up a number of lines, and erases from there down.
	eraseLines = "\r\x1b[%dA\x1b[J"
	// pickerFrame is the lines that a picker needs beside its options: the question, the keys and the cursor's.
	pickerFrame = 3
)

// A Picker asks a person to choose with the arrow keys.
//
// It is not built on a library of widgets, since the hook would pay for that at every edit.
type Picker struct {
	Screen
	In  *os.File
	Out io.Writer
}

// Pick returns the index of the option chosen, and leaves the screen as it was.
// Each option is a row of cells, one for each of columns. The first is offered first.
func (p Picker) Pick(ctx context.Context, question string, columns []Column, options [][]Text) (int, error) {
	saved, err := term.MakeRaw(int(p.In.Fd()))
	if err != nil {
		return 0, fmt.Errorf("cannot read keys from the terminal: %w", err)
	}
	defer func() {
		p.write(showCursor)
		_ = term.Restore(int(p.In.Fd()), saved) // It fails only if the terminal is gone.
	}()
	p.write(hideCursor)
	widths := columnWidths(columns, options)
	current := 0
	for {
		lines := p.menu(question, options, widths, current)
		p.write(strings.Join(lines, "\r\n") + "\r\n")
		typed := read(ctx, p.In)
		p.write(fmt.Sprintf(eraseLines, len(lines)))
		for _, key := range parseKeys(typed) {
			switch key {
			case keyUp:
				current = (current + len(options) - 1) % len(options)
			case keyDown:
				current = (current + 1) % len(options)
			case keyAccept:
				return current, nil
			case keyCancel:
				return 0, ErrCancelled
			}
		}
	}
}

// write ignores errors: if the terminal is gone, the next read cancels.
func (p Picker) write(text string) { _, _ = io.WriteString(p.Out, text) }

// menu draws as many options as fit, the current one among them.
func (p Picker) menu(question string, options [][]Text, widths []int, current int) []string {
	// A line that reached the edge would be two on some terminals, and one of them would not be erased.
	narrower := p.Screen
	narrower.Width--
	line := func(style Style, words string) string {
		return narrower.cells([]Text{{Words: words, Style: style}}, []int{narrower.Width})
	}
	lines := []string{line(Strong, question)}
	shown := min(len(options), max(p.Height-pickerFrame, 1))
	first := max(current-shown+1, 0)
	for i := first; i < first+shown; i++ {
		row := slices.Concat([]Text{{}}, options[i])
		if i == current {
			row[0] = Text{Words: ">", Style: Heading}
			row[1].Style = Heading
		}
		lines = append(lines, narrower.cells(row, slices.Concat([]int{1}, widths)))
	}
	return append(lines, line(Faint, "↑/↓ move · Enter choose · Esc cancel"))
}

// read waits for keys. The end of the input or of ctx reads as Ctrl-C. Nothing
// is read ahead, since what is typed next belongs to the program that is started.
func read(ctx context.Context, in io.Reader) string {
	typed := make(chan string, 1)
	go func() {
		buffer := make([]byte, 256)
		count, _ := in.Read(buffer)
		if count == 0 {
			typed <- controlC
			return
		}
		typed <- string(buffer[:count])
	}()
	select {
	case keys := <-typed:
		return keys
	case <-ctx.Done():
		return controlC
	}
}
