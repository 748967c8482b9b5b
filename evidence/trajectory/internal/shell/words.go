package shell

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func literals(words []*syntax.Word) []string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = literal(word)
	}
	return texts
}

// literal returns a word without its quotes, or "" if it holds an expansion.
func literal(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	var text strings.Builder
	if !appendParts(&text, word.Parts) {
		return ""
	}
	return text.String()
}

func appendParts(text *strings.Builder, parts []syntax.WordPart) bool {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(strings.ReplaceAll(strings.ReplaceAll(part.Value, `\ `, " "), `\"`, `"`))
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			if !appendParts(text, part.Parts) {
				return false
			}
		default:
			return false
		}
	}
	return true
}

// hereDocument returns its text as written, or "" if the shell would expand part of it.
func hereDocument(redirect *syntax.Redirect) string {
	if redirect.Hdoc == nil {
		return ""
	}
	return redirect.Hdoc.Lit()
}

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

// after returns the arguments that follow if the command begins with these words.
func (c command) after(words string) (rest []string, ok bool) {
	subcommands, ok := strings.CutPrefix(words, c.program)
	if !ok || subcommands != "" && subcommands[0] != ' ' {
		return nil, false
	}
	rest = c.args
	for word := range strings.FieldsSeq(subcommands) {
		if len(rest) == 0 || rest[0] != word {
			return nil, false
		}
		rest = rest[1:]
	}
	return rest, true
}

func programName(word string) string {
	if word == "" {
		return ""
	}
	name := path.Base(strings.ReplaceAll(word, `\`, "/"))
	for _, suffix := range [...]string{".exe", ".cmd", ".bat", ".phar", "@latest"} {
		name = strings.TrimSuffix(name, suffix)
	}
	if stem := strings.TrimRight(name, "0123456789."); stem == "python" || stem == "py" || stem == "pypy" {
		return "python"
	}
	return name
}

// hasWord reports whether word is in a space-separated list.
func hasWord(list, word string) bool {
	for from := 0; word != "" && !strings.Contains(word, " "); {
		at := strings.Index(list[from:], word)
		if at < 0 {
			break
		}
		at += from
		if from = at + len(word); (at == 0 || list[at-1] == ' ') && (from == len(list) || list[from] == ' ') {
			return true
		}
	}
	return false
}

// operands returns the arguments that are neither flags nor the values of the valued flags.
func operands(args []string, valued string) []string {
	var found []string
	for i := 0; i < len(args); i++ {
		if hasWord(valued, args[i]) {
			i++
		} else if !strings.HasPrefix(args[i], "-") {
			found = append(found, args[i])
		}
	}
	return found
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

// prints returns a command's output where its words and input tell it.
func (c command) prints(input string) string {
	switch {
	case c.program == "cat" && len(c.args) == 0:
		return input
	case c.program == "echo" && !slices.Contains(c.args, "") && !slices.Contains(c.args, "-e"):
		return strings.Join(operands(c.args, ""), " ") + "\n"
	}
	return ""
}

func printedBy(statement *syntax.Stmt) string {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok {
		return ""
	}
	input := ""
	for _, redirect := range statement.Redirs {
		input = cmp.Or(hereDocument(redirect), input)
	}
	return unwrap(literals(call.Args)).prints(input)
}

// through narrows a view by one stage of a pipe.
func (v View) through(filter command) View {
	switch filter.program {
	case "tee", "cat", "tail", "sort", "uniq", "less", "tr", "Out-String":
	case "head":
		v.HeadLines = 10
		for _, arg := range filter.args {
			if count, err := strconv.Atoi(strings.TrimLeft(arg, "-n")); err == nil {
				v.HeadLines = max(count, 1)
			}
		}
		if slices.Contains(filter.args, "-c") {
			v.HeadLines = 1
		}
	case "grep", "egrep", "rg":
		pattern := strings.ToLower(strings.Join(filter.args, " "))
		v.Filtered = true
		v.OnlyGood = v.OnlyGood || strings.Contains(pattern, "fail") == slices.Contains(filter.args, "-v")
	default:
		v.Filtered, v.OnlyGood = true, true
	}
	return v
}
