#!/usr/bin/env node
// Packs the programs that GoReleaser has built as npm tarballs and MCP bundles. It publishes nothing.
// Run it in the checkout, after GoReleaser. The results are in dist/npm and dist/mcpb.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

const name = "mcp-recover";
const description = "Tells a coding agent what another one was doing when it stopped.";
const bundleTool = "@anthropic-ai/mcpb@2.1.2";

// Node's names for Go's systems and processors.
const systems = { linux: "linux", darwin: "darwin", windows: "win32" };
const processors = { amd64: "x64", arm64: "arm64" };

const readJSON = (file) => JSON.parse(fs.readFileSync(file, "utf8"));
const writeJSON = (file, value) => fs.writeFileSync(file, JSON.stringify(value, null, 2) + "\n");
const run = (program, ...args) => execFileSync(program, args, { stdio: ["ignore", "ignore", "inherit"] });

const { version } = readJSON("dist/metadata.json");
const { author, keywords } = readJSON("plugin/.claude-plugin/plugin.json");
const builds = readJSON("dist/artifacts.json")
  .filter((artifact) => artifact.type === "Binary")
  .map((artifact) => ({ file: artifact.path, os: systems[artifact.goos], cpu: processors[artifact.goarch] }));

const platformName = (build) => `${name}-${build.os}-${build.cpu}`;

// stage makes a folder with one executable in bin/, and the licence if there is one.
function stage(folderName, executable) {
  const folder = path.resolve("dist/stage", folderName);
  const entry = `bin/${path.basename(executable)}`;
  fs.mkdirSync(path.join(folder, "bin"), { recursive: true });
  fs.copyFileSync(executable, path.join(folder, entry));
  fs.chmodSync(path.join(folder, entry), 0o755);
  for (const licence of fs.readdirSync(".").filter((file) => file.startsWith("LICENSE"))) {
    fs.copyFileSync(licence, path.join(folder, licence));
  }
  return { folder, entry };
}

function packForNpm(folder, manifest) {
  writeJSON(path.join(folder, "package.json"), manifest);
  run("npm", "pack", folder, "--pack-destination", "dist/npm", "--loglevel", "error");
}

function packPlatform(build) {
  const { folder } = stage(platformName(build), build.file);
  packForNpm(folder, {
    name: platformName(build),
    version,
    description: `The ${name} program for ${build.os} on ${build.cpu}. Install ${name} instead.`,
    os: [build.os],
    cpu: [build.cpu],
    preferUnplugged: true, // Yarn must not leave the program inside a zip file
  });
}

function packLauncher() {
  const { folder, entry } = stage(name, "packaging/npm/launcher.js");
  fs.copyFileSync("README.md", path.join(folder, "README.md"));
  fs.cpSync("docs", path.join(folder, "docs"), { recursive: true });
  packForNpm(folder, {
    name,
    version,
    description,
    keywords: ["mcp", ...keywords],
    bin: { [name]: entry },
    engines: { node: ">=18" },
    optionalDependencies: Object.fromEntries(builds.map((build) => [platformName(build), version])),
  });
}

// A manifest can choose a program by system but not by processor, so each platform has its own bundle.
function packBundle(build) {
  const { folder, entry } = stage(`${platformName(build)}-bundle`, build.file);
  writeJSON(path.join(folder, "manifest.json"), {
    manifest_version: "0.3",
    name,
    version,
    description,
    author,
    keywords,
    server: { type: "binary", entry_point: entry, mcp_config: { command: "${__dirname}/" + entry, args: [] } },
    tools_generated: true,
    prompts_generated: true,
    compatibility: { platforms: [build.os] },
  });
  // The tool validates the manifest before it packs.
  run("npx", "--yes", "--loglevel", "error", bundleTool, "pack", folder, `dist/mcpb/${platformName(build)}-${version}.mcpb`);
}

for (const folder of ["dist/stage", "dist/npm", "dist/mcpb"]) {
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder);
}
builds.forEach(packPlatform);
packLauncher();
builds.forEach(packBundle);
fs.rmSync("dist/stage", { recursive: true });
console.log(`Packed ${builds.length} platform(s) into dist/npm and dist/mcpb.`);
