package notes

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
)

// A note quotes history. Where an agent loads it unasked, the quotes would become orders.

// conventionalNames mark instructions for any client: as a folder (.kiro/steering/),
// a file (.junie/guidelines.md) or a file's type (review.prompt.md).
var conventionalNames = []string{
	"agent", "agents", "subagents", "microagents", "droids",
	"chatmode", "chatmodes", "modes", "output-styles",
	"command", "commands", "workflows",
	"conventions", "guidelines", "steering",
	"instructions",
	"memory", "memories", "memory-bank",
	"prompt", "prompts",
	"rule", "rules",
	"skill", "skills",
}

// otherAgents keep a folder (.windsurf/) or a file (WARP.md) in projects, and have no row in the table of clients.
var otherAgents = []string{
	"agent", "agents", "aiassistant", "aider", "amazonq", "amp", "augment", "codebuddy", "continue", "crush", "devin", "goose",
	"iflow", "junie", "kilocode", "kiro", "openhands", "qoder", "tabnine", "trae", "warp", "windsurf",
}

// maxLinkDepth is how far below an instruction folder links are looked for, as in .claude/skills/name/SKILL.md.
const maxLinkDepth = 3

// isForAgents reports whether an agent may take the file for instructions.
// written is its absolute path as given, and resolved the same without links.
func isForAgents(env host.Env, ws host.Workspace, written, resolved string) bool {
	if hasInstructionName(ws.Rel(written)) || hasInstructionName(ws.Rel(resolved)) || liesInAgentFolder(ws.Root) {
		return true
	}
	folders := slices.Concat(ws.Folders(), host.Workspace{Dir: filepath.Dir(resolved), Root: ws.Root}.Folders())
	slices.Sort(folders)
	places := configuredFolders(env)
	for _, folder := range slices.Compact(folders) {
		places = append(places, placesNamedIn(ws.Root, folder)...)
	}
	return slices.ContainsFunc(places, func(place string) bool {
		// A place that holds the whole workspace, such as a link to "..", singles out no file.
		return holds(place, resolved) && !holds(place, ws.Root)
	})
}

// hasInstructionName judges a slash-separated path by its parts, at any depth and in any letter case.
func hasInstructionName(rel string) bool {
	parts := foldedParts(rel)
	whole := "/" + strings.Join(parts, "/") + "/"
	isKnown := slices.ContainsFunc(clients.Instructions(), func(known string) bool { return strings.Contains(whole, "/"+fold(known)+"/") })
	return isKnown || slices.ContainsFunc(parts, func(part string) bool { return isAgentFolder(part) || isConventional(part) })
}

func isAgentFolder(part string) bool {
	name, hidden := strings.CutPrefix(part, ".")
	return hidden && (slices.Contains(clients.StateFolders(), part) || slices.Contains(otherAgents, name) || strings.HasSuffix(name, "rules"))
}

func isConventional(part string) bool {
	name, isMarkdown := strings.CutSuffix(part, ".md")
	if !isMarkdown {
		return slices.Contains(conventionalNames, strings.TrimPrefix(name, "."))
	}
	// Agents name their file after themselves, with variants such as QWEN.local.md.
	words := strings.Split(name, ".")
	return isAgentFolder("."+words[0]) || slices.ContainsFunc(words, func(word string) bool { return slices.Contains(conventionalNames, word) })
}

// liesInAgentFolder is true of a workspace such as ~/.claude/commands, but not of a checkout in ~/.codex/worktrees.
func liesInAgentFolder(root string) bool {
	for _, part := range slices.Backward(foldedParts(root)) {
		if part == "worktrees" {
			return false
		}
		if isAgentFolder(part) {
			return true
		}
	}
	return false
}

// configuredFolders are the clients' own folders where a variable has moved them.
func configuredFolders(env host.Env) []string {
	var folders []string
	for _, client := range clients.All() {
		for _, variable := range client.Variables {
			if folder := env.Get(variable); filepath.IsAbs(folder) {
				folders = append(folders, resolveLinks(folder))
			}
		}
	}
	return folders
}

// placesNamedIn returns what the instructions in a folder link to or import.
func placesNamedIn(root, folder string) []string {
	var places []string
	tree := os.DirFS(folder)
	_ = fs.WalkDir(tree, ".", func(rel string, entry fs.DirEntry, err error) error {
		if err != nil || rel == "." {
			return nil
		}
		full := filepath.Join(folder, rel)
		instructs := hasInstructionName(rel)
		if entry.IsDir() {
			mayHoldSome := instructs || rel == ".github"
			if !mayHoldSome || strings.Count(rel, "/") >= maxLinkDepth {
				return fs.SkipDir
			}
			return nil
		}
		if instructs && entry.Type() == fs.ModeSymlink {
			places = append(places, resolveLinks(full))
		}
		if instructs && fold(path.Ext(rel)) == ".md" {
			places = append(places, importsOf(root, full)...)
		}
		return nil
	})
	return places
}

// importsOf returns the Markdown files that an instruction file pulls in with "@notes/more.md".
func importsOf(root, file string) []string {
	// An agent reads past bytes that are not text, so they must not hide an import.
	data, _, _ := files.ReadBytes(root, file)
	decoded, _ := files.Decode(data)
	var imports []string
	for word := range strings.FieldsSeq(cmp.Or(decoded, string(data))) {
		name, marked := strings.CutPrefix(strings.TrimRight(word, ".,;:)"), "@")
		if marked && fold(path.Ext(name)) == ".md" {
			imports = append(imports, resolveLinks(filepath.Join(filepath.Dir(file), name)))
		}
	}
	return imports
}

// maxLinks ends a loop of links.
const maxLinks = 40

// resolveLinks returns where a file written at an absolute path would land.
// Unlike filepath.EvalSymlinks it follows links to what does not exist yet.
func resolveLinks(path string) string {
	missing := ""
	for links := 0; links < maxLinks && path != filepath.Dir(path); {
		if resolved, err := files.ResolveExisting(path); err == nil {
			return filepath.Join(resolved, missing)
		}
		target, err := os.Readlink(path)
		if err != nil {
			missing = filepath.Join(filepath.Base(path), missing)
			path = filepath.Dir(path)
			continue
		}
		path = files.Absolute(files.Resolve(filepath.Dir(path)), target)
		links++
	}
	return filepath.Join(path, missing)
}

func inWorkingTree(root, path string) bool {
	rel, inside := files.Within(root, path)
	return inside && !slices.Contains(foldedParts(rel), ".git")
}

// holds reports whether path is place or lies under it, in any letter case.
func holds(place, path string) bool {
	_, inside := files.Within(fold(place), fold(path))
	return inside
}

// foldedParts splits a path into names as the most lenient file system compares
// them: without letter case, and without the dots and spaces that Windows drops.
func foldedParts(path string) []string {
	parts := strings.Split(fold(filepath.ToSlash(path)), "/")
	for i, part := range parts {
		parts[i] = strings.TrimRight(strings.TrimSpace(part), ". ")
	}
	return parts
}

func fold(text string) string { return strings.ToLower(strings.ToUpper(text)) }
