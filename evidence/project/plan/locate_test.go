package plan

import (
	"slices"
	"testing"

	"mcp-recover/evidence/host"
	"mcp-recover/internal/files"
	"mcp-recover/internal/fixture"
)

func TestWhatIsNotTextIsNamedAndNotCalledMissing(t *testing.T) {
	root := files.Resolve(t.TempDir())
	var want []string
	for _, name := range []string{".planning/.active_plan", planName, progressName} {
		if err := files.WriteUnsynced(root, name, []byte("mar\xe9e")); err != nil {
			t.Fatal(err)
		}
		want = append(want, name+": not UTF-8 text at line 1; save it as UTF-8")
	}
	var remarks host.Remarks
	if found := Load(host.Env{}, host.Workspace{Dir: root, Root: root}, &remarks); found != (Found{}) || !slices.Equal(fixture.Skipped(remarks), want) {
		t.Errorf("%+v, %+v", found, remarks)
	}
}
