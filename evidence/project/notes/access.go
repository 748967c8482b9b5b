package notes

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/git"
	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
	"mcp-recover/internal/redact"
	"mcp-recover/internal/text"
)

// Why a file of the workspace is not quoted.
var (
	errGitFile    = errors.New("git's own files are not documents")
	errSecretFile = errors.New("may hold credentials, so it is not opened")
	ErrIgnored    = errors.New("git ignores it, so it may be private and is not opened")
)

// workingDocument matches the paths of the plans, handoffs, streams and indexes that results name. People often have git ignore them.
var workingDocument = text.Regexp(`(?i)(?:^|[/_.-])(?:plans?|progress|findings|tasks|todo|handoffs?|handover|recover|context|index|openspec)(?:[/_.-].*)?\.md$|/progress\.json$|ctx/manifest\.yaml$`)

// MayQuote returns the reason why a file in the workspace must not be quoted,
// or nil. The tools may run unasked, so they keep to what a project shares.
// A file that is missing or outside is left for its reader to complain of.
func MayQuote(ctx context.Context, env host.Env, ws host.Workspace, file string) error {
	resolved, err := files.Confine(ws.Root, file)
	if err != nil {
		return nil
	}
	rel, _ := files.Within(files.Resolve(ws.Root), resolved)
	switch {
	case slices.Contains(foldedParts(rel), ".git"):
		return errGitFile
	case redact.IsSecretFile(file) || redact.IsSecretFile(resolved):
		return errSecretFile
	case isWorkingDocument(rel):
		return nil
	}
	if repo := git.Open(env, ws); repo != nil && len(repo.Ignored(ctx, rel)) > 0 {
		return ErrIgnored
	}
	return nil
}

func isWorkingDocument(rel string) bool {
	isInstruction := hasInstructionName(rel) && strings.HasPrefix(fold(path.Ext(rel)), ".md")
	return isInstruction || slices.Contains(clients.Instructions(), path.Base(rel)) || workingDocument().MatchString(rel)
}
