package render

import (
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	format "github.com/go-git/go-git/v5/plumbing/format/diff"
	"github.com/go-git/go-git/v5/utils/diff"

	"mcp-recover/evidence/restore"
)

// patch is the difference between two texts, in the form that go-git's encoder takes.
type patch []format.Chunk

func patchBetween(before, after string) patch {
	operations := [...]format.Operation{format.Delete, format.Equal, format.Add}
	var chunks patch
	for _, part := range diff.DoWithTimeout(before, after, restore.DiffTime) {
		chunks = append(chunks, chunk{part.Text, operations[part.Type+1]})
	}
	return chunks
}

// count returns how many lines the patch adds, or takes out.
func (p patch) count(operation format.Operation) int {
	lines := 0
	for _, part := range p {
		if part.Type() == operation {
			lines += strings.Count(strings.TrimSuffix(part.Content(), "\n"), "\n") + 1
		}
	}
	return lines
}

// hunks returns a unified diff without its header.
func (p patch) hunks() string {
	const context = 2
	var out strings.Builder
	_ = format.NewUnifiedEncoder(&out, context).Encode(p) // it writes to memory
	if _, hunks, found := strings.Cut(out.String(), "\n@@ "); found {
		return "@@ " + hunks
	}
	return ""
}

func (p patch) FilePatches() []format.FilePatch { return []format.FilePatch{p} }
func (p patch) Chunks() []format.Chunk          { return p }
func (patch) Message() string                   { return "" }
func (patch) IsBinary() bool                    { return false }
func (patch) Files() (from, to format.File)     { return side{0}, side{1} }

type chunk struct {
	text      string
	operation format.Operation
}

func (c chunk) Content() string        { return c.text }
func (c chunk) Type() format.Operation { return c.operation }

// side stands in for a file in the header, which is not shown.
type side plumbing.Hash

func (s side) Hash() plumbing.Hash   { return plumbing.Hash(s) }
func (side) Mode() filemode.FileMode { return filemode.Regular }
func (side) Path() string            { return "file" }
