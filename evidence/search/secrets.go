package search

import (
	"context"
	"iter"
	"slices"
	"strings"
	"sync"

	"mcp-recover/evidence/history"
	"mcp-recover/evidence/timeline"
	"mcp-recover/internal/redact"
	"mcp-recover/internal/text"
)

// Secrets learns the secrets of the threads that one call reads. A long thread is fast to read only because
// its texts are not looked into. So the reading learns what only the order
// of events shows, and Examine looks through the rest for what is about to be shown. It is safe for concurrent use.
type Secrets struct {
	redact.Secrets
	// LearnsAll has the reading look into everything, for a call that may show any of it.
	LearnsAll bool

	mu   sync.Mutex
	read []*learner
}

// Examine learns whatever in shown is a secret in the given sessions, or with none given in any that was read.
func (s *Secrets) Examine(ctx context.Context, shown []string, sessionIDs ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	suspects := sync.OnceValue(func() *redact.Suspects { return redact.Suspect(shown) })
	for _, l := range s.read {
		isWanted := len(sessionIDs) == 0 || slices.ContainsFunc(sessionIDs, l.chain.holds)
		if !isWanted || l.learnsAll || suspects() == nil || l.sift(ctx, suspects()) {
			continue
		}
		l.learnsAll = true
		l.chain.replayAgain(ctx, l.see)
	}
}

// replayAgain stops where a reader fails, as the first reading did, which has reported it.
func (c Chain) replayAgain(ctx context.Context, visit func(*history.Event)) {
	defer func() { _ = recover() }()
	c.Replay(ctx, func(event *history.Event, _ timeline.Moment) { visit(event) })
}

func (s *Secrets) newLearner(chain Chain) *learner {
	return &learner{secrets: &s.Secrets, chain: chain, learnsAll: s.LearnsAll, awaited: map[string]awaitedCall{}}
}

// keep takes a learner whose reading is over. It stands for any session of its chain that was read alone.
func (s *Secrets) keep(l *learner, report history.Report) {
	s.mu.Lock()
	defer s.mu.Unlock()
	l.logs = report.Logs
	s.read = slices.DeleteFunc(s.read, func(earlier *learner) bool { return len(earlier.chain) == 1 && l.chain.holds(earlier.chain[0].ID) })
	s.read = append(s.read, l)
}

func (c Chain) holds(sessionID string) bool { return c.Index(sessionID) >= 0 }

// learner shows one thread's events to the set of secrets.
type learner struct {
	secrets   *redact.Secrets
	chain     Chain
	learnsAll bool
	logs      []string // see history.Report

	question string                 // the end of the agent's last words
	awaited  map[string]awaitedCall // by id, the calls whose output may be a secret that has no name beside it
}

type awaitedCall struct {
	subject string
	shows   fileShare
}

// fileShare is how much of a call's output comes from a file of secrets.
type fileShare int

const (
	noLines fileShare = iota
	settingLines
	allLines
)

// So many bytes of each end of a command, and of the end of a question, are searched for a secret's name.
const (
	maxSubject  = 400
	maxQuestion = 4000
)

func (l *learner) see(event *history.Event) {
	if l.learnsAll || event.Kind == history.Proposal { // which may come from a file of its own
		l.secrets.Learn(event.Text)
		l.secrets.Learn(event.Body)
	}
	switch {
	case event.Kind == history.Prompt:
		l.secrets.LearnAnswer(l.question, event.Text)
	case event.Kind == history.Result:
		l.seeResult(event)
	case event.Child == "" && (event.Kind == history.Message || event.Tool == history.Question):
		l.question = event.Text[max(len(event.Text)-maxQuestion, 0):]
	case event.Kind == history.Call:
		l.seeCall(event)
	}
	for _, edit := range event.Edits {
		inSecretFile := redact.IsSecretFile(edit.Path)
		l.learn(edit.Old, inSecretFile)
		l.learn(edit.New, inSecretFile)
	}
}

func (l *learner) seeCall(call *history.Event) {
	subject := call.Text
	if len(subject) > 2*maxSubject {
		subject = subject[:maxSubject] + "\n" + subject[len(subject)-maxSubject:]
	}
	awaited := awaitedCall{subject: subject}
	for start, end := range secretFilesIn(subject) {
		before, after := strings.TrimRight(subject[:start], ` "'`), strings.TrimLeft(subject[end:], ` "'`)
		// A word before the last of a stage may be a pattern.
		isLast := after == "" || strings.HasPrefix(after, "| ")
		switch {
		case writesFile().MatchString(before):
			l.secrets.LearnFile(call.Text)
		case isLast && (call.Tool == history.Other || printsFile().MatchString(subject)), printsVariable().MatchString(after):
			awaited.shows = allLines
		default:
			awaited.shows = max(awaited.shows, settingLines)
		}
	}
	if awaited.shows != noLines || redact.NamesSecret(subject) {
		l.awaited[call.ID] = awaited
	}
}

// secretFilesIn yields where each name of a file of secrets starts and ends.
func secretFilesIn(subject string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		start, isPath := 0, false
		for at := range len(subject) + 1 {
			if at < len(subject) && !endsName[subject[at]] {
				isPath = isPath || marksPath[subject[at]]
				continue
			}
			if isPath && redact.IsSecretFile(subject[start:at]) && !yield(start, at) {
				return
			}
			start, isPath = at+1, false
		}
	}
}

var (
	endsName  = [256]bool{' ': true, '\n': true, '"': true, '\'': true, ';': true, '>': true}
	marksPath = [256]bool{'.': true, '/': true, '\\': true}
)

var (
	printsFile     = text.Regexp(`^(?:sudo )?(?:cat|head|tail|nl|bat|sed|grep|rg|type|Get-Content) [^;&\n]*$`)
	printsVariable = text.Regexp(`^(?:&&|;) (?:echo "?\$|printenv )[\w{}"]+$`)
	writesFile     = text.Regexp(`(?:>|\b(?:tee|Out-File|(?:Add|Set)-Content)(?: -\w+)*|\bsed -i.*)$`)
	settingLine    = text.Regexp(`(?m)^(?:export )?[A-Z][A-Z0-9_]*=.*`)
)

func (l *learner) seeResult(result *history.Event) {
	call, isAwaited := l.awaited[result.ID]
	if !isAwaited && !l.learnsAll {
		return
	}
	if result.Status != history.Background {
		delete(l.awaited, result.ID)
	}
	output := result.Printed()
	l.learn(output, call.shows == allLines)
	if call.shows == settingLines {
		l.secrets.LearnFile(strings.Join(settingLine().FindAllString(output, -1), "\n"))
	}
	if isAwaited && result.Status != history.Failed {
		l.secrets.LearnOutput(call.subject, output)
	}
}

func (l *learner) learn(bulk string, inSecretFile bool) {
	if inSecretFile {
		l.secrets.LearnFile(bulk)
	} else if l.learnsAll {
		l.secrets.Learn(bulk)
	}
}
