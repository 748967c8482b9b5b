package kit

import (
	"slices"
	"strings"

	"mcp-recover/internal/text"
)

// Arrival is what a record says about how its text got into the conversation.
type Arrival int

// The ways in.
const (
	Unmarked Arrival = iota // the record does not say
	Keyboard                // a person typed it at the client's own prompt
	Hosted                  // an application that embeds the client passed it on
)

// UserText is a text in the user's role, sorted by who wrote it.
type UserText struct {
	Words string // the user's own
	// Preamble is what stood before the words and may be either a host's or the user's.
	// It belongs in the Prompt's Body, where it is neither lost nor taken for the request.
	Preamble string
	Notices  []Block // from background tasks, other agents and the client itself
}

// tags are patterns for a tag's name, in lower case and with - for _. One * stands for any text.
type tags []string

func (t tags) match(tag string) bool {
	name := strings.ReplaceAll(strings.ToLower(tag), "_", "-")
	return slices.ContainsFunc(t, func(pattern string) bool {
		start, end, hasStar := strings.Cut(pattern, "*")
		if !hasStar {
			return name == pattern
		}
		return strings.HasPrefix(name, start) && strings.HasSuffix(name, end)
	})
}

// wrapperTags mark what a client, an editor, a host or a hook puts before the user's words.
var wrapperTags = tags{
	"system-context",
	"system-instruction*",
	"system-message",
	"system-notice",
	"*-reminder",
	"ide-*",
	"hook-*",
	"*-hook",
	"codex-*-context",
	"environment-context",
	"goal-context",
	"in-app-*-context",
	"recommended-plugins",
	"user-instructions",
}

// noticeTags mark a message that is not the user's at all, the remarks around it included.
var noticeTags = tags{
	"task-notification",
	"*agent-notification",
	"*agent-message",
	"teammate-message",
	"peer-message",
	"cross-session-*",
	"local-command-*",
	"bash-input",
	"bash-std*",
	"user-shell-command",
	"turn-aborted",
}

// loneTags mark a notice only in a message that has nothing else. With words after them they may be pasted.
var loneTags = tags{
	"heartbeat",
	"tick",
	"*-context",
	"*-event",
	"*-heartbeat",
	"*-notice",
	"*-notification",
}

// preambleTags mark instructions that a plugin may have put before the words, or the user.
var preambleTags = tags{
	"*-context",
	"*-instruction",
	"*-instructions",
}

// noticeLine matches the first line of a notice that has no tag.
var noticeLine = text.Regexp(`^(?:` + strings.Join([]string{
	`\[[^\]]*(?i:system (?:notification|notice|message|reminder)|not (?:from the )?user\b|cross-session)[^\]]*\]`,
	`\[(?i:heartbeat|automated \w+)[^\]]*\]$`,
	`[A-Z]\w+(?::\S+)? hook (?:feedback|additional context|blocking error|success):`,
	`Another Claude session sent a message`,
	`(?:Background agent ".*" was|\d+ background agents were) stopped`,
	`Caveat: The messages below`,
	`Read HEARTBEAT\.md`,
	`Unknown (?:skill|slash command): \S+$`,
}, "|") + `)`)

// header matches a line that only introduces what follows: [IN BRACKETS], or a remark about a sender that ends in a colon.
var header = text.Regexp(`^(?:\[[^\]#]*\]|[A-Z][^?]*\b(?i:agent|session|task|teammate|notice|notification)\b[^?]*:|[A-Z -]+:?)$`)

// SortUserText tells the user's words from what was injected in their name.
// Markup that no rule knows, such as pasted XML or HTML, is the user's.
func SortUserText(text string, arrival Arrival) UserText {
	var preamble []string
	text = strings.TrimSpace(text)
	for {
		block, rest, found := CutBlock(text)
		if !found {
			break
		}
		if !wrapperTags.match(block.Tag) {
			if rest == "" || !isPreamble(block, arrival) {
				break
			}
			preamble = append(preamble, block.Whole)
		}
		text = rest
	}
	if arrival != Keyboard && isNotice(text) {
		return UserText{Notices: noticesIn(text)}
	}
	return UserText{Words: text, Preamble: strings.Join(preamble, "\n")}
}

// isPreamble accepts, from a host, any tag of several words: hosts name their tags as they please.
func isPreamble(block Block, arrival Arrival) bool {
	switch arrival {
	case Hosted:
		return strings.ContainsAny(block.Tag, "-_") && strings.Contains(block.Whole, "\n") && !noticeTags.match(block.Tag)
	case Unmarked:
		return preambleTags.match(block.Tag)
	default:
		return false
	}
}

func isNotice(text string) bool {
	if tag := openingTag(text); tag != "" {
		block, rest, closed := CutBlock(text)
		hasSender := strings.HasSuffix(tag, "message") && strings.ContainsAny(tag, "-_") && block.Attribute("from") != ""
		isAlone := closed && rest == ""
		return noticeTags.match(tag) || isAlone && (hasSender || loneTags.match(tag))
	}
	const longestHeader = 200
	line, below, _ := strings.Cut(text, "\n")
	line = strings.TrimSpace(line[:min(len(line), longestHeader)])
	return noticeLine().MatchString(line) || len(noticesIn(below)) > 0 && header().MatchString(line)
}

// noticesIn returns the known notices that begin a line of text, or follow one another.
func noticesIn(text string) []Block {
	var notices []Block
	for text != "" {
		if tag := openingTag(text); tag == "" || !noticeTags.match(tag) {
			_, text, _ = strings.Cut(text, "\n")
			continue
		}
		block, rest, closed := CutBlock(text)
		if !closed { // cut short; what is there still counts
			block, _, _ = CutBlock(text + "</" + openingTag(text) + ">")
			return append(notices, block)
		}
		notices = append(notices, block)
		text = rest
	}
	return notices
}

// clientCommands act on the client, and ask nothing of the agent.
var clientCommands = strings.Fields(`add-dir agents cd clear compact config context cost doctor effort exit export fast help hooks ide
	login logout mcp memory model new permissions plugin quit rename resume rewind status theme usage`)

// IsClientCommand recognises a command such as /compact or /model opus where
// it was recorded as plain text. "/status returns 500" is a sentence about a route.
func IsClientCommand(text string) bool {
	command, isSlash := strings.CutPrefix(text, "/")
	if !isSlash {
		return false
	}
	name, arguments, _ := strings.Cut(strings.TrimSpace(command), " ")
	return name == "compact" || slices.Contains(clientCommands, name) && !strings.ContainsAny(arguments, " \n")
}

// ImageOnly stands for a prompt that has an image and no words.
const ImageOnly = "(an image)"
