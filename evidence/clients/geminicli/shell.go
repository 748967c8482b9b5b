package geminicli

import (
	"slices"
	"strconv"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// openings replace a command's output when it did not run to its end.
var openings = kit.Openings{
	{Words: "Command moved to background", Status: history.Background},
	{Words: "Command is running in background", Status: history.Background},
	{Words: "Command was cancelled by user before it could start", Status: history.Refused},
	{Words: "Command was cancelled", Status: history.CutOff},
	{Words: "Command was automatically cancelled", Status: history.CutOff},
	{Words: "Command rejected", Status: history.Refused},
}

// trailerLabels start the lines that the client adds after a command's output, last first.
var trailerLabels = []string{"Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: "}

// concludeCommand reads the exit status, which is only a line of text, absent when it is 0.
func concludeCommand(result *history.Event, printed jsonl.Value, failed bool) {
	ends := unwrap(printed.Ends(2048))
	_, exit, signal := splitTrailer(ends)
	code, err := strconv.Atoi(exit)
	_, saved, _ := strings.Cut(ends[:min(len(ends), 600)], "For full output see: ")
	result.Path, _, _ = strings.Cut(saved, "\n")
	result.Output = func() string { return outputOf(unwrap(printed.Ends(history.MaxOutput))) }
	if status, found := openings.StatusOf(ends); found {
		result.Status = status
		return
	}
	switch {
	case signal != "" && signal != "(none)" && signal != "0":
		result.Status = history.CutOff
	case err == nil && code != 0:
		result.Status = history.Failed
		result.Exit = code
	case failed:
		result.Status = history.Refused // the tool rejected the call
	case err != nil && !strings.HasPrefix(ends, "Output:") && !strings.Contains(ends, "\n"+trailerLabels[0]):
		result.Status = history.Ended // a model's summary stands in for the output
	}
}

func splitTrailer(text string) (rest, exit, signal string) {
	values := make([]string, len(trailerLabels))
	for i, label := range trailerLabels {
		at := strings.LastIndexByte(text, '\n')
		if value, labelled := strings.CutPrefix(text[at+1:], label); labelled {
			text = text[:max(at, 0)]
			values[i] = value
		}
	}
	return text, values[slices.Index(trailerLabels, "Exit Code: ")], values[slices.Index(trailerLabels, "Signal: ")]
}

func outputOf(text string) string {
	text, _, _ = splitTrailer(text)
	if _, output, labelled := strings.Cut(text, "\nOutput: "); labelled && strings.HasPrefix(text, "Command: ") {
		return strings.TrimSuffix(output, "\nError: (none)") // older releases echo the command first
	}
	return strings.TrimPrefix(text, "Output: ")
}
