package host

import (
	"path"
	"slices"
	"strings"
)

var (
	// servers run until they are stopped, unless given a word of oneOffWords.
	servers = strings.Fields(`vite next-server nodemon webpack-dev-server http-server live-server browser-sync storybook
		uvicorn gunicorn hypercorn daphne streamlit jupyter-lab jupyter-notebook puma php-fpm caddy nginx httpd
		postgres postmaster mysqld mariadbd mongod redis-server valkey-server memcached minio
		air watchexec entr cargo-watch watch ptw`)
	// serverWords are the subcommands, scripts and tasks that start one.
	serverWords = strings.Fields(`dev serve server runserver devserver http.server start preview watch bootRun phx.server`)
	// serverPhrases start one although neither word does so alone.
	serverPhrases = [][2]string{
		{"compose", "up"},
		{"docker-compose", "up"},
		{"flask", "run"},
		{"rails", "s"},
		{"php", "-S"},
		{"tsc", "-w"},
		{"tail", "-f"},
		{"tail", "-F"},
	}
	watchOptions = []string{"--watch", "--watchAll", "--reload"}
	// oneOffWords show that a server's name is only the subject of a command that ends, as in `go test server`.
	oneOffWords = strings.Fields(`build test pytest jest install add migrate deploy push pull checkout switch merge rebase rm cp mv`)
)

// StartsServer reports whether a command starts a server or a watcher, which is not expected to end.
func StartsServer(words []string) bool {
	if len(words) == 1 {
		words = strings.Fields(words[0]) // a process that has set its own title, as npm does
	}
	if slices.ContainsFunc(words, func(word string) bool { return slices.Contains(watchOptions, word) }) {
		return true
	}
	serves := false
	for i, word := range words {
		name := ProgramName(word)
		// What follows an option is its value, as in `--env dev`. Python's -m names the program.
		isValue := i > 0 && strings.HasPrefix(words[i-1], "-") && words[i-1] != "-m"
		switch {
		case i > 0 && slices.Contains(serverPhrases, [2]string{ProgramName(words[i-1]), word}):
			serves = true
		case isValue:
		case strings.HasSuffix(word, ":watch") || word == "watch":
			return true
		case slices.Contains(oneOffWords, name):
			return false
		case slices.Contains(servers, name) || isServerWord(name):
			serves = true
		}
	}
	return serves
}

// isServerWord also accepts a script or task that is named after one: server.py, dev:api, spring-boot:run.
func isServerWord(name string) bool {
	task, variant, _ := strings.Cut(name, ":")
	if slices.Contains(oneOffWords, variant) {
		return false
	}
	stem := strings.TrimSuffix(task, path.Ext(task))
	return slices.Contains(serverWords, task) || stem == "server" || stem == "serve" || name == "spring-boot:run"
}
