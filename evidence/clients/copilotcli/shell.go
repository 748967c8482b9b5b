package copilotcli

import (
	"cmp"
	"strconv"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

// concludeCommand goes by the exit code: success only says that the tool worked.
func (s *stream) concludeCommand(result *history.Event, call openCall, data, printed jsonl.Value) {
	result.Output = func() string { return outputOf(printed) }
	if exit, ended := exitOf(data, printed); ended {
		setExit(result, exit)
		return
	}
	_, trailer := splitTrailer(printed.Ends(2048))
	switch {
	case !data.Get("success").Bool():
		result.Status = history.CutOff
	case call.background || strings.Contains(trailer, "still running") || strings.Contains(trailer, "background"):
		_, named, _ := strings.Cut(trailer, "shellId: ")
		shell, _, _ := strings.Cut(strings.TrimSuffix(named, ">"), " ")
		result.Status = history.Background
		s.shells[cmp.Or(shell, call.shell)] = result.ID
	default:
		result.Status = history.Ended
	}
}

func setExit(result *history.Event, exit int) {
	if exit != 0 {
		result.Status = history.Failed
		result.Exit = exit
	}
}

// exitOf falls back on the last line, which is all that older releases have.
func exitOf(data, printed jsonl.Value) (exit int, ended bool) {
	if code := data.Get("shellExecution", "exitCode"); code.Exists() {
		return code.Int(), true
	}
	_, trailer := splitTrailer(printed.Ends(2048))
	_, code, _ := strings.Cut(trailer, "exit code ")
	exit, err := strconv.Atoi(strings.TrimSuffix(code, ">"))
	return exit, err == nil
}

// splitTrailer takes off the client's closing remark, such as <shellId: 0 completed with exit code 1>.
func splitTrailer(text string) (output, trailer string) {
	text = strings.TrimRight(text, "\r\n")
	at := strings.LastIndexByte(text, '\n')
	for _, opening := range [...]string{"<shellId", "<exited", "<command"} {
		if strings.HasPrefix(text[at+1:], opening) {
			return text[:max(at, 0)], text[at+1:]
		}
	}
	return text, ""
}

func outputOf(printed jsonl.Value) string {
	output, _ := splitTrailer(printed.Ends(history.MaxOutput))
	return output
}

func (s *stream) notification(kind jsonl.Value) {
	if code := kind.Get("exitCode"); kind.Get("type").Is("shell_completed") && code.Exists() {
		s.shellEnded(kind.Get("shellId").Text(), history.Event{}, code.Int())
	}
}

// shellEnded gives a command that outlived its call a second Result.
func (s *stream) shellEnded(shell string, result history.Event, exit int) {
	if call, running := s.shells[shell]; running {
		delete(s.shells, shell)
		result.Kind = history.Result
		result.ID = call
		setExit(&result, exit)
		s.send(result)
	}
}
