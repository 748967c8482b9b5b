#!/usr/bin/env node
// Runs this platform's mcp-recover, which npm has installed as an optional dependency.
"use strict";

const { spawn } = require("node:child_process");
const { signals } = require("node:os").constants;

const onWindows = process.platform === "win32";
const platformPackage = `mcp-recover-${process.platform}-${process.arch}`;

function fail(message) {
  console.error(`mcp-recover: ${message}`);
  process.exit(1);
}

function findProgram() {
  try {
    return require.resolve(`${platformPackage}/bin/mcp-recover${onWindows ? ".exe" : ""}`);
  } catch {
    return fail(`the package ${platformPackage} is missing: optional dependencies were left out, or this platform has no build`);
  }
}

const child = spawn(findProgram(), process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(error.message));

// Windows tells the whole console of Ctrl+C, and kill() there would give the program no time to finish.
const passedOn = onWindows ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
for (const signal of passedOn) {
  process.on(signal, () => onWindows || child.kill(signal));
}

child.on("exit", (status, signal) => {
  if (signal === null) {
    process.exit(status);
  }
  // End as the program did. The status is for a signal that Node ignores.
  process.exitCode = 128 + signals[signal];
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
