package history

import (
	"strings"
	"time"
)

// Edit is a change to one file. Old and New may be empty where the content is not recorded.
type Edit struct {
	Path     string
	Op       Op
	Old, New string // the text taken out and put in

	// Form says how to make the change again, byte for byte. A Delete needs none.
	// Unless it is Sketch, no text of the edit may be cut.
	Form  Form
	Hunks string // for the forms Diff and Patch
	// From is the file or folder that was moved or copied to Path before the change.
	// A move also has a Delete of From, just before this edit.
	From string
}

// Op is the sort of an Edit.
type Op int

// The sorts of edit.
const (
	Modify Op = iota
	Write     // New is the whole file
	Delete
)

// Form is the way in which an Edit is recorded.
type Form int

// The forms of an edit.
const (
	Sketch     Form = iota // Old and New are hints at best
	Whole                  // the file becomes New
	Replace                // Old occurs once, and becomes New; an empty Old fills a missing or empty file
	ReplaceAll             // every Old becomes New
	Append                 // New is added to the end
	Diff                   // Hunks are those of a unified diff, with their line numbers
	Patch                  // Hunks are those of one file in the "*** Begin Patch" format
	Unchanged              // the file is as From was, or stays as it is
	// Cut takes out Old, which occurs once, and also a line break that follows it if Old does not end in one.
	Cut
	// Lines is Replace for whole lines. The file's last line matches without a line break, and gains one.
	Lines
)

// Copy is a file's content as a client saw it. Exactly one of Text, Missing, File, Tree and Changed is set.
type Copy struct {
	Path   string
	Before bool      // it is from before the edits of the call that it comes with
	At     time.Time // when it was taken, if that is not the event's time

	Text    func() string // decodes on demand; CRLF may have become LF
	Missing bool          // there was no such file
	File    string        // a file within the folder Store that holds the bytes
	Tree    string        // a git tree in the repository Store; Path is then the folder that it shows
	Store   string
	Changed bool // all that is known is that it changed while the call ran; a later copy may show how

	// Undone marks the state to which the user took the file back, through the client.
	Undone bool
	// Shown marks a Text that was made for the model to read, whose long lines may be cut.
	Shown bool
	// Line, if it is not 0, makes Text an excerpt that starts at this line. White space in it may differ.
	Line int
	// Lines is how many lines the client says that a Shown text has. One with more or fewer is not the file's.
	Lines int
}

// EditFromDiff turns the hunks of one file's unified diff, which must be whole, into an Edit.
func EditFromDiff(path, hunks string) Edit {
	lines := hunks
	// Only before the first hunk do --- and +++ name the file. Later they are a changed line, such as a comment in SQL.
	if header, rest, found := strings.Cut(hunks, "\n@@"); found && !strings.HasPrefix(header, "@@") && strings.Contains(header, "\n+++ ") {
		lines = rest
	}
	return Edit{Path: path, Old: markedLines(lines, '-'), New: markedLines(lines, '+'), Form: Diff, Hunks: hunks}
}

// EditsFromPatch reads the "*** Begin Patch" format that OpenAI's models write.
func EditsFromPatch(patch string) []Edit {
	var edits []Edit
	// These two markers belong to a file's section, and must not start one.
	patch = strings.ReplaceAll(patch, "\n*** Move to: ", "\nMove to: ")
	patch = strings.ReplaceAll(patch, "\n*** "+EndOfFile, "\n"+EndOfFile)
	for section := range strings.SplitSeq(strings.TrimPrefix(patch, "*** "), "\n*** ") {
		header, body, _ := strings.Cut(section, "\n")
		verb, path, named := strings.Cut(strings.TrimSpace(header), " File: ")
		if !named {
			continue
		}
		from := ""
		if moved, isMove := strings.CutPrefix(body, "Move to: "); isMove {
			edits = append(edits, Edit{Path: path, Op: Delete})
			from = path
			path, body, _ = strings.Cut(moved, "\n")
		}
		switch verb {
		case "Add":
			edits = append(edits, Edit{Path: path, Op: Write, Form: Whole, New: markedLines(body+"\n", '+')})
		case "Delete":
			edits = append(edits, Edit{Path: path, Op: Delete})
		default:
			edit := EditFromDiff(path, body+"\n")
			edit.Form = Patch
			edit.From = from
			edits = append(edits, edit)
		}
	}
	return edits
}

// EndOfFile is the line, in the Hunks of a Patch, that ties the hunk before it to the file's end.
const EndOfFile = "End of File"

// markedLines joins the lines that begin with a mark, without it.
func markedLines(hunks string, mark byte) string {
	lines := make([]string, 0, 256)
	for line := range strings.Lines(hunks) {
		if line[0] == mark {
			lines = append(lines, line[1:])
		}
	}
	return strings.Join(lines, "")
}

// Draft follows the edits to a plan-mode file, which need not be on this disk.
type Draft struct{ path, text string }

// Apply makes an edit and returns the plan as a Proposal, if its text is known.
func (d *Draft) Apply(edit Edit) (proposal Event, known bool) {
	applies := edit.Path == d.path && edit.Old != "" && strings.Contains(d.text, edit.Old)
	switch {
	case edit.Op == Write:
		d.path = edit.Path
		d.text = edit.New
	case applies && len(d.text) <= MaxOutput:
		d.text = strings.Replace(d.text, edit.Old, edit.New, 1)
	default:
		return Event{}, false
	}
	return Event{Kind: Proposal, Path: d.path, Text: d.text}, d.text != ""
}
