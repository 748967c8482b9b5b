package launch

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcp-recover/evidence/clients"
	"mcp-recover/evidence/history"
	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
)

// An Installed client has its terminal program on PATH.
type Installed struct {
	clients.Client
	Path string
}

// Find looks for a client's program. The error says why the client cannot be started.
func Find(env host.Env, wanted clients.Client) (Installed, error) {
	if wanted.Start.Program == "" {
		return Installed{}, fmt.Errorf("%s cannot be started from a terminal with a prompt; paste it what `mcp-recover continue --print` writes", wanted.Title)
	}
	path, found := env.Program(wanted.Start.Program)
	if !found {
		return Installed{}, fmt.Errorf("%s is not installed: there is no %s on PATH", wanted.Title, wanted.Start.Program)
	}
	return Installed{wanted, path}, nil
}

// FindAll returns the clients that can be started.
func FindAll(env host.Env) (all []Installed) {
	for _, row := range clients.All() {
		if found, err := Find(env, row); err == nil {
			all = append(all, found)
		}
	}
	return all
}

// An Opening is what a client is started with. Any field but Dir may be empty.
type Opening struct {
	Dir string
	// resume are the arguments that reopen a session.
	resume []string
	// Prompt is the user's own.
	Prompt string
	// Handover is a prompt of recovered text. It goes by a private file, since every user of the machine can read a command line.
	Handover string
	// Pointer returns the few words that stand for Handover, given how the client should be told of the file.
	Pointer func(file string) string
	// Args are the user's arguments for the client.
	Args []string
}

// CanReopen reports whether the client's program can reopen a session.
func (c Installed) CanReopen(session history.Session) bool {
	return session.Client == c.ID && !session.Expired && len(session.Resume) > 0 && session.Resume[0] == c.Start.Program
}

// Reopen makes the opening that of a session which the client CanReopen.
func (o *Opening) Reopen(session history.Session) {
	o.resume = session.Resume[1:]
	// A client looks for a session among those of the folder that it is started in.
	if info, err := os.Stat(session.Dir); err == nil && info.IsDir() {
		o.Dir = session.Dir
	}
}

// saveHandover writes the text into a new private folder, and returns the file. The caller removes the folder.
func saveHandover(text string) (file string, err error) {
	folder, err := os.MkdirTemp("", history.HandoverFolder)
	if err == nil {
		// Clients compare the path of a granted folder with real ones.
		file, err = filepath.Abs(filepath.Join(files.Resolve(folder), history.HandoverFile))
	}
	if err == nil {
		err = os.WriteFile(file, []byte(text+"\n"), 0o600)
	}
	if err != nil {
		_ = os.RemoveAll(folder) // It may never have been made.
		return "", fmt.Errorf("cannot keep the prompt in a temporary file: %w", err)
	}
	return file, nil
}

// arguments puts the user's last, where a flag that takes a list cannot swallow the prompt.
// file holds the opening's Handover.
func (c Installed) arguments(o Opening, file string) []string {
	args := slices.Clone(o.resume)
	switch {
	case file != "":
		pointer := o.Pointer(mention(c.Start.Mention, o.Dir, file))
		if isShim(c.Path) {
			pointer = strings.ReplaceAll(pointer, "\n", " ")
		}
		args = append(args, c.Start.Arguments(pointer)...)
		if grant := c.Start.Grant.Argument; grant != "" {
			args = append(args, strings.ReplaceAll(grant, "{folder}", filepath.Dir(file)))
		}
	case o.Prompt != "":
		args = append(args, c.Start.Arguments(o.Prompt)...)
	}
	return append(args, o.Args...)
}

// mention leaves a path as it is if a client would end it early. The agent then reads the file itself.
func mention(way clients.Mention, dir, file string) string {
	slashed := filepath.ToSlash(file)
	switch {
	case strings.ContainsAny(slashed, " \t,;!?()[]{}'\"`\\"):
	case way == clients.ByPath:
		return "@" + slashed
	case way == clients.FromProject && strings.HasPrefix(slashed, "/"):
		// Above the root is the root, so this leads to the file from both.
		return "@" + strings.Repeat("/..", strings.Count(dir, "/")) + slashed
	}
	return file
}

// environment makes the client a session of its own: under another's markers, Claude Code keeps no transcript.
func (c Installed) environment(env host.Env, dir, file string) host.Env {
	dropped := append(clients.Markers(), "PWD")
	vars := slices.DeleteFunc(slices.Clone(env.Vars), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(dropped, name)
	})
	// A variable that the user has set stands, at the price of a question.
	name, value, _ := strings.Cut(c.Start.Grant.Variable, "=")
	if file != "" && name != "" && env.Get(name) == "" {
		quoted, _ := json.Marshal(filepath.Dir(file)) // A string always encodes.
		vars = append(vars, name+"="+strings.ReplaceAll(value, "{folder}", string(quoted[1:len(quoted)-1])))
	}
	vars = append(vars, "PWD="+dir) // Some clients trust it over their working directory.
	env.Vars = vars
	env.Dir = dir
	return env
}
