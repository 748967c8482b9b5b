#!/bin/sh
# Uses the npm tarballs and this platform's bundle as a user would, in empty folders and without a registry.
set -eu
dist=$(cd "${1:?usage: check-packages.sh DIST}" && pwd)
scripts=$(cd "$(dirname "$0")" && pwd)
scratch=$(cd "$(mktemp -d)" && pwd -P)
trap 'rm -rf "$scratch"' EXIT
version=$(node -p 'require(process.argv[1]).version' "$dist/metadata.json")
platform=mcp-recover-$(node -p 'process.platform + "-" + process.arch')
launcher_tarball=$dist/npm/mcp-recover-$version.tgz

fail() {
	echo "FAIL: $*" >&2
	exit 1
}

# as_user COMMAND...: runs it in the sample home, where npm has an empty cache and no network.
as_user() {
	env -i HOME="$scratch/home" PATH="$PATH" npm_config_offline=true npm_config_loglevel=error npm_config_update_notifier=false "$@"
}

# recovers WHAT COMMAND...: the server that COMMAND starts must recover the sample session over MCP.
recovers() {
	what=$1
	shift
	as_user "$@" >"$scratch/out" <<-'END'
		{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"check","version":"1"}}}
		{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"recover_session","arguments":{}}}
	END
	grep -qF '"first_unperformed":{"text":"Get npm test passing"' "$scratch/out" || fail "$what answered: $(cat "$scratch/out")"
	echo "ok: $what recovers the session"
}

"$scripts/sample-home.sh" "$scratch/home"

# The overrides stand in for a registry: npm is offered every platform, and has to choose.
mkdir "$scratch/empty"
cd "$scratch/empty"
tar -xzOf "$launcher_tarball" package/package.json | node -e '
	const { optionalDependencies, version } = JSON.parse(fs.readFileSync(0));
	const tarballs = Object.keys(optionalDependencies).map((name) => [name, `file:${process.argv[1]}/${name}-${version}.tgz`]);
	fs.writeFileSync("package.json", JSON.stringify({ overrides: Object.fromEntries(tarballs) }));
' "$dist/npm"
as_user npm install --no-audit --no-fund "$launcher_tarball" >/dev/null
installed=$(find node_modules -type d -name 'mcp-recover-*' -exec basename {} \;)
[ "$installed" = "$platform" ] || fail "npm installed $installed"
! grep -q hasInstallScript package-lock.json || fail "a package has an install script"
echo "ok: npm installs $platform alone, and runs no script"

launcher=$scratch/empty/node_modules/.bin/mcp-recover
cd "$scratch/home/textkit"
recovers "the npm package" "$launcher"

status=0
as_user "$launcher" no-such-command 2>"$scratch/err" || status=$?
[ "$status" = 1 ] && grep -q no-such-command "$scratch/err" || fail "a bad command gave status $status"
echo "ok: the launcher passes on stderr and the exit status"

# The server's stdin stays open, so only the signal can end it. The pipe closes once both processes have gone.
as_user node -e '
	const ending = (command, signal) => new Promise((resolve) => {
		const server = child_process.spawn(command, { stdio: ["pipe", "pipe", "ignore"] });
		const heldOpen = server.stdin;
		server.stdin = null;
		heldOpen.write(JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" }) + "\n");
		server.stdout.once("data", () => server.kill(signal));
		server.on("close", (status, cause) => resolve(cause ?? status));
	});
	(async () => {
		setTimeout(() => assert.fail("the server outlived a signal"), 60_000);
		for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
			assert.equal(await ending(process.argv[1], signal), await ending(process.argv[2], signal), signal);
		}
		process.exit();
	})();
' "$launcher" "$scratch/empty/node_modules/$platform/bin/mcp-recover"
echo "ok: a signal ends the launcher as it ends the program"

as_user npx --yes --package "$launcher_tarball" --package "$dist/npm/$platform-$version.tgz" mcp-recover install cursor --write >/dev/null
rm -r "$scratch/home/.npm"
registered=$(node -p 'require(process.argv[1]).mcpServers["mcp-recover"].command' "$scratch/home/.cursor/mcp.json")
recovers "what npx registered, once its cache is gone," "$registered"

bundle_tool() { npx --yes --loglevel error @anthropic-ai/mcpb@2.1.2 "$@" >/dev/null; }
bundle_tool unpack "$dist/mcpb/$platform-$version.mcpb" "$scratch/bundle"
bundle_tool validate "$scratch/bundle/manifest.json"
command=$(node -p 'require(process.argv[1] + "/manifest.json").server.mcp_config.command.replace("${__dirname}", process.argv[1])' "$scratch/bundle")
recovers "the bundle" "$command"
