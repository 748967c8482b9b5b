package codex

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
)

const (
	maxDepth  = 32
	maxText   = 1 << 20 // of all strings that one script builds by joining
	maxTokens = 1 << 18 // that are evaluated, counting repeats
)

// literal is a string or number (Text), a list or an object. Its zero value is unknown.
type literal struct {
	Text   string
	Items  []literal
	fields []field
}

type field struct {
	name  string
	value literal
}

// Field returns a member of an object.
func (v literal) Field(name string) literal {
	for _, member := range slices.Backward(v.fields) {
		if member.name == name {
			return member.value
		}
	}
	return literal{}
}

// scriptCall is tools.<Tool>(<Argument>).
type scriptCall struct {
	Tool     string
	Argument literal
}

// parsedScript is what can be told from a script's source.
type parsedScript struct {
	Calls    []scriptCall
	Branches bool // some calls may not be reached
}

type parser struct {
	tokens []token
	at     int
	names  map[string]literal
	built  int
	spent  int
}

var parsers = sync.Pool{New: func() any { return &parser{names: map[string]literal{}} }}

// parseScript accepts any text.
func parseScript(source string) parsedScript {
	var script parsedScript
	p, _ := parsers.Get().(*parser)
	defer parsers.Put(p)
	clear(p.names)
	*p = parser{tokens: lex(p.tokens[:0], source), names: p.names}
	for start, current := range p.tokens {
		if current.kind != word {
			continue
		}
		p.at = start + 1
		switch _, named := p.names[current.text]; {
		case current.text == "tools" && p.accept("."):
			if tool := p.next().text; p.accept("(") {
				script.Calls = append(script.Calls, scriptCall{tool, p.expression(0)})
			}
		case slices.Contains([]string{"if", "switch", "catch", "while", "for", "function"}, current.text):
			script.Branches = true
		case p.assigns():
			p.names[current.text] = p.expression(0)
		case named && p.mutates():
			delete(p.names, current.text)
		}
	}
	return script
}

func (p *parser) peek() token {
	if p.at >= len(p.tokens) || p.spent > maxTokens {
		return token{}
	}
	return p.tokens[p.at]
}

func (p *parser) next() token {
	current := p.peek()
	p.at++
	p.spent++
	return current
}

func (p *parser) accept(text string) bool {
	if p.peek() != (token{mark, text}) {
		return false
	}
	p.next()
	return true
}

func (p *parser) assigns() bool {
	return p.accept("=") && p.peek() != (token{mark, "="}) && p.peek() != (token{mark, ">"})
}

// mutates recognises name[…], name.push(…) and name += …, after which the value is no longer known.
func (p *parser) mutates() bool {
	if p.accept(".") {
		return slices.Contains([]string{"push", "splice", "pop", "shift", "unshift", "forEach"}, p.next().text)
	}
	return p.accept("[") || p.accept("+") && p.accept("=")
}

// expression reads operands joined by +. Any other operator makes the whole unknown.
func (p *parser) expression(depth int) literal {
	value := p.operand(depth)
	for p.accept("+") {
		value = p.join([]literal{value, p.operand(depth)}, "")
	}
	if next := p.peek(); next.kind == mark && !isSeparator(next) {
		p.skipToSeparator()
		return literal{}
	}
	return value
}

func isSeparator(t token) bool { return strings.ContainsAny(t.text, ",;)]}") }

func (p *parser) skipToSeparator() {
	for depth := 0; p.peek() != (token{}); p.next() {
		if current := p.peek(); current.kind == mark {
			if depth == 0 && isSeparator(current) {
				return
			}
			switch current.text {
			case "(", "[", "{":
				depth++
			case ")", "]", "}":
				depth--
			}
		}
	}
}

func (p *parser) operand(depth int) literal {
	if depth > maxDepth {
		return literal{}
	}
	switch first := p.next(); {
	case first.kind == quoted:
		return literal{Text: first.text}
	case first.kind == template:
		return p.interpolate(first.text)
	case first.kind == word && '0' <= first.text[0] && first.text[0] <= '9':
		return literal{Text: first.text}
	case first.kind == word:
		return p.joined(p.names[first.text])
	case first.text == "[":
		return p.joined(p.list(depth + 1))
	case first.text == "{":
		return p.object(depth + 1)
	}
	p.at--
	return literal{}
}

// joined applies a following .join("…").
func (p *parser) joined(list literal) literal {
	start := p.at
	if p.accept(".") && p.next().text == "join" && p.accept("(") {
		if separator := p.next(); separator.kind == quoted && p.accept(")") {
			return p.join(list.Items, separator.text)
		}
	}
	p.at = start
	return list
}

func (p *parser) join(parts []literal, separator string) literal {
	texts := make([]string, len(parts))
	for i, part := range parts {
		p.built += len(part.Text) + len(separator) + 1
		if texts[i] = part.Text; part.Text == "" || p.built > maxText {
			return literal{}
		}
	}
	return literal{Text: strings.Join(texts, separator)}
}

