package terminal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"mcp-recover/render"
)

// ErrCancelled is returned when the person leaves a question without answering.
var ErrCancelled = errors.New("cancelled")

const (
	// pickerFrame is the lines that a picker needs beside its options: the question, the keys and the cursor's.
	pickerFrame = 3
	// previewHeight counts a blank line above and below.
	previewHeight = 10
)

// Pick returns the index of the option that a person chooses with the arrow keys, and leaves the screen as it was.
// Each option is a row of as many cells. The first is offered first.
func (s Screen) Pick(ctx context.Context, question string, options [][]Text) (int, error) {
	return s.run(ctx, &menu{question: question, options: options})
}

// Ask is Pick for plain answers.
func (s Screen) Ask(ctx context.Context, question string, answers ...string) (int, error) {
	return s.Pick(ctx, question, render.Each(answers, func(answer string) []Text { return styled(Plain, answer) }))
}

// Countdown shows one line until a time, or until the person answers. It goes
// by the wall clock, which runs on while a laptop sleeps.
func (s Screen) Countdown(ctx context.Context, action string, until time.Time, now func() time.Time) error {
	const framesPerSecond = 4 // It may be shown for days.
	left := func() time.Duration { return until.Round(0).Sub(now()) }
	_, err := s.run(ctx, &menu{question: action, left: left}, tea.WithFPS(framesPerSecond))
	return err
}

// run uses Bubble Tea without its widgets. Those import a clipboard package that
// searches PATH when the program starts, which the hook would pay for at every edit.
func (s Screen) run(ctx context.Context, m *menu, options ...tea.ProgramOption) (int, error) {
	m.screen = s
	m.screen.Width-- // A line that reached the edge would be two on some terminals.
	m.previews = map[int]string{}
	options = append(options, tea.WithContext(ctx), tea.WithInput(os.Stdin), tea.WithOutput(s.Out), tea.WithoutSignalHandler())
	_, err := tea.NewProgram(m, options...).Run()
	switch {
	case err != nil && ctx.Err() == nil:
		return 0, fmt.Errorf("cannot read keys from the terminal: %w", err)
	case !m.isAccepted:
		return 0, ErrCancelled
	}
	return m.current, nil
}

// A menu is a question that waits for Enter: with options to choose from, or with the time that is left.
type menu struct {
	screen   Screen
	question string
	options  [][]Text
	left     func() time.Duration // nil if it waits for ever
	preview  func(int) string     // nil if there is none. It may be slow, and is called once for each option.

	current              int
	previews             map[int]string // "" while one is being made
	isClosed, isAccepted bool
}

type (
	secondPassed struct{}
	previewMade  struct {
		option int
		text   string
	}
)

func (m *menu) Init() tea.Cmd {
	if m.left != nil {
		return tea.Tick(min(m.left(), time.Second), func(time.Time) tea.Msg { return secondPassed{} })
	}
	return m.makePreview()
}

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
	case secondPassed:
		if m.left() > 0 {
			return m, m.Init()
		}
		return m, m.close(true)
	case tea.KeyPressMsg:
		return m, m.press(strings.ToLower(message.String()))
	}
	return m, nil
}

func (m *menu) press(key string) tea.Cmd {
	count := max(len(m.options), 1)
	switch {
	case m.isClosed:
	case key == "enter", key == "ctrl+j":
		return m.close(true)
	case slices.Contains([]string{"esc", "ctrl+c", "ctrl+d", "q", "n"}, key):
		return m.close(false)
	case key == "up", key == "k":
		m.current = (m.current + count - 1) % count
	case key == "down", key == "j", key == "tab":
		m.current = (m.current + 1) % count
	}
	return m.makePreview()
}

// close keeps the first answer: "n" and then Enter must not start anything.
func (m *menu) close(isAccepted bool) tea.Cmd {
	if !m.isClosed {
		m.isClosed = true
		m.isAccepted = isAccepted
	}
	return tea.Quit
}

func (m *menu) View() tea.View {
	switch {
	case m.isClosed:
		return tea.NewView("")
	case m.left != nil:
		return tea.NewView(m.line(Strong, m.question+" in "+timer(m.left())) + "\n" + m.line(Faint, "Enter now · Esc cancel"))
	}
	preview := m.previewLines()
	lines := []string{m.line(Strong, m.question)}
	widths := slices.Concat([]int{1}, columnWidths(m.options))
	// As many options as fit are drawn, the current one among them.
	shown := min(len(m.options), max(m.screen.Height-pickerFrame-len(preview), 1))
	first := max(m.current-shown+1, 0)
	for i := first; i < first+shown; i++ {
		row := slices.Concat([]Text{{}}, m.options[i])
		if i == m.current {
			row[0] = Text{Words: ">", Style: Heading}
			row[1].Style = Heading
		}
		lines = append(lines, m.screen.cells(row, widths))
	}
	lines = append(append(lines, preview...), m.line(Faint, "↑/↓ move · Enter choose · Esc cancel"))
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

func (m *menu) line(style Style, words string) string {
	return m.screen.cells(styled(style, words), []int{m.screen.Width})
}
