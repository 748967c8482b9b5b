package git

import (
	"fmt"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	gogit "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"mcp-recover/internal/files"
)

// statusFromGoGit stands in where git is missing or refuses the repository.
func (r *Repo) statusFromGoGit() (Status, error) {
	repository, err := gogit.Open(withoutSubmodules{r.newStorage()}, osfs.New(r.root))
	if err != nil {
		return Status{}, err
	}
	tree, err := repository.Worktree()
	if err != nil {
		return Status{}, err
	}
	tree.Excludes = r.excludes()
	entries, err := tree.Status()
	if err != nil {
		return Status{}, fmt.Errorf("go-git status: %w", err)
	}
	stashLog, _ := files.Read(r.commonDir, "logs/"+stashRef)
	status := Status{Stashes: strings.Count(stashLog.Text, "\n")}
	for path, entry := range entries {
		if entry.Staging != gogit.Unmodified || entry.Worktree != gogit.Unmodified {
			status.Changes = append(status.Changes, Change{Path: path, Untracked: entry.Worktree == gogit.Untracked})
		}
	}
	return status, nil
}

// withoutSubmodules hides submodules from go-git, whose status would create the repository of one that is not yet cloned.
type withoutSubmodules struct{ *filesystem.Storage }

func (s withoutSubmodules) Config() (*config.Config, error) {
	settings, err := s.Storage.Config()
	if err == nil {
		clear(settings.Submodules)
	}
	return settings, err
}
