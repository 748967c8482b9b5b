package search

import (
	"math"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/shell"
	"mcp-recover/internal/redact"
)

const (
	// bulkAllowance is how many bytes of a thread's ordinary outputs and edits are searched for secrets.
	// They are most of a long thread, which is fast to read only because they are not decoded.
	bulkAllowance = 1 << 20
	// maxSubject is how much of a command, or of the end of a question, is searched for a secret's name.
	maxSubject      = 400
	maxAwaitedCalls = 256
)

// secretLearner shows a thread's events to the set of secrets.
type secretLearner struct {
	secrets   *redact.Secrets
	allowance int
	question  string                 // the end of the agent's last words
	awaited   map[string]awaitedCall // by id, the calls whose output is to be searched
}

type awaitedCall struct {
	subject         string
	readsSecretFile bool
}

func (c *Catalog) newSecretLearner() *secretLearner {
	learner := &secretLearner{secrets: c.Secrets, allowance: bulkAllowance}
	if c.ShowsOutputs {
		learner.allowance = math.MaxInt
	}
	return learner
}

func (l *secretLearner) see(event *history.Event) {
	if l.secrets == nil {
		return
	}
	l.secrets.Learn(event.Text)
	switch event.Kind {
	case history.Message:
		l.noteQuestion(event)
	case history.Prompt:
		l.secrets.Learn(event.Body)
		l.secrets.LearnAnswer(l.question, event.Text)
	case history.Call:
		l.seeCall(event)
	case history.Result:
		l.seeResult(event)
	default:
	}
	for _, edit := range event.Edits {
		l.seeEdit(edit)
	}
}

func (l *secretLearner) noteQuestion(event *history.Event) {
	if event.Child == "" {
		l.question = event.Text[max(len(event.Text)-maxSubject, 0):]
	}
}

func (l *secretLearner) seeCall(call *history.Event) {
	if call.Tool == history.Question {
		l.noteQuestion(call)
	}
	subject := call.Text[:min(len(call.Text), maxSubject)]
	if !l.isWorthSearching(subject) {
		return
	}
	if l.awaited == nil || len(l.awaited) == maxAwaitedCalls {
		l.awaited = map[string]awaitedCall{}
	}
	onlyReads := call.Tool == history.Other || call.Tool == history.Command && shell.IsPlainRead(call.Text)
	l.awaited[call.ID] = awaitedCall{subject, onlyReads && endsInSecretFile(subject)}
}

// endsInSecretFile looks at the last word of each stage, since one before it may be a pattern.
func endsInSecretFile(subject string) bool {
	return slices.ContainsFunc(strings.Split(subject, " | "), func(stage string) bool {
		file := strings.Trim(stage[strings.LastIndexByte(stage, ' ')+1:], `"'`)
		return strings.ContainsAny(file, `./\`) && redact.IsSecretFile(file)
	})
}

func (l *secretLearner) seeResult(result *history.Event) {
	call, isAwaited := l.awaited[result.ID]
	if !isAwaited && result.Status != history.Failed {
		return
	}
	if result.Status != history.Background {
		delete(l.awaited, result.ID)
	}
	output := result.Printed()
	l.learn(output, call.readsSecretFile)
	if result.Status != history.Failed {
		l.secrets.LearnOutput(call.subject, output)
	}
}

func (l *secretLearner) seeEdit(edit history.Edit) {
	if l.isWorthSearching(edit.Path) {
		inSecretFile := redact.IsSecretFile(edit.Path)
		l.learn(edit.Old, inSecretFile)
		l.learn(edit.New, inSecretFile)
	}
}

func (l *secretLearner) isWorthSearching(subject string) bool {
	return l.allowance > 0 || redact.MayShowSecrets(subject)
}

func (l *secretLearner) learn(bulk string, inSecretFile bool) {
	l.allowance -= len(bulk)
	if inSecretFile {
		l.secrets.LearnFile(bulk)
	} else {
		l.secrets.Learn(bulk)
	}
}
