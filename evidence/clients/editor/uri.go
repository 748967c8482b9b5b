package editor

import (
	"encoding/hex"
	"net/url"
	"strings"

	"mcp-recover/internal/files"
	"mcp-recover/internal/jsonl"
)

// Location is a file or folder that an editor named by a URI.
type Location struct {
	Path   string // "" if the URI names no file, as for an unsaved buffer
	Remote string // such as ssh-remote+host or wsl+Ubuntu; "" for the editor's own machine
}

// Locate reads a URI in either stored form: a string, or an object of its parts.
func Locate(uri jsonl.Value) Location {
	if uri.IsString() {
		return ParseURI(uri.Text())
	}
	return locationOf(uri.Get("scheme").Text(), uri.Get("authority").Text(), uri.Get("path").Text())
}

// ParseURI reads a URI's text. net/url would refuse the escapes in a remote's name.
func ParseURI(uri string) Location {
	scheme, rest, _ := strings.Cut(uri, "://")
	authority, path, hasPath := strings.Cut(rest, "/")
	if !hasPath {
		return Location{}
	}
	return locationOf(scheme, unescape(authority), unescape("/"+path))
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return strings.ToValidUTF8(plain, "\uFFFD")
	}
	return text
}

func locationOf(scheme, authority, path string) Location {
	switch {
	case scheme == "vscode-remote":
		return Location{Path: CleanPath(path), Remote: authority}
	case scheme != "file":
		return Location{}
	case authority != "":
		return Location{Path: files.CleanPath("//" + authority + path)} // a network share
	}
	return Location{Path: CleanPath(path)}
}

// CleanPath is files.CleanPath for an editor's paths, which may have a slash before a drive: /c:/x.
func CleanPath(path string) string {
	if len(path) > 2 && path[0] == '/' && path[2] == ':' {
		path = path[1:] + "/"
	}
	return files.CleanPath(path)
}

// hostFolder returns the folder that a dev container was opened from, or "".
// The remote's name holds it in hex, by itself or inside JSON.
func (l Location) hostFolder() string {
	encoded, isContainer := strings.CutPrefix(l.Remote, "dev-container+")
	decoded, err := hex.DecodeString(encoded)
	if !isContainer || err != nil {
		return ""
	}
	if settings, err := jsonl.Parse(decoded); err == nil {
		return CleanPath(settings.Get("hostPath").Text())
	}
	return CleanPath(strings.ToValidUTF8(string(decoded), "\uFFFD"))
}
