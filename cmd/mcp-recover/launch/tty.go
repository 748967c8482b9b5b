package launch

import (
	"os"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// screenReset undoes what a full-screen program may have switched on. Leaving the alternate
// screen, and lifting the margins, move the cursor, so it is saved before each.
const screenReset = ansi.ResetModeSynchronizedOutput + ansi.DisableKittyKeyboard +
	ansi.SetModeAltScreenSaveCursor + ansi.ResetModeAltScreenSaveCursor +
	ansi.SaveCursor + "\x1b[r" + ansi.RestoreCursor +
	ansi.DisableKittyKeyboard + ansi.ResetModifyOtherKeys + ansi.ResetModeBracketedPaste + ansi.ResetModeFocusEvent +
	ansi.ResetModeMouseNormal + ansi.ResetModeMouseButtonEvent + ansi.ResetModeMouseAnyEvent + ansi.ResetModeMouseExtSgr +
	ansi.ResetStyle + ansi.ShowCursor + "\r\n" + ansi.EraseScreenBelow

// terminalModes are nil where there is no terminal.
type terminalModes struct{ state *term.State }

func saveTerminal() terminalModes {
	state, _ := term.GetState(int(os.Stdin.Fd()))
	return terminalModes{state}
}

// restore ignores errors, which mean that the terminal has gone.
func (m terminalModes) restore(alsoScreen bool) {
	if m.state == nil {
		return
	}
	_ = term.Restore(int(os.Stdin.Fd()), m.state)
	if alsoScreen && term.IsTerminal(int(os.Stdout.Fd())) {
		_, _ = os.Stdout.WriteString(screenReset)
	}
}

// A keyboard tells when the client last read from the terminal, without reading from it.
type keyboard struct {
	accessed time.Time // as last seen
	lastKey  time.Time
}

// look must be called often: it dates a key by the call after it.
func (k *keyboard) look(now time.Time) {
	accessed := terminalAccessed()
	if accessed.Equal(k.accessed) {
		return
	}
	if !k.accessed.IsZero() {
		k.lastKey = now
	}
	backdateTerminal(now)
	k.accessed = terminalAccessed()
}
