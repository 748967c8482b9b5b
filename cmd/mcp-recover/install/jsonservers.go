package install

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"mcp-recover/cmd/mcp-recover/install/jsonedit"
	"mcp-recover/evidence/clients"
)

// jsonServers is the dialect of the clients that keep their servers in a JSON object.
type jsonServers struct {
	clients.Servers
	comments bool
	newer    bool // a new entry goes where newer versions put theirs
}

// editJSON applies change to a file's content. Content that it does not change comes back as it was.
func editJSON(config []byte, comments bool, change func(root jsonedit.Node) error) ([]byte, error) {
	doc, err := jsonedit.Parse(config, comments)
	if err != nil {
		return nil, err
	}
	before := doc.Bytes()
	if err := change(doc.Root()); err != nil {
		return nil, err
	}
	if after := doc.Bytes(); !slices.Equal(before, after) {
		return after, nil
	}
	return config, nil
}

// A layout is where a file has an object of servers, and what an entry needs there.
type layout struct {
	keys  []string
	needs []clients.Field
}

// layouts returns the newer one first.
func (j jsonServers) layouts() []layout {
	usual := layout{keys: []string{j.Key}, needs: j.Needs}
	if j.Newer == nil {
		return []layout{usual}
	}
	return []layout{{keys: []string{j.Key, j.Newer.Key}, needs: j.Newer.Needs}, usual}
}

func (j jsonServers) list(config []byte) ([]server, error) {
	doc, err := jsonedit.Parse(config, j.comments)
	if err != nil {
		return nil, err
	}
	var servers []server
	for _, place := range j.layouts() {
		all := doc.Root().Get(place.keys...)
		if all.Exists() && !all.IsObject() {
			return nil, fmt.Errorf("%q is not an object", strings.Join(place.keys, "."))
		}
		for _, key := range all.Keys() {
			servers = append(servers, j.read(key, all.Get(key), place.needs))
		}
	}
	return servers, nil
}

func (j jsonServers) read(serverName string, entry jsonedit.Node, needs []clients.Field) server {
	s := server{
		name:     serverName,
		command:  j.command(entry),
		disabled: entry.Get("enabled").Is("false") || entry.Get("disabled").Is("true"),
	}
	for _, field := range needs {
		if !entry.Get(field.Key).Exists() {
			s.lacks = append(s.lacks, field.Key)
		}
	}
	return s
}

// commandHolder allows for Cline's own `mcp add`, which puts the command a level down.
func commandHolder(entry jsonedit.Node) jsonedit.Node {
	if transport := entry.Get("transport"); transport.IsObject() {
		return transport
	}
	return entry
}

func (j jsonServers) command(entry jsonedit.Node) []string {
	holder := commandHolder(entry)
	if j.Format == clients.CommandList {
		return holder.Get("command").Texts()
	}
	if holder.Get("command").Text() == "" {
		return nil
	}
	return append([]string{holder.Get("command").Text()}, holder.Get("args").Texts()...)
}

func (j jsonServers) add(config []byte, s server) ([]byte, error) {
	return editJSON(config, j.comments, func(root jsonedit.Node) error {
		layouts := j.layouts()
		place := layouts[len(layouts)-1]
		if j.newer {
			place = layouts[0]
		}
		entry, err := root.Object(append(place.keys, s.name)...)
		if err != nil {
			return err
		}
		if j.Type != "" {
			entry.Set("type", j.Type)
		}
		j.fill(entry, s.command, place.needs)
		return nil
	})
}

func (j jsonServers) update(config []byte, s server) ([]byte, error) {
	return editJSON(config, j.comments, func(root jsonedit.Node) error {
		for _, place := range j.layouts() {
			if entry := root.Get(place.keys...).Get(s.name); len(j.command(entry)) > 0 {
				j.fill(entry, s.command, place.needs)
				return nil
			}
		}
		return fmt.Errorf("it has no command for %s", s.name)
	})
}

// fill sets only what differs, so that the rest keeps its layout.
func (j jsonServers) fill(entry jsonedit.Node, command []string, needs []clients.Field) {
	old := j.command(entry)
	holder := commandHolder(entry)
	switch {
	case slices.Equal(old, command):
	case j.Format == clients.CommandList:
		holder.Set("command", command)
	default:
		holder.Set("command", command[0])
		if len(old) == 0 || !slices.Equal(old[1:], command[1:]) {
			holder.Set("args", command[1:])
		}
	}
	for _, field := range needs {
		if !entry.Get(field.Key).Exists() {
			entry.Set(field.Key, json.RawMessage(field.JSON))
		}
	}
}

func (j jsonServers) remove(config []byte, serverName string) ([]byte, error) {
	return editJSON(config, j.comments, func(root jsonedit.Node) error {
		for _, place := range j.layouts() {
			all := root.Get(place.keys...)
			if !slices.Contains(all.Keys(), serverName) {
				continue
			}
			all.Remove(serverName)
			if !j.KeyRequired {
				root.Prune(place.keys...)
			}
		}
		return nil
	})
}
