package main

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"mcp-recover/cmd/mcp-recover/terminal"
	"mcp-recover/render"
	"mcp-recover/schemas"
	"mcp-recover/tools"
)

// A layout is a result's two forms beside JSON: for a pipe, and for a person at a terminal.
type layout[R schemas.Result] struct {
	markdown func(R) *render.Page
	person   func(terminal.View, R) string // nil if a person gets the same
}

func (l layout[R]) print(a *app, result R) error {
	v := a.view(a.cmd.OutOrStdout())
	switch {
	case a.asJSON:
		return v.Print(jsonLine(v.Screen, render.JSON(result)))
	case v.IsTerminal && l.person != nil:
		return v.Print(l.person(v, result))
	}
	return v.Print(l.markdown(result).String())
}

// toolCommand makes cmd call a tool, with args as its flags and its PreRun leave them, and print the result.
func toolCommand[A schemas.Arguments, R schemas.Result](a *app, cmd *cobra.Command, tool tools.Tool[A, R], args *A, l *layout[R]) *cobra.Command {
	a.jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		result, err := tool.Call(cmd.Context(), a.Service, *args)
		if err != nil {
			return err
		}
		return l.print(a, result)
	}
	return cmd
}

func (a *app) view(out io.Writer) terminal.View {
	commands := terminal.Commands{KnownIDs: a.knownIDs(), Transcript: a.session.Transcript}
	if a.Workspace != "" {
		commands.Flags = []string{"--workspace", a.Workspace}
	}
	for _, home := range a.Histories {
		commands.Flags = append(commands.Flags, "--history", home)
	}
	return terminal.View{Screen: terminal.ScreenOf(out, a.Env), Now: a.Env.Now(), Home: a.Env.Home, Commands: commands}
}

// jsonLine ends JSON with a line end. For a terminal it also escapes the
// control characters that JSON lets through, since U+009B opens an escape sequence.
func jsonLine(out terminal.Screen, encoded []byte) string {
	if !out.IsTerminal {
		return string(encoded) + "\n"
	}
	var line strings.Builder
	for _, char := range string(encoded) {
		if unicode.IsControl(char) || unicode.Is(unicode.Bidi_Control, char) {
			fmt.Fprintf(&line, `\u%04x`, char)
		} else {
			line.WriteRune(char)
		}
	}
	return line.String() + "\n"
}
