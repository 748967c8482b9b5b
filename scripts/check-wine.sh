#!/bin/sh
# Runs the Windows build, and the tests of the code that differs on Windows, under wine.
# Arguments replace the list of packages and go to go test. On Debian it needs:
#   apt-get install --no-install-recommends wine wine64 binutils-mingw-w64-x86-64
set -eu
cd "$(dirname "$0")/.."

for program in go git wine wineserver x86_64-w64-mingw32-as x86_64-w64-mingw32-ld; do
	if ! command -v "$program" >/dev/null; then
		echo "check-wine: $program is missing. It needs Go, git, and Debian's wine, wine64 and binutils-mingw-w64-x86-64." >&2
		exit 1
	fi
done

scratch=$(mktemp -d)
export WINEPREFIX="$scratch/prefix"
trap 'wineserver -k || true; wineserver -w; rm -rf "$scratch"' EXIT # only this prefix's server
trap 'exit 1' HUP INT TERM
mkdir "$scratch/home" "$WINEPREFIX"

# Wine gets a scratch home and none of the caller's variables. Go keeps its own, for its caches.
# The overrides keep wine from downloading Mono and Gecko, and from making desktop entries.
cat >"$scratch/wine" <<END
#!/bin/sh
exec env -i HOME='$scratch/home' PATH="\$PATH" LC_ALL=C.UTF-8 WINEPREFIX='$WINEPREFIX' WINEDEBUG=-all \\
	WINEPATH='C:\bin' WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' "\$@"
END
chmod +x "$scratch/wine"
"$scratch/wine" wineserver --persistent
if ! "$scratch/wine" wine wineboot --init >"$scratch/boot.log" 2>&1; then
	cat "$scratch/boot.log" >&2
	exit 1
fi
"$scratch/wine" wine winecfg -v win10 >"$scratch/boot.log" 2>&1
"$scratch/wine" wine --version 2>/dev/null

# Go's runtime takes its random numbers from a DLL that wine 8 lacks.
library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
if [ ! -e "$library" ]; then
	printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$scratch/forward.def"
	x86_64-w64-mingw32-as -o "$scratch/empty.o" /dev/null
	x86_64-w64-mingw32-ld --shared --entry 0 -o "$library" "$scratch/empty.o" "$scratch/forward.def"
fi

# Wine 8 also lacks the newer way to delete a file, and says so in a way that Go does not expect.
# Go has a switch for the older way, which an overlay turns on in all that is built here.
printf 'package windows\n\nfunc init() { TestDeleteatFallback = true }\n' >"$scratch/delete.go"
printf '{"Replace": {"%s": "%s"}}\n' "$(go env GOROOT)/src/internal/syscall/windows/wine_windows.go" "$scratch/delete.go" >"$scratch/overlay.json"

export CGO_ENABLED=0 GOOS=windows GOARCH=amd64 GOFLAGS="-overlay=$scratch/overlay.json"
go build -o "$WINEPREFIX/drive_c/bin/mcp-recover.exe" ./cmd/mcp-recover
# Debian has no git.exe, so a stand-in passes each command to the host's git.
go test -c -tags proof -ldflags "-X 'mcp-recover/proof.drives=$WINEPREFIX/dosdevices'" -o "$WINEPREFIX/drive_c/bin/git.exe" ./proof

# Wine 8 reports that it has made a symlink or a junction, and makes none.
skipped='TestResolveFollowsALinkedFolder|TestALinkIsFollowedToItsLog|TestInstructionsReachedAnotherWay|TestLinksInMemory|TestLinksStayInside|BecameALinkToTheRoot'
# The host's git records a worktree by the host's path.
skipped="$skipped|TestThisWorktreeComesFirst"
# Sixty goroutines that poll one lock starve wineserver. The proof has twelve processes do it.
skipped="$skipped|TestParallelAddsLoseNothing"

if [ $# -eq 0 ]; then
	set -- ./proof ./cmd/mcp-recover/install ./cmd/mcp-recover/launch ./evidence/git ./evidence/host ./evidence/liveness \
		./evidence/project/compact ./internal/files ./internal/jsonl ./internal/sqlite
fi
go test -tags proof -count=1 -vet=off -timeout 30m -skip "$skipped" -exec "$scratch/wine wine" "$@"
