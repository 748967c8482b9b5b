package tools

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/document"
	"mcp-recover/evidence/memory"
	"mcp-recover/evidence/recovery"
	"mcp-recover/schemas"
)

func (s *Service) readDocument(c call, args schemas.ReadEvidenceArgs, visit recovery.Visit) error {
	root, path := c.workspace.Root, args.Path
	if slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(path)), "/"), ".git") {
		return errors.New("path: git's own files are not documents")
	}
	for _, own := range memory.Paths(s.Env, c.workspace) {
		if s.absolute(path) == own {
			root, path = filepath.Dir(own), own
		}
	}
	part, err := document.Read(root, path, document.Selector{Heading: args.Heading, Lines: args.Lines})
	if err == nil {
		visit(schemas.Fragment{Ref: fmt.Sprintf("lines %d-%d of %d", part.First, part.Last, part.Total), Kind: schemas.FragmentDocument, Text: part.Text})
	}
	return err
}
