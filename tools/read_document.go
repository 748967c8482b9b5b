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
func (c *call) readDocument(ctx context.Context, args schemas.ReadEvidenceArgs, visit search.Visit) error {
	folder, path := c.locateDocument(args.Path)
	home := c.Workspace
	if folder != home.Root {
		home = host.Workspace{Dir: folder, Root: folder}
	}
	if err := notes.MayQuote(ctx, c.Env, home, path); err != nil {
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
func (c *call) locateDocument(given string) (folder, path string) {
	if !filepath.IsAbs(given) && exists(filepath.Join(c.Workspace.Root, given)) {
		return c.Workspace.Root, given
	}
	for _, index := range notes.MemoryPaths(c.Env, c.Workspace) {
		folder = filepath.Dir(index)
		for _, candidate := range []string{c.Env.Absolute(given), filepath.Join(folder, given), filepath.Join(folder, linkedFile(given))} {
			if _, inside := files.Within(folder, candidate); inside && candidate != folder && exists(candidate) {
				return folder, candidate
			}
		}
	}
	return c.Workspace.Root, given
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
