package qwencode

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/evidence/history"
	"mcp-recover/internal/jsonl"
)

func (s source) Find(ctx context.Context, scope history.Scope) history.Listing {
	root := s.root()
	listing := history.Listing{Installed: kit.Installed(root)}
	moved := s.home.Var("QWEN_RUNTIME_DIR")
	if moved == "" && listing.Installed {
		moved = kit.Setting(filepath.Join(root, "settings.json"), "advanced", "runtimeOutputDir")
	}
	// Sessions from before the history was moved are still in the root.
	folders := slices.Compact(append(kit.ConfiguredFolders(s.home, scope, moved), root))
	listing.Root = filepath.Join(folders[0], "projects")
	if !listing.Installed && moved == "" {
		return listing
	}
	for _, folder := range folders {
		findUnder(ctx, folder, scope, &listing)
	}
	listing.Installed = listing.Installed || len(listing.Sessions) > 0
	listing.Sessions = kit.NewestCopies(listing.Sessions)
	return listing
}

func findUnder(ctx context.Context, root string, scope history.Scope, listing *history.Listing) {
	walker := kit.Walker{Root: root, Listing: listing}
	_, projects := walker.List(ctx, filepath.Join(root, "projects"))
	var files []string
	for _, project := range projects {
		chats := filepath.Join(project, "chats")
		active, subfolders := walker.List(ctx, chats)
		files = append(files, active...)
		if archive := filepath.Join(chats, "archive"); slices.Contains(subfolders, archive) {
			archived, _ := walker.List(ctx, archive)
			files = append(files, archived...)
		}
	}
	files = slices.DeleteFunc(files, func(file string) bool {
		return !scope.AdmitsID(filepath.Base(file)) || strings.HasSuffix(file, ".ledger.jsonl")
	})
	kit.AddFindings(listing, kit.InspectAll(ctx, files, func(file string) kit.Finding {
		return inspect(ctx, file, scope)
	})...)
}

func inspect(ctx context.Context, file string, scope history.Scope) kit.Finding {
	// A record's folder comes before its words, so another project's file is passed over after a glance.
	const glance = 1024
	head, _ := jsonl.Start(file, glance)
	if dir := jsonl.Peek(head, "cwd"); dir != "" && isFiledUnder(file, dir) && !scope.AdmitsDir(dir) {
		return kit.Finding{}
	}
	start, problems := readStart(ctx, file)
	if start.id == "" {
		return kit.Finding{Problems: problems}
	}
	dir, admitted := kit.DirInScope(scope, start.dir, folderAfterMove(file, start.dir))
	if !admitted || !scope.AdmitsID(start.id) {
		return kit.Finding{}
	}
	return kit.Finding{Session: newSession(file, start, dir)}
}

func newSession(file string, start start, dir string) history.Session {
	session := history.Session{
		Client:     client,
		ID:         start.id,
		Path:       file,
		Dir:        dir,
		Modified:   kit.LastTime(file),
		Resume:     "qwen --resume " + start.id,
		Unattended: start.isUnattended,
	}
	// A child in the background goes on after its parent's last record.
	for _, child := range childFiles(file, start.dir, start.id) {
		session.Modified = kit.Later(session.Modified, kit.LastTime(child))
	}
	return session
}

// start is what a chat file's first records say about its session. It has no header.
type start struct {
	id           string
	dir          string
	isUnattended bool
}

// readStart returns a start without an id, and says why, if the file is no chat of Qwen Code's.
func readStart(ctx context.Context, file string) (found start, problems []string) {
	const patience = 50
	isEmpty := true
	problems = kit.ScanStart(ctx, file, patience, func(record jsonl.Value) bool {
		isEmpty = false
		if !isOwnRecord(record) {
			return false
		}
		if found.id == "" {
			found.id = record.Get("sessionId").Text()
			found.dir = record.Get("cwd").Text()
		}
		found.isUnattended = found.isUnattended || showsNoUser(record)
		return !record.Get("type").Is("system")
	})
	if !isEmpty && !history.ValidID(found.id) {
		return start{}, append(problems, file+": it does not begin with a chat's records")
	}
	return found, problems
}

// isOwnRecord tells a record of the main conversation from a child's, and from Claude Code's, whose envelope is alike.
func isOwnRecord(record jsonl.Value) bool {
	hasEnvelope := record.Get("uuid").IsString() && record.Get("sessionId").IsString() && record.Get("cwd").IsString()
	hasContent := record.Get("message", "parts").Exists() || record.Get("systemPayload").Exists()
	return hasEnvelope && hasContent && !record.Get("isSidechain").Bool()
}

// showsNoUser reports whether one of the first records says that an agent or a schedule started the session.
func showsNoUser(record jsonl.Value) bool {
	subtype := record.Get("subtype")
	return subtype.Is("parent_session") || subtype.Is("cron") || record.Get("systemPayload", "sourceType").Is("scheduled_task")
}

// folderAfterMove returns the folder that /cd took a session to, or "". The command moves the file, too.
func folderAfterMove(file, launch string) string {
	if isFiledUnder(file, launch) {
		return ""
	}
	edges, err := jsonl.OpenEdges(file, 0)
	if err != nil {
		return ""
	}
	defer edges.Close()
	for record := range edges.Backward() {
		if dir := record.Get("cwd"); dir.IsString() {
			return dir.Text()
		}
	}
	return ""
}

func isFiledUnder(file, dir string) bool {
	return strings.EqualFold(filepath.Base(projectOf(file)), slugOf(dir))
}

// projectOf returns the folder under projects/ that holds a chat file.
func projectOf(file string) string {
	chats := filepath.Dir(file)
	if filepath.Base(chats) == "archive" {
		chats = filepath.Dir(chats)
	}
	return filepath.Dir(chats)
}

// slugOf returns the name under projects/ for a folder: /srv/my.app gives -srv-my-app.
func slugOf(dir string) string {
	var slug strings.Builder
	for _, char := range dir {
		isLetter := 'a' <= char && char <= 'z' || 'A' <= char && char <= 'Z'
		if isLetter || '0' <= char && char <= '9' {
			slug.WriteRune(char)
		} else {
			slug.WriteString("--"[:utf16.RuneLen(char)]) // the client counts as JavaScript does
		}
	}
	return slug.String()
}
