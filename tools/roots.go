package tools

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

// An editor may start the server in the home folder, in / or in a folder of its own.
// Its roots, the folders that it has open, then say which project a call is about.

const (
	rootsTimeLimit = 2 * time.Second
	rootsKey       = "roots" // names the request in a result, and the answer in the repeated call
	maxOtherRoots  = 240     // bytes of a warning

	noProjectWarning = "`workspace` is needed: the server was started in the home folder, an application's or at the top of the disk, not in a project. " +
		"Unless the work is really there, call again with `workspace` set to the project's folder."
	otherRootsWarning = "The client has several folders open, and this is about the first. For another, pass it as `workspace`: "
)

// lacksProject reports whether a call would fall back on a working directory that is seldom a project.
func (s *Service) lacksProject(common schemas.Common) bool {
	ws, err := host.Locate(s.Env.Dir, s.Env.Home)
	if err != nil || s.namedWorkspace(common) != "" {
		return false
	}
	home := files.Resolve(s.Env.Home)
	isTop := filepath.Dir(ws.Dir) == ws.Dir
	return isTop || files.SamePath(ws.Dir, home) || !ws.InGit && belongsToApplication(ws.Dir, home)
}

var (
	// applicationData matches a path, relative to the home folder, where applications keep their own files.
	applicationData = text.Regexp(`^(?:\.[^/]|(?:AppData|Library|Applications|snap)/)`)
	// applicationFolder matches the places where applications are installed.
	applicationFolder = text.Regexp(`^/(?:usr/(?:share|lib)|snap|nix/store|tmp/\.mount_)|\.app/Contents|^.:/(?:Program Files|Windows/)`)
)

func belongsToApplication(dir, home string) bool {
	if rel, inHome := files.Within(home, dir); inHome && applicationData().MatchString(filepath.ToSlash(rel)) {
		return true
	}
	// VS Code and its forks have this file, wherever they were unpacked.
	return applicationFolder().MatchString(filepath.ToSlash(dir)) || exists(filepath.Join(dir, "resources", "app", "product.json"))
}

// chooseRoot picks the workspace among the client's folders. With none, the
// call goes ahead in the working directory, where some people do work.
func chooseRoot(folders []string) (folder, warning string) {
	switch len(folders) {
	case 0:
		return "", noProjectWarning
	case 1:
		return folders[0], ""
	}
	return folders[0], otherRootsWarning + text.Redacted(strings.Join(folders[1:], ", "), maxOtherRoots)
}

// mustBeAskedForRoots reports whether to answer with a request for them. The
// client then repeats the call with its roots, and is not asked a second time.
func (c mcpClient) mustBeAskedForRoots(request mcp.CallToolRequest) bool {
	return c.offersRoots && c.isModern && request.Params.RequestState == "" && request.Params.InputResponses == nil
}

// folders lists the client's roots that are folders on this machine.
func (c mcpClient) folders(ctx context.Context, request mcp.CallToolRequest) []string {
	listed := server.RootsResponse(request.Params.InputResponses, rootsKey)
	if c.offersRoots && !c.isModern {
		limited, cancel := context.WithTimeout(ctx, rootsTimeLimit)
		defer cancel()
		// A client that fails to answer is treated as one without roots.
		listed, _ = server.ServerFromContext(ctx).RequestRoots(limited, mcp.ListRootsRequest{})
	}
	if listed == nil {
		return nil
	}
	var folders []string
	for _, root := range listed.Roots {
		path := localPath(root.URI, runtime.GOOS)
		if info, err := os.Stat(path); err == nil && info.IsDir() && !slices.Contains(folders, path) {
			folders = append(folders, path)
		}
	}
	return folders
}

// localPath returns the path that a file: URI names on a system, or "".
func localPath(uri, system string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" {
		return ""
	}
	onThisHost := parsed.Host == "" || parsed.Host == "localhost"
	switch {
	case system != "windows" && onThisHost:
		return parsed.Path
	case system != "windows":
		return ""
	case onThisHost: // file:///c%3A/work
		return strings.ReplaceAll(strings.TrimPrefix(parsed.Path, "/"), "/", `\`)
	}
	return strings.ReplaceAll("//"+parsed.Host+parsed.Path, "/", `\`)
}
