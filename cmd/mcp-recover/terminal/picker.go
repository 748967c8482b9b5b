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

const (
	// pickerFrame is the lines that a picker needs beside its options: the question, the keys and the cursor's.
	pickerFrame = 3
	// previewHeight counts a blank line above and below.
	previewHeight = 10
)

// A Picker asks a person to choose with the arrow keys.
//
// It uses Bubble Tea without its widgets. Those import a clipboard package that
// searches PATH when the program starts, which the hook would pay for at every edit.
type Picker struct {
	Screen
	In  *os.File
	Out io.Writer
}

// NewPicker returns nil if there is no terminal to ask on.
func (s Screen) NewPicker(in *os.File, out io.Writer) *Picker {
	if !s.CanRedraw || !IsTerminal(in) {
		return nil
	}
	return &Picker{Screen: s, In: in, Out: out}
}

// Pick returns the index of the option chosen, and leaves the screen as it was.
// Each option is a row of cells, one for each of columns. The first is offered first.
func (p Picker) Pick(ctx context.Context, question string, columns []Column, options [][]Text) (int, error) {
	return p.PickWithPreview(ctx, question, columns, options, nil)
}

// PickWithPreview is Pick with a few lines on the option under the cursor. preview may be slow, and is called once for each.
func (p Picker) PickWithPreview(ctx context.Context, question string, columns []Column, options [][]Text, preview func(int) string) (int, error) {
	m := &menu{
		screen: p.Screen, question: question, options: options, widths: columnWidths(columns, options),
		preview: preview, previews: map[int]string{},
	}
	err := p.run(ctx, m, &m.state)
	return m.current, err
}

// run shows a model until it has left the state open.
func (p Picker) run(ctx context.Context, model tea.Model, state *menuState, options ...tea.ProgramOption) error {
	options = append(options, tea.WithContext(ctx), tea.WithInput(p.In), tea.WithOutput(p.Out), tea.WithoutSignalHandler())
	_, err := tea.NewProgram(model, options...).Run()
	switch {
	case err != nil && ctx.Err() == nil:
		return fmt.Errorf("cannot read keys from the terminal: %w", err)
	case *state != accepted:
		return ErrCancelled
	}
	return nil
}

type menuState int

const (
	open menuState = iota
	accepted
	cancelled
)

// after returns the state that a key leads to.
func (s menuState) after(key tea.KeyPressMsg) menuState {
	if s != open {
		return s
	}
	switch strings.ToLower(key.String()) {
	case "enter", "ctrl+j":
		return accepted
	case "esc", "ctrl+c", "ctrl+d", "q", "n": // "n" and then Enter must not start anything
		return cancelled
	}
	return open
}

// menu is a picker's model.
type menu struct {
	screen   Screen
	question string
	options  [][]Text
	widths   []int
	current  int
	state    menuState

	preview  func(int) string // nil if there is none
	previews map[int]string   // "" while one is being made
}

type previewMade struct {
	option int
	text   string
}

func (m *menu) Init() tea.Cmd { return m.makePreview() }

func (m *menu) makePreview() tea.Cmd {
	option := m.current
	if _, isAsked := m.previews[option]; isAsked || m.preview == nil {
		return nil
	}
	m.previews[option] = ""
	return func() tea.Msg { return previewMade{option, m.preview(option)} }
}

func (m *menu) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch message := message.(type) {
	case previewMade:
		m.previews[message.option] = message.text
	case tea.KeyPressMsg:
		if m.state = m.state.after(message); m.state != open {
			return m, tea.Quit
		}
		m.move(strings.ToLower(message.String()))
	}
	return m, m.makePreview()
}

func (m *menu) move(key string) {
	switch key {
	case "up", "k":
		m.current = (m.current + len(m.options) - 1) % len(m.options)
	case "down", "j", "tab":
		m.current = (m.current + 1) % len(m.options)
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
	preview := m.previewLines()
	lines := []string{narrower.line(Strong, m.question)}
	shown := min(len(m.options), max(m.screen.Height-pickerFrame-len(preview), 1))
	first := max(m.current-shown+1, 0)
	for i := first; i < first+shown; i++ {
		row := slices.Concat([]Text{{}}, m.options[i])
		if i == m.current {
			row[0] = Text{Words: ">", Style: Heading}
			row[1].Style = Heading
		}
		lines = append(lines, narrower.cells(row, slices.Concat([]int{1}, m.widths)))
	}
	lines = append(lines, preview...)
	lines = append(lines, narrower.line(Faint, "↑/↓ move · Enter choose · Esc cancel"))
	view := tea.NewView(strings.Join(lines, "\n"))
	view.AltScreen = m.preview != nil // An earlier summary above it would pass for part of the preview.
	return view
}

// previewLines are always as many, so that nothing jumps as the cursor moves.
func (m *menu) previewLines() []string {
	if m.preview == nil {
		return nil
	}
	lines := make([]string, min(previewHeight, m.screen.Height/2))
	if len(lines) > 2 {
		copy(lines[1:len(lines)-1], strings.Split(m.previews[m.current], "\n"))
	}
	return lines
}

// line cuts words to one line.
func (s Screen) line(style Style, words string) string {
	return s.cells([]Text{{Words: words, Style: style}}, []int{s.Width})
}
