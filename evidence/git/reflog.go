package git

import (
	"bufio"
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcp-recover/internal/files"
)

// HeadMove is one step of HEAD from a commit to another.
type HeadMove struct {
	At       time.Time // to the second
	From, To string    // commit ids; From is "" for the first commit
	Action   string    // in git's words, such as "reset: moving to HEAD~1"
}

// HeadMoves lists how HEAD has moved after since, oldest first. Unlike Log it
// shows a move to an old commit. It is empty if HEAD is back on the commit that
// it was on at since, and in a repository that keeps no reflog.
func (r *Repo) HeadMoves(ctx context.Context, since time.Time) []HeadMove {
	entries := r.reflog(ctx, r.gitDir, "HEAD", since)
	var moves []HeadMove
	for i, entry := range entries {
		// Renaming the current branch is logged as a move to nothing, and then one from nothing.
		if i > 0 && entries[i-1].To == "" {
			entry.From = entries[i-1].From
		}
		if entry.To != "" && entry.From != entry.To {
			moves = append(moves, entry)
		}
	}
	if len(moves) == 0 || moves[0].From == moves[len(moves)-1].To {
		return nil
	}
	return moves
}

// BranchesLeft names what HEAD was switched away from after since, the latest first. One may be a commit's id.
func (r *Repo) BranchesLeft(ctx context.Context, since time.Time) []string {
	var left []string
	for _, entry := range slices.Backward(r.reflog(ctx, r.gitDir, "HEAD", since)) {
		move, isSwitch := strings.CutPrefix(entry.Action, "checkout: moving from ")
		if from, _, _ := strings.Cut(move, " "); isSwitch && !slices.Contains(left, from) {
			left = append(left, from)
		}
	}
	return left
}

// reflog returns a ref's log after since, oldest first. dir is the git folder that holds the ref.
func (r *Repo) reflog(ctx context.Context, dir, ref string, since time.Time) []HeadMove {
	if r.usesReftable() {
		return r.reflogFromGit(ctx, ref, since)
	}
	entries, _ := withinLimit(ctx, r, func() ([]HeadMove, error) {
		file, _, err := files.OpenRegular(filepath.Join(dir, "logs", ref))
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return parseReflog(file, since), nil
	})
	return entries
}

// parseReflog reads lines of the form "OLD NEW name <address> SECONDS ZONE\tmessage", and passes over damaged ones.
func parseReflog(log io.Reader, since time.Time) []HeadMove {
	var entries []HeadMove
	lines := bufio.NewReader(log)
	for {
		line, err := lines.ReadString('\n')
		if err != nil {
			return entries
		}
		header, message, _ := strings.Cut(line, "\t")
		fields := strings.Fields(header)
		if len(fields) < 5 {
			continue
		}
		if at := unixTime(fields[len(fields)-2]); at.After(since) {
			entries = append(entries, HeadMove{at, idOrNone(fields[0]), idOrNone(fields[1]), strings.TrimSpace(message)})
		}
	}
}

// idOrNone turns the id of all zeros, which stands for no commit, into "".
func idOrNone(id string) string {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}

func (r *Repo) reflogFromGit(ctx context.Context, ref string, since time.Time) []HeadMove {
	output, _ := r.git(ctx, "log", "-z", "--walk-reflogs", "--date=unix", "--format=%H %gd %gs", ref, "--")
	var entries []HeadMove
	var previous string
	for _, entry := range slices.Backward(splitNul(output)) {
		id, rest, _ := strings.Cut(entry, " ")
		_, rest, _ = strings.Cut(rest, "@{")
		seconds, message, _ := strings.Cut(rest, "} ")
		if at := unixTime(seconds); at.After(since) {
			entries = append(entries, HeadMove{at, previous, id, message})
		}
		previous = id
	}
	return entries
}