func (p *parser) interpolate(body string) literal {
	var parts []literal
	for body != "" {
		plain, rest, _ := strings.Cut(body, "${")
		if strings.HasSuffix(plain, `\`) && rest != "" {
			parts, body = append(parts, literal{Text: unescape(plain + "${")}), rest
			continue
		}
		if text := unescape(plain); text != "" {
			parts = append(parts, literal{Text: text})
		}
		var name string
		if name, body, _ = strings.Cut(rest, "}"); rest != "" {
			parts = append(parts, p.names[strings.TrimSpace(name)])
		}
	}
	return p.join(parts, "")
}

func (p *parser) list(depth int) literal {
	var list literal
	for !p.accept("]") {
		list.Items = append(list.Items, p.expression(depth))
		if !p.accept(",") && p.peek() != (token{mark, "]"}) {
			return literal{}
		}
	}
	return list
}

func (p *parser) object(depth int) literal {
	var object literal
	for !p.accept("}") {
		name := p.next().text
		value := p.names[name]
		if p.accept(":") {
			value = p.expression(depth)
		}
		object.fields = append(object.fields, field{name, value})
		if !p.accept(",") && p.peek() != (token{mark, "}"}) {
			return literal{}
		}
	}
	return object
}

type tokenKind int

const (
	mark     tokenKind = iota // one punctuation character
	word                      // a name, a keyword or a number
	quoted                    // a string, decoded
	template                  // a template literal, as written
)

type token struct {
	kind tokenKind
	text string
}

// lex appends the tokens of source.
func lex(tokens []token, source string) []token {
	for at := 0; at < len(source); {
		rest := source[at:]
		switch char := rest[0]; {
		case char <= ' ':
			at++
		case strings.HasPrefix(rest, "//"):
			at += lengthThrough(rest, "\n")
		case strings.HasPrefix(rest, "/*"):
			at += 2 + lengthThrough(rest[2:], "*/")
		case char == '"' || char == '\'' || char == '`':
			body := stringBody(rest)
			if char == '`' {
				tokens = append(tokens, token{template, body})
			} else {
				tokens = append(tokens, token{quoted, unescape(body)})
			}
			at += len(body) + 2
		case isWordByte(char):
			end := 1
			for end < len(rest) && isWordByte(rest[end]) {
				end++
			}
			tokens = append(tokens, token{word, rest[:end]})
			at += end
		default:
			tokens = append(tokens, token{mark, rest[:1]})
			at++
		}
	}
	return tokens
}

func lengthThrough(text, closer string) int {
	if at := strings.Index(text, closer); at >= 0 {
		return at + len(closer)
	}
	return len(text)
}

// stringBody ends a plain string at the line's end too, so that a quote in a
// regular expression costs one line.
func stringBody(text string) string {
	for at := 1; at < len(text); at++ {
		switch {
		case text[at] == '\\':
			at++
		case text[at] == text[0], text[at] == '\n' && text[0] != '`':
			return text[1:at]
		}
	}
	return text[1:]
}

func isWordByte(char byte) bool {
	isDigit := '0' <= char && char <= '9'
	isLetter := 'a' <= char|0x20 && char|0x20 <= 'z' || char >= 0x80
	return isDigit || isLetter || char == '_' || char == '$'
}

var escapes = map[byte]string{'n': "\n", 't': "\t", 'r': "\r", 'b': "\b", 'f': "\f", 'v': "\v", '0': "\x00", '\n': ""}

func unescape(body string) string {
	if !strings.Contains(body, `\`) {
		return body
	}
	var out strings.Builder
	out.Grow(len(body))
	for {
		plain, rest, escaped := strings.Cut(body, `\`)
		out.WriteString(plain)
		if !escaped || rest == "" {
			return strings.ToValidUTF8(out.String(), "\uFFFD")
		}
		if char, after, ok := codePoint(rest); ok {
			if low, afterLow, ok := codePoint(strings.TrimPrefix(after, `\`)); ok && utf16.IsSurrogate(char) {
				char = utf16.DecodeRune(char, low)
				after = afterLow
			}
			out.WriteRune(char)
			body = after
		} else if text, known := escapes[rest[0]]; known {
			out.WriteString(text)
			body = rest[1:]
		} else {
			out.WriteByte(rest[0])
			body = rest[1:]
		}
	}
}

// codePoint reads xHH, uHHHH or u{H…}.
func codePoint(text string) (char rune, rest string, ok bool) {
	var digits string
	switch {
	case strings.HasPrefix(text, "u{"):
		end := strings.IndexByte(text[:min(len(text), 10)], '}')
		digits, rest = text[2:max(end, 2)], text[end+1:]
	case strings.HasPrefix(text, "u") && len(text) >= 5:
		digits, rest = text[1:5], text[5:]
	case strings.HasPrefix(text, "x") && len(text) >= 3:
		digits, rest = text[1:3], text[3:]
	default:
		return 0, "", false
	}
	code, err := strconv.ParseUint(digits, 16, 21)
	return rune(code), rest, err == nil
}
