package copilotcli

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/history"
	"mcp-recover/internal/files"
	"mcp-recover/internal/sqlite"
)

func changesTodos(query string) bool {
	words := strings.FieldsFunc(strings.ToLower(query), func(char rune) bool { return char != '_' && (char < 'a' || char > 'z') })
	writes := func(word string) bool {
		return word == "insert" || word == "update" || word == "delete" || word == "replace"
	}
	return slices.Contains(words, "todos") && slices.ContainsFunc(words, writes)
}

// readTodos returns the list as it stands now, or nil if it cannot be read. The
// log has only the model's SQL, and recovered text is never run, so this one
// state is sent for every statement that changed the list.
func (r *reader) readTodos(ctx context.Context, folder string) (steps []history.Step) {
	const name = "session.db"
	var path string
	err := fs.ErrNotExist
	if folder != "" {
		path, err = files.Confine(folder, name)
	}
	if err == nil {
		err = sqlite.File{Path: path, Tables: []string{"todos"}, MayCopy: true}.ReadSettled(ctx, func(db *sqlite.DB) error {
			steps = []history.Step{}
			return db.Each("SELECT title, status FROM todos ORDER BY rowid LIMIT 1000", func(row sqlite.Row) error {
				step := history.Step{Text: row.Text(0)}
				step.Status, step.Removed = history.StepStatus(row.Text(1))
				steps = append(steps, step)
				return nil
			})
		})
	}
	switch {
	case err == nil:
		return steps
	case errors.Is(err, fs.ErrNotExist):
		r.Inaccessible("the todo list: " + name + " is not beside the transcript")
	default:
		r.Problem(filepath.Join(folder, name), err)
	}
	return nil
}
