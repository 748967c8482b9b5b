package terminal

import (
	"io"
	"os"
	"strconv"

	"golang.org/x/term"

	"mcp-recover/evidence/host"
)

const (
	defaultWidth  = 80
	defaultHeight = 24
	minWidth      = 20
)

// Screen is what an output can show.
type Screen struct {
	Out           io.Writer
	Width, Height int
	IsTerminal    bool
	// HasWidth is true if Width was measured or given in COLUMNS.
	HasWidth bool
	// CanAsk is true for a terminal that follows escape sequences, with a keyboard.
	CanAsk bool
	Colour bool
}

// ScreenOf describes an output. COLUMNS gives a width to a pipe, and may narrow a terminal.
func ScreenOf(out io.Writer, env host.Env) Screen {
	s := Screen{Out: out, Width: defaultWidth, Height: defaultHeight}
	if file, ok := out.(*os.File); ok && IsTerminal(file) {
		s.IsTerminal = true
		canRedraw := env.Get("TERM") != "dumb" && enableEscapes(file)
		s.CanAsk = canRedraw && IsTerminal(os.Stdin)
		s.Colour = canRedraw && env.Get("NO_COLOR") == ""
		if width, height, err := term.GetSize(int(file.Fd())); err == nil && width > 0 && height > 0 {
			s.Width = width
			s.Height = height
			s.HasWidth = true
		}
	}
	columns, _ := strconv.Atoi(env.Get("COLUMNS"))
	if columns > 0 && (!s.HasWidth || columns < s.Width) {
		s.Width = columns
		s.HasWidth = true
	}
	s.Width = max(s.Width, minWidth)
	return s
}

// IsTerminal reports whether a file is a terminal.
func IsTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// Print writes text that is laid out already.
func (s Screen) Print(text string) error {
	_, err := io.WriteString(s.Out, text)
	return err
}

// Tell is Print for a remark. A closed output is no reason to stop what it is about.
func (s Screen) Tell(text string) { _ = s.Print(text) }

// Say tells a paragraph, or nothing if there are no words.
func (s Screen) Say(style Style, words string) {
	page := s.newPage()
	page.Say(style, words)
	s.Tell(page.String())
}

// SayCommand tells a command line, set off from the text around it.
func (s Screen) SayCommand(style Style, line string) {
	page := s.newPage()
	page.Indent("  ", Text{Words: line, Style: style, Whole: true})
	s.Tell(page.String())
}

// Style is how text is painted, as the parameters of an SGR sequence.
type Style string

// The styles keep to the terminal's own palette, so they suit any background.
const (
	Plain   Style = ""
	Strong  Style = "1"
	Faint   Style = "2"
	Heading Style = "1;36"
	Accent  Style = "36"
	Good    Style = "32"
	Warning Style = "33"
	Bad     Style = "31"
)

func (s Screen) paint(style Style, text string) string {
	if !s.Colour || style == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}
