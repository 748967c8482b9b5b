package shell

import (
	"slices"
	"strings"
)

// wrapper is a program that runs the rest of its words.
type wrapper struct {
	words    string
	valued   string // its flags that take a value
	operands int    // words between its flags and the program
}

var wrappers = []wrapper{
	{"env", "-u -C", 0},
	{"time", "-f -o", 0},
	{"nice", "-n", 0},
	{"nohup", "", 0},
	{"exec", "", 0},
	{"sudo", "-u -g", 0},
	{"stdbuf", "", 0},
	{"xvfb-run", "-s", 0},
	{"rtk", "", 0},
	{"cross-env", "", 0},
	{"timeout", "-k -s", 1},
	{"gtimeout", "-k -s", 1},
	{"npx", "-p --package", 0},
	{"bunx", "", 0},
	{"uvx", "--from --with", 0},
	{"npm exec", "", 0},
	{"pnpm exec", "", 0},
	{"pnpm dlx", "", 0},
	{"yarn exec", "", 0},
	{"bundle exec", "", 0},
	{"composer exec", "", 0},
	{"uv run", "--with --python --group --extra --project --directory --package", 0},
	{"poetry run", "", 0},
	{"pipenv run", "", 0},
	{"pdm run", "", 0},
	{"pixi run", "-e", 0},
	{"conda run", "-n -p", 0},
	{"coverage run", "--source", 0},
	{"go tool", "", 0},
	{"mise exec", "", 0},
	{"mise x", "", 0},
	{"direnv exec", "", 1},
	{"nix develop", "", 0},
	{"docker exec", "-e -u -w", 1},
	{"docker run", "-e -u -w -v -p --name --network", 1},
	{"docker compose exec", "-e -u -w", 1},
	{"docker compose run", "-e -u -w -v", 1},
	{"docker-compose exec", "-e -u -w", 1},
	{"docker-compose run", "-e -u -w -v", 1},
}

// unwrap finds the program that a list of words runs in the end.
func unwrap(words []string) command {
	for len(words) > 0 {
		c := command{program: programName(words[0]), path: words[0], args: words[1:]}
		if module := slices.Index(c.args, "-m"); c.program == "python" && module >= 0 && len(operands(c.args[:module], "-W -X")) == 0 {
			words = c.args[module+1:]
			continue
		}
		if (c.program == "php" || c.program == "node") && len(c.args) > 0 && (strings.Contains(c.args[0], "bin/") || c.args[0] == "artisan") {
			words = c.args
			continue
		}
		rest, wrapped := stripWrapper(c)
		if !wrapped {
			return c
		}
		words = rest
	}
	return command{}
}

func stripWrapper(c command) (rest []string, wrapped bool) {
	for _, w := range wrappers {
		rest, ok := c.after(w.words)
		if !ok {
			continue
		}
		if dashes := slices.Index(rest, "--"); dashes >= 0 && c.program == "mise" {
			rest = rest[dashes:]
		}
		for skip := w.operands; len(rest) > 0; rest = rest[1:] {
			switch word := rest[0]; {
			case hasWord(w.valued, word) && len(rest) > 1:
				rest = rest[1:]
			case strings.HasPrefix(word, "-") || strings.Contains(word, "="):
			case skip > 0:
				skip--
			default:
				return rest, true
			}
		}
		return nil, true
	}
	return nil, false
}

func inlineScript(c command) (string, bool) {
	if !hasWord("sh bash zsh dash pwsh powershell", c.program) {
		return "", false
	}
	at := slices.IndexFunc(c.args, func(arg string) bool {
		return arg == "-Command" || strings.HasPrefix(arg, "-") && len(arg) <= 4 && strings.HasSuffix(arg, "c")
	})
	if at < 0 || at+1 == len(c.args) {
		return "", false
	}
	return c.args[at+1], true
}
