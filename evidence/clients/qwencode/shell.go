package qwencode

import (
	"strconv"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
)

// commandResult goes by the exit code. The client's own status calls some failures a success, such as grep's 1.
func (s *stream) commandResult(call string, answer answer) history.Event {
	display := answer.display()
	if !display.Get("type").Is("shell_result") {
		return s.resultFromText(call, answer)
	}
	signal := signalOf(string(display.Get("signal").Raw()))
	var result history.Event
	switch outcome := display.Get("outcome"); {
	case outcome.Is("timed_out"), outcome.Is("cancelled"):
		result = kit.WithStatus(history.CutOff)
	case signal != "":
		result = kit.WithSignal(signal)
	case display.Get("exitCode").Exists():
		result = kit.WithExit(display.Get("exitCode").Int())
	default:
		result = withoutExitCode(answer)
	}
	result.Output = func() string { return display.Get("output").Ends(history.MaxOutput) }
	return result
}

// signalNames are the numbers that are the same on every system.
var signalNames = map[string]string{"1": "SIGHUP", "2": "SIGINT", "9": "SIGKILL", "15": "SIGTERM"}

// signalOf reads a signal that is recorded by name or by number, and returns "" for none.
func signalOf(recorded string) string {
	recorded = strings.Trim(recorded, `"`)
	switch recorded {
	case "null", "0", "(none)":
		return ""
	}
	if name, isCommon := signalNames[recorded]; isCommon {
		return name
	}
	return recorded
}

func withoutExitCode(answer answer) history.Event {
	if answer.status() == history.Failed {
		return kit.WithStatus(history.Failed)
	}
	return kit.WithStatus(history.Ended)
}

// openings begin the text of a command that has no exit code.
var openings = kit.Openings{
	{Words: "Background shell started", Status: history.Background},
	{Words: "Background command started", Status: history.Background},
	{Words: "Foreground command ", Status: history.Background}, // "... promoted to background"
	{Words: "Command timed out", Status: history.CutOff},
	{Words: "Command was cancelled", Status: history.CutOff},
}

// resultFromText reads what the model was told, which is all that a child's record or an older one has:
// "Command: ...\nDirectory: ...\nOutput: ...\nError: ...\nExit Code: 0\nSignal: (none)\n...".
func (s *stream) resultFromText(call string, answer answer) history.Event {
	text := answer.text()
	status, found := openings.StatusOf(text)
	if found && status == history.Background {
		return s.startedInBackground(call, text)
	}
	result := withoutExitCode(answer)
	if found {
		result = kit.WithStatus(status)
	} else if at := strings.LastIndex(text, "\nExit Code: "); at >= 0 { // the output may have such a line too
		footer := text[at:]
		if signal := signalOf(kit.LineAfter(footer, "\nSignal: ")); signal != "" {
			result = kit.WithSignal(signal)
		} else if exit, err := strconv.Atoi(kit.LineAfter(footer, "\nExit Code: ")); err == nil {
			result = kit.WithExit(exit)
		}
		text = outputIn(text[:at])
	}
	result.Output = func() string { return text }
	return result
}

func outputIn(text string) string {
	_, afterCommand, _ := strings.Cut(text, "\nDirectory: ")
	if _, output, found := strings.Cut(afterCommand, "\nOutput: "); found {
		text = output
	}
	text = strings.TrimSuffix(text, "\nError: (none)")
	if text == "(empty)" {
		return ""
	}
	return text
}
