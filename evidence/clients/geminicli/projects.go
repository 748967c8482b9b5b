package geminicli

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"mcp-recover/evidence/clients/kit"
	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
)

// projects maps the name of a folder under tmp/, a slug or a hash, to its launch folder, which chat files do not record.
type projects func() map[string]string

// projects can undo a hash only by trying folders: the registered ones, and those at or above a guess.
func (s source) projects(root string, guesses []string) projects {
	return sync.OnceValue(func() map[string]string {
		names := map[string]string{}
		for _, dir := range append(slices.Clone(guesses), s.workingDir) {
			for ; names[hashOf(dir)] == "" && dir != ""; dir = filepath.Dir(dir) {
				names[hashOf(dir)] = dir
			}
		}
		for dir, slug := range kit.ReadJSON(root, "projects.json").Get("projects").Fields() {
			names[slug.Text()] = dir
			names[hashOf(dir)] = dir
		}
		return names
	})
}

func hashOf(dir string) string {
	sum := sha256.Sum256([]byte(dir))
	return hex.EncodeToString(sum[:])
}

// dirOf returns "" where the launch folder cannot be told.
func (p projects) dirOf(project string) string {
	if marker, _, err := files.Open(project, ".project_root"); err == nil {
		defer marker.Close()
		if dir, _ := io.ReadAll(io.LimitReader(marker, 4096)); len(dir) > 0 {
			return strings.TrimSpace(string(dir))
		}
	}
	return p()[filepath.Base(project)]
}

// folderByHash finds the launch folder of a chat from another machine among the folders of the paths near
// its start. If the hash fits none, it is the folder that an edit's relative path was taken from.
func folderByHash(chat, hash string) (likely string) {
	const reach = 1 << 20
	const keyEnd = `ath"` // of path, file_path, filePath and the like
	start, _ := jsonl.Start(chat, int(min(sizeOf(chat), reach)))
	previous := ""
	for piece := range bytes.SplitSeq(start, []byte(keyEnd)) {
		recorded := jsonl.Peek(append([]byte(`""`), piece[:min(len(piece), 1024)]...), "")
		for dir := recorded; dir != ""; dir = dir[:max(strings.LastIndexAny(dir, `/\`), 0)] {
			if hashOf(dir) == hash {
				return dir
			}
		}
		recorded = files.CleanPath(recorded)
		if dir, wasRelative := strings.CutSuffix(recorded, "/"+previous); wasRelative && previous != "" {
			likely = cmp.Or(likely, dir)
		}
		previous = recorded
	}
	return likely
}
