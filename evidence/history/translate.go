package history

import "strings"

// EditFromDiff turns the hunks of one file's unified diff into an Edit.
func EditFromDiff(path, hunks string) Edit {
	var removed, added strings.Builder
	for line := range strings.Lines(hunks) {
		switch {
		case strings.HasPrefix(line, "+++ "), strings.HasPrefix(line, "--- "):
		case line[0] == '+':
			added.WriteString(line[1:])
		case line[0] == '-':
			removed.WriteString(line[1:])
		}
	}
	return Edit{Path: path, Old: removed.String(), New: added.String()}
}

// EditsFromPatch reads the "*** Begin Patch" format that OpenAI's models write.
func EditsFromPatch(patch string) []Edit {
	var edits []Edit
	for section := range strings.SplitSeq("\n"+strings.ReplaceAll(patch, "\n*** Move to: ", "\nMove to: "), "\n*** ") {
		header, body, _ := strings.Cut(section, "\n")
		verb, path, named := strings.Cut(strings.TrimSpace(header), " File: ")
		if !named {
			continue
		}
		edit := EditFromDiff(path, body+"\n")
		switch verb {
		case "Add":
			edit.Op = Write
		case "Delete":
			edit.Op = Delete
		}
		if moved, ok := strings.CutPrefix(body, "Move to: "); ok {
			edits = append(edits, Edit{Path: path, Op: Delete})
			edit.Path, _, _ = strings.Cut(moved, "\n")
		}
		edits = append(edits, edit)
	}
	return edits
}

// WordQuestion gives a multiple-choice question as the Text of a Question call.
func WordQuestion(question string, options []string) string {
	if len(options) == 0 {
		return question
	}
	return question + " (" + strings.Join(options, " / ") + ")"
}
