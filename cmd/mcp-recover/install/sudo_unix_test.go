//go:build unix

package install

import (
	"os"
	"syscall"
	"testing"
)

func TestUnderSudoTheUserOwnsWhatIsMade(t *testing.T) {
	const user = 4242
	h := newHome(t, nil, "claude")
	if os.Geteuid() != 0 || os.Chown(h.env.Home, user, user) != nil {
		t.Skip("only root can give a folder away")
	}
	h.install("claude", Options{Hooks: true})
	h.want("calls", "")
	for _, made := range []string{".claude.json", ".claude", ".claude/settings.json"} {
		info, err := os.Stat(h.path(made))
		h.must(err)
		if owner := info.Sys().(*syscall.Stat_t).Uid; owner != user {
			t.Errorf("%s belongs to %d", made, owner)
		}
	}
}
