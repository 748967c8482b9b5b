package install

import (
	"io"
	"os"
	"testing"
)

func TestAProgramInAPackageCacheIsCopied(t *testing.T) {
	const (
		inPackage = "node_modules/mcp-recover-linux-x64/bin/mcp-recover"
		copied    = ".local/share/mcp-recover/mcp-recover"
	)
	for _, c := range []struct{ executable, variable, want string }{
		{".npm/_npx/3f9a/" + inPackage, "", copied},
		{".cache/pnpm/dlx/3f9a/" + inPackage, "", copied},
		{"tmp/bunx-1000-mcp-recover@latest/" + inPackage, "", copied},
		{"project/" + inPackage, "npm_command=exec", copied},
		{"global/lib/" + inPackage, "", "global/lib/" + inPackage},
		{"dlx/bin/mcp-recover", "npm_command=exec", "dlx/bin/mcp-recover"},
	} {
		h := newHome(t, map[string]string{c.executable: "new", copied: "old"})
		h.env.Vars = append(h.env.Vars, c.variable)
		program, err := Locate(h.env, h.path(c.executable))
		if err != nil || program.Path != h.path(c.want) || (program.source != "") != (c.want == copied) {
			t.Fatalf("%s gave %+v (%v)", c.executable, program, err)
		}
		if c.want != copied {
			continue
		}
		h.must(program.copy())
		h.want(copied, "new")
		if again, _ := Locate(h.env, h.path(c.executable)); again.source != "" {
			t.Errorf("%s would be copied again", c.executable)
		}
		h.must(Setup{Out: io.Discard}.RemoveCopy(h.env))
		if left, _ := os.ReadDir(h.path(".local/share")); len(left) > 0 {
			t.Errorf("%v is left", left)
		}
	}
}
