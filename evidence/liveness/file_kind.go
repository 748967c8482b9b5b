package liveness

import (
	"path"
	"slices"
	"strings"
	"sync"

	"mcp-recover/evidence/clients"
)

// fileKind is what a file's name says about a write to it.
type fileKind int

// The kinds of file.
const (
	otherFile    fileKind = iota // data or output, which may or may not be somebody's work
	sourceFile                   // code, configuration or documentation
	logFile                      // written by whatever runs
	databaseFile                 // written by whatever uses it
	toolState                    // swap files, caches and the like, which are never the project's work
)

var (
	sourceExtensions = strings.Fields(`.go .py .pyi .ipynb .js .jsx .mjs .cjs .ts .tsx .vue .svelte .astro .rs .c .h .cc .cpp .hpp .m .mm .cs .fs
		.java .kt .kts .scala .clj .gradle .swift .rb .php .pl .lua .r .jl .ex .exs .erl .hs .ml .zig .dart .sh .bash .ps1 .bat .sql .proto .graphql .tf
		.html .css .scss .md .mdx .rst .tex .json .yaml .yml .toml .xml .ini .mod`)
	sourceNames = strings.Fields(`makefile dockerfile gemfile rakefile justfile cmakelists.txt requirements.txt`)

	// byName is tried in order, on the lower-case name.
	byName = []struct {
		kind     fileKind
		patterns []string
	}{
		{toolState, strings.Fields(`.*.sw? *.swp *.kate-swp *~ .#* #*# .~lock.* ~$* *.pid *.sock *.pyc *.tsbuildinfo .ds_store .eslintcache`)},
		{logFile, strings.Fields(`*.log *.log.* *.out *.err log log.txt`)},
		{databaseFile, strings.Fields(`*.db *.db3 *.sqlite *.sqlite3 *.duckdb *.rdb *.aof *.mdb *.ldb *.wal *-wal *-shm *-journal`)},
	}
	logFolders = []string{"log", "logs"}

	// cacheFolders hold tools' state at any depth.
	cacheFolders = strings.Fields(`.git .hg .svn .jj .idea .vs .cache node_modules __pycache__ .venv .tox .pytest_cache .mypy_cache .ruff_cache
		.next .nuxt .svelte-kit .turbo .vite .parcel-cache .gradle .wrangler`)
	// homeFolders hold it at the top, where the workspace is a home folder.
	homeFolders = []string{".local", ".config"}

	stateFolders = sync.OnceValue(func() []string { return slices.Concat(cacheFolders, clients.StateFolders()) })
)

// kindOf judges a slash-separated path, relative to the workspace's root, by its name.
func kindOf(rel string) fileKind {
	if inStateFolder(rel) {
		return toolState
	}
	name := strings.ToLower(path.Base(rel))
	isSource := slices.Contains(sourceExtensions, path.Ext(name)) || slices.Contains(sourceNames, name)
	for _, row := range byName {
		// audit.log.ts is code, but .#audit.ts is an editor's.
		if (row.kind == toolState || !isSource) && matchesAny(row.patterns, name) {
			return row.kind
		}
	}
	switch {
	case isSource:
		return sourceFile
	case slices.Contains(logFolders, path.Base(path.Dir(rel))):
		return logFile
	}
	return otherFile
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

// inStateFolder reports whether rel is, or lies in, a folder of tools' state.
func inStateFolder(rel string) bool {
	for name := range strings.SplitSeq(rel, "/") {
		if slices.Contains(stateFolders(), name) {
			return true
		}
	}
	top, _, _ := strings.Cut(rel, "/")
	return slices.Contains(homeFolders, top)
}

// MayBeWork is false for a log, a database and a tool's state, which are written without anyone's working.
func MayBeWork(rel string) bool {
	kind := kindOf(rel)
	return kind == sourceFile || kind == otherFile
}
