package cursor

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"strings"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
	"mcp-recover/internal/sqlite"
	"mcp-recover/internal/text"
)

// The fields of a store's root, and of the messages in it.
const (
	rootMessages   = 1
	rootTodos      = 3
	rootTokens     = 5
	rootWorkspaces = 9
	rootArchives   = 13
	rootRepository = 21

	tokensUsed   = 1
	tokensWindow = 2

	todoID      = 1
	todoContent = 2
	todoStatus  = 3

	archiveMessages = 1
	archiveSummary  = 2

	repositoryBranch = 2
)

var todoStatuses = map[int]string{1: "pending", 2: "in_progress", 3: "completed", 4: "cancelled"}

// blobStore translates one of the CLI's stores.
type blobStore struct {
	*conversation
	db   *sqlite.DB
	lost int
}

func (c *conversation) readBlobStore(db *sqlite.DB) error {
	_, root, err := readState(db)
	if err != nil {
		return err
	}
	s := &blobStore{conversation: c, db: db}
	if branch := parseMessage(root.last(rootRepository)).text(repositoryBranch); branch != "" && c.Child == "" {
		c.Place(c.session.Dir, history.GitPlace{Branch: branch})
	}
	for _, reference := range root[rootArchives] {
		archive := s.message(reference)
		if err := s.readMessages(archive[archiveMessages], false); err != nil {
			return err
		}
		c.summaries = append(c.summaries, text.Ends(archive.text(archiveSummary), history.MaxOutput))
	}
	if err := s.readMessages(root[rootMessages], true); err != nil {
		return err
	}
	if todos := root[rootTodos]; !c.todos.wasSent && len(todos) > 0 {
		for _, reference := range todos {
			todo := s.message(reference)
			c.todos.put(todo.text(todoID), todo.text(todoContent), todoStatuses[todo.count(todoStatus)])
		}
		c.Plan(c.todos.steps)
	}
	tokens := parseMessage(root.last(rootTokens))
	c.Usage(tokens.count(tokensUsed), tokens.count(tokensWindow))
	if s.lost > 0 {
		c.Problem(db.Path, fmt.Errorf("%d record(s) are missing, damaged or over the 64 MB limit", s.lost))
	}
	return nil
}

// blob follows a reference, which is the 32 bytes of a blob's id. Anything else is the value itself.
func (s *blobStore) blob(reference []byte) []byte {
	const idSize = 32
	if len(reference) != idSize {
		return reference
	}
	data, _ := s.db.Value(storeBlobs, hex.EncodeToString(reference), sqlite.MaxValue) // the caller counts it as lost
	return data
}

func (s *blobStore) message(reference []byte) message {
	m := parseMessage(s.blob(reference))
	if len(m) == 0 {
		s.lost++
	}
	return m
}

func (s *blobStore) readMessages(references [][]byte, areLatest bool) error {
	load := func(at int) jsonl.Value {
		value, _ := jsonl.Parse(s.blob(references[at]))
		return value
	}
	isOpening := true
	for i := range references {
		if s.ctx.Err() != nil {
			return s.ctx.Err()
		}
		record := load(i)
		s.dateRecord(areLatest && i == len(references)-1)
		switch role := record.Get("role"); string(role.Word()) {
		case "":
			s.lost++
		case "system":
			continue
		case "user":
			// Of two opening messages in the user's name, the first describes the machine.
			isContext := isOpening && i+1 < len(references) && load(i+1).Get("role").Is("user")
			if !record.Get("providerOptions", "cursor", "isSummary").Bool() {
				s.addUserText(history.TextOf(record.Get("content")), isContext)
			}
		case "assistant":
			s.addReply(record.Get("content"))
		case "tool":
			s.addResults(record)
		default:
			s.Unrecognized(role)
		}
		isOpening = false
	}
	return nil
}

// outcomes are the keys under which the CLI files a result that is no success.
var outcomes = map[string]history.Status{
	"rejected":         history.Refused,
	"permissionDenied": history.Refused,
	"timeout":          history.CutOff,
	"failure":          history.Failed,
	"error":            history.Failed,
	"spawnError":       history.Failed,
}

// openings serve where only the model's copy of a result is stored.
var openings = kit.Openings{
	{Words: "Rejected", Status: history.Refused},
	{Words: "Error", Status: history.Failed},
}

// stockReasons begin the reasons for a refusal that the user did not type.
var stockReasons = []string{"User ", "The user ", "Rejected", "Command ", "Blocked", "Hook ", "Permission "}

func (s *blobStore) addResults(record jsonl.Value) {
	details := record.Get("providerOptions", "cursor", "highLevelToolCallResult")
	output := details.Get("output")
	for part := range record.Get("content").Items() {
		call, isOpen := s.Take(part.Get("toolCallId").Text())
		if !isOpen {
			continue
		}
		result := cliResult(call, part, details)
		if result.Status == history.Background {
			result.Path = s.terminalFile(output.Get("success", "shellId"))
		}
		s.Result(call, result)
		switch reason := output.Get("rejected", "reason").Ends(history.MaxOutput); {
		case result.Status == history.Refused && !kit.HasAnyPrefix(reason, stockReasons):
			s.Answer(reason)
		case result.Status != history.Succeeded || tools[call.Name] != question:
		case output.Exists():
			arguments, _ := jsonl.Parse([]byte(call.Note))
			s.Answer(wordAnswers(output.Get("success", "answers"), arguments))
		default:
			s.Answer(result.Printed())
		}
	}
}

func cliResult(call kit.OpenCall, part, details jsonl.Value) history.Event {
	told, output := part.Get("result"), details.Get("output")
	start := string(told.Word()[:min(len(told.Word()), 40)])
	status := history.Succeeded
	if details.Get("isError").Bool() || part.Get("isError").Bool() {
		status = history.Failed
	} else if !details.Exists() && call.Tool != history.Other {
		status, _ = openings.StatusOf(start)
	}
	for key, outcome := range output.Fields() {
		if filed, isFailure := outcomes[key]; isFailure && outcome.Exists() {
			status = filed
		}
	}
	result := kit.WithStatus(status)
	result.Output = func() string { return printed(told) }
	if call.Tool == history.Command {
		result = commandResult(status, start, output)
		result.Output = func() string { return commandOutput(printed(told)) }
	}
	return result
}

var exitLine = text.Regexp(`^Exit code: (-?\d+)`)

// commandResult needs an exit code, or a result filed as a success, to call a command one.
func commandResult(status history.Status, start string, output jsonl.Value) history.Event {
	success := output.Get("success")
	hasCode := exitLine().MatchString(start)
	exit := cmp.Or(kit.NumberIn(start, exitLine()), success.Get("exitCode").Int(), output.Get("failure", "exitCode").Int())
	switch {
	case status == history.Refused, status == history.CutOff:
	case output.Get("failure", "aborted").Bool(), exit < 0:
		status = history.CutOff
	case output.Get("isBackground").Bool(), !hasCode && success.Get("shellId").Exists():
		status = history.Background
	case exit != 0:
		return kit.WithExit(exit)
	case status == history.Succeeded && !hasCode && !success.Exists():
		status = history.Ended
	}
	return kit.WithStatus(status)
}

// commandOutput takes what a command printed out of the report that the model is given.
func commandOutput(told string) string {
	_, fenced, isReport := strings.Cut(told, "Command output:\n\n```\n")
	if !isReport {
		return told
	}
	output, _, _ := kit.CutLast(fenced, "```")
	return output
}
