package tools

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"mcp-recover/evidence/host"
	"mcp-recover/evidence/project/notes"
	"mcp-recover/evidence/search"
	"mcp-recover/internal/files"
	"mcp-recover/schemas"
)

// readDocument is read_evidence for a file of the workspace, or of the project's memory folder.
func (s *Service) readDocument(ctx context.Context, c call, args schemas.ReadEvidenceArgs, visit search.Visit) error {
	folder, path := s.locateDocument(c.workspace, args.Path)
	home := c.workspace
	if folder != home.Root {
		home = host.Workspace{Dir: folder, Root: folder}
	}
	if err := notes.MayQuote(ctx, s.Env, home, path); err != nil {
		return fmt.Errorf("path: %.200s: %w", args.Path, err)
	}
	part, err := notes.ReadPart(folder, path, notes.Selector{Heading: args.Heading, Lines: args.Lines})
	if err != nil {
		return err
	}
	visit(schemas.Fragment{Ref: fmt.Sprintf("lines %d-%d of %d", part.First, part.Last, part.Total), Kind: schemas.FragmentDocument, Text: part.Text})
	return nil
}

// locateDocument returns a document's path and the folder that it may not leave.
// A relative path that the workspace does not have may be a link in MEMORY.md.
func (s *Service) locateDocument(ws host.Workspace, given string) (folder, path string) {
	if !filepath.IsAbs(given) && exists(filepath.Join(ws.Root, given)) {
		return ws.Root, given
	}
	for _, index := range notes.MemoryPaths(s.Env, ws) {
		folder = filepath.Dir(index)
		for _, candidate := range []string{s.absolute(given), filepath.Join(folder, given), filepath.Join(folder, linkedFile(given))} {
			if _, inside := files.Within(folder, candidate); inside && candidate != folder && exists(candidate) {
				return folder, candidate
			}
		}
	}
	return ws.Root, given
}

// linkedFile reads a Markdown link's target: "my%20notes.md#top" is "my notes.md".
func linkedFile(target string) string {
	if link, err := url.Parse(target); err == nil {
		return link.Path
	}
	return target
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
