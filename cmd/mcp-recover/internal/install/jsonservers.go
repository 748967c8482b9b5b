package install

import (
	"fmt"
	"slices"

	"github.com/tailscale/hujson"
)

// jsonServers is the dialect of the clients that keep their servers in a JSON object.
type jsonServers struct {
	key         string
	comments    bool // the client accepts comments
	commandList bool // "command" holds the program and its arguments; there is no "args"
}

func (j jsonServers) list(config []byte) ([]server, error) {
	doc, err := parseJSON(config, j.comments)
	if err != nil {
		return nil, err
	}
	all := member(&doc.root, j.key)
	if all == nil || all.Value.Kind() == 'n' {
		return nil, nil
	}
	object, isObject := all.Value.(*hujson.Object)
	if !isObject {
		return nil, fmt.Errorf("%q is not an object", j.key)
	}
	servers := make([]server, len(object.Members))
	for i, m := range object.Members {
		enabled := member(&m.Value, "enabled")
		servers[i] = server{name: text(&m.Name), command: j.command(&m.Value), disabled: enabled != nil && enabled.Value.Kind() == 'f'}
	}
	return servers, nil
}

func (j jsonServers) command(entry *hujson.Value) []string {
	var command []string
	words := member(entry, "command")
	if !j.commandList {
		if text(words) == "" {
			return nil
		}
		command, words = []string{text(words)}, member(entry, "args")
	}
	for _, word := range elements(words) {
		command = append(command, text(&word))
	}
	return command
}

func (j jsonServers) update(config []byte, s server) ([]byte, error) {
	doc, err := parseJSON(config, j.comments)
	if err != nil {
		return nil, err
	}
	entry := member(member(&doc.root, j.key), s.name)
	switch {
	case member(entry, "command") == nil:
		return nil, fmt.Errorf("it has no command for %s", s.name)
	case j.commandList:
		doc.set(entry, 3, "command", s.command)
	default:
		if old := j.command(entry); len(old) == 0 || !slices.Equal(old[1:], s.command[1:]) {
			doc.set(entry, 3, "args", s.command[1:])
		}
		doc.set(entry, 3, "command", s.command[0])
	}
	return doc.bytes(), nil
}

func (j jsonServers) remove(config []byte, serverName string) ([]byte, error) {
	doc, err := parseJSON(config, j.comments)
	if err != nil {
		return nil, err
	}
	all := member(&doc.root, j.key)
	for member(all, serverName) != nil {
		if _, err := drop(all, serverName); err != nil {
			return nil, err
		}
	}
	return doc.bytes(), nil
}
