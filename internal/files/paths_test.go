package files

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

const (
	composed   = "mar\u00e9e"
	decomposed = "mare\u0301e"
)

func TestCleanGivesOneSpelling(t *testing.T) {
	for recorded, want := range map[string]string{
		"":                      "",
		"/a/./b/../c/":          "/a/c",
		`/a/b\c`:                `/a/b\c`,
		"/c/x":                  "/c/x",
		"//":                    "/",
		`c:\Tides\..\Moon\`:     "C:/Moon",
		`C:\`:                   "C:/",
		"/c:/Tides":             "C:/Tides",
		`\\?\c:\Tides`:          "C:/Tides",
		`\\.\C:\Tides`:          "C:/Tides",
		"//?/C:/Tides":          "C:/Tides",
		`\\?\UNC\nas\share\a`:   "//nas/share/a",
		`\\nas\share\a\..\b\`:   "//nas/share/b",
		"///nas//share":         "//nas/share",
		`1:\not\a\drive/../two`: "two",
	} {
		if got := CleanPath(recorded); got != want {
			t.Errorf("Clean(%q) = %q, want %q", recorded, got, want)
		}
	}
}

func TestJoinReadsAPathAsItsFoldersSystemWould(t *testing.T) {
	for _, test := range []struct{ dir, recorded, want string }{
		{"/p", "a/../b", "/p/b"},
		{"/", "a", "/a"},
		{"/p", "/c/x", "/c/x"},
		{"/p", `d:\x`, "D:/x"},
		{"/p", "", "/p"},
		{"", "a/./b", "a/b"},
		{"C:/p", `a\b`, "C:/p/a/b"},
		{"C:/p", "/d/Tides/a", "D:/Tides/a"},
		{"C:/p", "/c", "C:/"},
		{"C:/p", "/mnt/c/p/a", "C:/p/a"},
		{"C:/p", "/cygdrive/c/p", "C:/p"},
		{"C:/p", "/tmp/a", "/tmp/a"},
		{"C:/p", `\\?\C:\q`, "C:/q"},
		{"C:/p", `\\nas\share`, "//nas/share"},
		{"//nas/share", `a\b`, "//nas/share/a/b"},
	} {
		if got := JoinPath(test.dir, test.recorded); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestUnder(t *testing.T) {
	for _, test := range []struct {
		dir, file string
		onMac     bool
		want      string // "" if it is not under dir
	}{
		{dir: "/p", file: "/p", want: "."},
		{dir: "/p/", file: "/p/a/b", want: "a/b"},
		{dir: "/", file: "/", want: "."},
		{dir: "/", file: "/a", want: "a"},
		{dir: "docs", file: "docs/a", want: "a"},
		{dir: "/", file: "a"},
		{dir: "/", file: "C:/a"},
		{dir: "/", file: "//nas/a"},
		{dir: "/p", file: "/p2"},
		{dir: "/p/a", file: "/p"},
		{dir: "/p", file: "/p/../q"},
		{dir: "", file: ""},
		{dir: "/P", file: "/p/a"},
		{dir: "/P", file: "/p/A", onMac: true, want: "A"},
		{dir: "/" + composed, file: "/" + decomposed + "/" + decomposed, want: decomposed},
		{dir: "/" + composed, file: "/maree"},
		{dir: `C:\MAR` + "\u00c9E", file: "c:/" + decomposed + "/A", want: "A"},
		{dir: `C:\`, file: `c:\a`, want: "a"},
		{dir: `C:\`, file: "/c", want: "."},
		{dir: `C:\Tides`, file: "/c/tides/a", want: "a"},
		{dir: "/mnt/c/Tides", file: `\\?\C:\tides\a`, want: "a"},
		{dir: `C:\Tides`, file: "/d/Tides/a"},
		{dir: `C:\Tides`, file: "/Tides/a"},
		{dir: "/c/Tides", file: "/mnt/c/Tides"},
		{dir: `\\NAS\share`, file: `\\?\UNC\nas\Share\a`, want: "a"},
	} {
		if got, ok := under(CleanPath(test.dir), CleanPath(test.file), test.onMac); got != test.want || ok != (test.want != "") {
			t.Errorf("%+v: got %q, %t", test, got, ok)
		}
	}
}

func TestCleanASCIIPathsCostNoAllocation(t *testing.T) {
	allocations := testing.AllocsPerRun(10, func() {
		Under("/home/a/tides", "/home/a/tides/b.go")
		Under("C:/Tides", "/mnt/c/tides/b.go")
		SamePath("//nas/share", "//nas/other")
		JoinPath("/home/a", "/home/a/b.go")
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func checkLaws(t *testing.T, a, b string) {
	clean := CleanPath(a)
	if a != "" && !SamePath(a, a) {
		t.Errorf("%q differs from itself", a)
	}
	if SamePath(a, b) != SamePath(b, a) {
		t.Errorf("Same(%q, %q) depends on the order", a, b)
	}
	if strings.HasPrefix(clean, "/") || hasDrive(clean) {
		if rel, ok := Under(clean, JoinPath(clean, "name")); !ok || rel != "name" {
			t.Errorf("a file joined to %q is not under it: %q", clean, rel)
		}
	}
}

func TestLawsHoldForGeneratedPaths(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	starts := []string{"", "/", "c:/", `C:\`, "/c/", "/mnt/c/", `\\?\C:\`, `\\nas\`}
	parts := []string{"a", "A", "/", "/", `\`, "..", ".", " ", composed, decomposed}
	generate := func() string {
		var path strings.Builder
		path.WriteString(starts[random.IntN(len(starts))])
		for range random.IntN(5) {
			path.WriteString(parts[random.IntN(len(parts))])
		}
		return path.String()
	}
	for range 5000 {
		checkLaws(t, generate(), generate())
	}
}

func FuzzSame(f *testing.F) {
	f.Add(`\\?\C:\a`, "/mnt/c/A")
	f.Add("/"+composed, "/"+decomposed)
	f.Fuzz(func(t *testing.T, a, b string) {
		if SamePath(a, b) != SamePath(b, a) {
			t.Errorf("Same(%q, %q) depends on the order", a, b)
		}
	})
}

func TestResolveFollowsALinkedFolderEvenToAFileThatIsGone(t *testing.T) {
	base := Resolve(t.TempDir())
	target := filepath.Join(base, "target")
	link := filepath.Join(base, "link")
	if err := os.MkdirAll(filepath.Join(target, "docs"), 0o755); err != nil {
		t.Fatal(err)
	}
	if runtime.GOOS == "windows" {
		if err := exec.Command("cmd", "/c", "mklink", "/J", link, target).Run(); err != nil {
			t.Skip("cannot make a junction:", err)
		}
	} else if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	for _, rest := range []string{"", "docs", "docs/gone/a.md"} {
		if got := Resolve(filepath.Join(link, rest)); got != filepath.Join(target, rest) {
			t.Errorf("%q: got %q", rest, got)
		}
	}
	for _, unchanged := range []string{"", "gone", "//nas/share", "Q:/gone"} {
		if got := ResolveRecorded(unchanged); got != unchanged {
			t.Errorf("%q: got %q", unchanged, got)
		}
	}
}

func TestWithinTrustsAnotherSpellingOnlyIfTheDiskDoes(t *testing.T) {
	base := t.TempDir()
	root := filepath.Join(base, composed)
	twin := filepath.Join(base, decomposed)
	if err := os.Mkdir(root, 0o755); err != nil {
		t.Fatal(err)
	}
	oneFolder := os.Mkdir(twin, 0o755) != nil // as on macOS
	if _, ok := Within(root, filepath.Join(twin, "a")); ok != oneFolder {
		t.Errorf("got %t", ok)
	}
	if rel, ok := Within(root, filepath.Join(root, "a", "b")); !ok || rel != filepath.Join("a", "b") {
		t.Errorf("got %q, %t", rel, ok)
	}
	if _, ok := Within(root, root+"2"); ok {
		t.Error("a sibling is inside")
	}
}

func BenchmarkUnder(b *testing.B) {
	for b.Loop() {
		Under("/home/someone/code/almanac", "/home/someone/code/almanac/internal/tide/height.go")
	}
}
