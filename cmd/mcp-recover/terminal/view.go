// Package terminal words results for a person at a terminal. Each report ends with
// what matters most: the next step, and the command to run.
package terminal

import (
	"slices"
	"strings"
	"time"

	"mcp-recover/evidence/clients"
	"mcp-recover/render"
	"mcp-recover/schemas"
)

// A View is the circumstances in which a report is shown.
type View struct {
	Screen
	Now      time.Time
	Home     string
	Commands Commands
}

func title(id schemas.Client) string { return clients.Title(clients.All(), id) }

// ShortName returns the shortest name of a client that may be typed and that begins its id: "claude" for claude-code.
func ShortName(id schemas.Client) string {
	name := string(id)
	row, _ := clients.Find(clients.All(), name) // An unknown client has no aliases.
	for _, alias := range row.Aliases {
		if strings.HasPrefix(name, alias) {
			name = alias
		}
	}
	return name
}

// folder writes the home folder as "~".
func (v View) folder(path string) string {
	rest, isBelow := strings.CutPrefix(path, v.Home)
	if len(v.Home) > 1 && isBelow && (rest == "" || rest[0] == '/' || rest[0] == '\\') {
		return "~" + rest
	}
	return path
}

func styled(style Style, items ...string) []Text {
	return render.Each(items, func(item string) Text { return Text{Words: item, Style: style} })
}

// brief is words that may take some lines at most.
func brief(words string, lines int) Text { return Text{Words: words, MaxLines: lines} }

func command(line string) Text {
	return Text{Words: line, Style: Accent, Whole: true}
}

// notes adds what was odd or could not be read.
func notes(page *Page, footer schemas.Notes) {
	page.Row("Note", styled(Warning, slices.Concat(footer.Warnings, footer.Skipped)...)...)
}
