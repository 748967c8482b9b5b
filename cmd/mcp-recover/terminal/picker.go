package terminal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
)

// ErrCancelled is returned when the person leaves a picker without choosing.
var ErrCancelled = errors.New("cancelled")

// pickerFrame is the lines that a picker needs beside its options: the question, the keys and the cursor's.
const pickerFrame = 3

// A Picker asks a person to choose with the arrow keys.
//
// It uses Bubble Tea without its widgets. Those import a clipboard package that
// searches PATH when the program starts, which the hook would pay for at every edit.
type Picker struct {
	Screen
	In  *os.File
	Out io.Writer
}

// Pick returns the index of the option chosen, and leaves the screen as it was.
// Each option is a row of cells, one for each of columns. The first is offered first.
func (p Picker) Pick(ctx context.Context, question string, columns []Column, options [][]Text) (int, error) {
	m := &menu{screen: p.Screen, question: question, options: options, widths: columnWidths(columns, options)}
	program := tea.NewProgram(m, tea.WithContext(ctx), tea.WithInput(p.In), tea.WithOutput(p.Out), tea.WithoutSignalHandler())
	_, err := program.Run()
	switch {
	case err != nil && ctx.Err() == nil:
		return 0, fmt.Errorf("cannot read keys from the terminal: %w", err)
	case m.state != accepted:
		return 0, ErrCancelled
	}
	return m.current, nil
}

type menuState int

const (
	open menuState = iota
	accepted
	cancelled
)

// menu is a picker's model.
type menu struct {
	screen   Screen
	question string
	options  [][]Text
	widths   []int
	current  int
	state    menuState
}

func (m *menu) Init() tea.Cmd { return nil }

func (m *menu) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	if key, isKey := message.(tea.KeyPressMsg); isKey && m.state == open {
		m.press(strings.ToLower(key.String()))
	}
	if m.state != open {
		return m, tea.Quit
	}
	return m, nil
}

func (m *menu) press(key string) {
	switch key {
	case "up", "k":
		m.current = (m.current + len(m.options) - 1) % len(m.options)
	case "down", "j", "tab":
		m.current = (m.current + 1) % len(m.options)
	case "enter", "ctrl+j":
		m.state = accepted
	case "esc", "ctrl+c", "ctrl+d", "q", "n": // "n" and then Enter must not start anything
		m.state = cancelled
	}
}

// View draws as many options as fit, the current one among them.
func (m *menu) View() tea.View {
	if m.state != open {
		return tea.NewView("")
	}
	// A line that reached the edge would be two on some terminals.
	narrower := m.screen
	narrower.Width--
	line := func(style Style, words string) string {
		return narrower.cells([]Text{{Words: words, Style: style}}, []int{narrower.Width})
	}
	lines := []string{line(Strong, m.question)}
	shown := min(len(m.options), max(m.screen.Height-pickerFrame, 1))
	first := max(m.current-shown+1, 0)
	for i := first; i < first+shown; i++ {
		row := slices.Concat([]Text{{}}, m.options[i])
		if i == m.current {
			row[0] = Text{Words: ">", Style: Heading}
			row[1].Style = Heading
		}
		lines = append(lines, narrower.cells(row, slices.Concat([]int{1}, m.widths)))
	}
	lines = append(lines, line(Faint, "↑/↓ move · Enter choose · Esc cancel"))
	return tea.NewView(strings.Join(lines, "\n"))
}
