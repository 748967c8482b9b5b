package install

import "slices"

// workspaceArgs name the project, since an editor may start the server outside it.
var workspaceArgs = []string{"--workspace", "${workspaceFolder}"}

// SnippetPlace says where an editor's user pastes the Snippet. It is "" for other clients.
func (t Target) SnippetPlace() string { return t.settings.Servers.Snippet }

// Snippet returns a settings file that lists the server and nothing else.
func (t Target) Snippet(options Options) ([]byte, error) {
	return t.dialect().add(nil, server{name: name, command: slices.Concat([]string{options.Program}, workspaceArgs, options.Args)})
}
