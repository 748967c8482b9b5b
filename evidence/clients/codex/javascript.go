package codex

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

const (
	maxDepth = 32
	maxText  = 1 << 20 // of all strings that one script builds by joining
)

// literal is a string or number (Text), a list, or an object whose Items have names. Its zero value is unknown.
type literal struct {
	Text  string
	Items []literal
	name  string
}

// Field returns a member of an object.
func (v literal) Field(name string) literal {
	for _, member := range slices.Backward(v.Items) {
		if member.name == name {
			return member
		}
	}
	return literal{}
}

// scriptCall is tools.<Tool>(<Argument>).
type scriptCall struct {
	Tool     string
	Argument literal
}

// parser tells in one pass what it can from a script's source.
type parser struct {
	Calls    []scriptCall
	Branches bool // some calls may not be reached

	token, rest  string // the token in hand is "" after the last
	names        map[string]literal
	depth, built int
}

// parseScript accepts any text.
func parseScript(source string) parser {
	p := parser{rest: source, names: map[string]literal{}}
	for p.next(); p.token != ""; {
		p.step()
	}
	return p
}

// next passes the token in hand, and returns it.
func (p *parser) next() string {
	passed := p.token
	switch passed {
	case "if", "switch", "catch", ".catch", "while", "for", "function":
		p.Branches = true
	}
	p.token, p.rest = cutToken(p.rest)
	return passed
}

func (p *parser) accept(token string) bool { return p.token == token && p.next() != "" }

// step passes a token whose value is not wanted, with the call or the assignment that it begins.
func (p *parser) step() {
	if token := p.next(); isWordByte(token[0]) {
		p.word(token)
	}
}

// mutations follow a name whose value is then no longer known.
var mutations = []string{"[", "+=", ".push", ".splice", ".pop", ".shift", ".unshift", ".forEach"}

func (p *parser) word(name string) literal {
	isMember := strings.HasPrefix(p.token, ".")
	switch value, isKnown := p.names[name]; {
	case name == "tools" && isMember:
		if tool := p.next()[1:]; p.accept("(") {
			argument := p.expression()
			p.Calls = append(p.Calls, scriptCall{tool, argument})
			p.accept(")")
		}
	case p.accept("="):
		delete(p.names, name)
		if value = p.expression(); value.Text != "" || value.Items != nil {
			p.names[name] = value
		}
	case !isKnown:
	case slices.Contains(mutations, p.token), isMember && strings.HasPrefix(strings.TrimLeft(p.rest, " +"), "="):
		delete(p.names, name)
	default:
		return p.joined(value)
	}
	return literal{}
}

// expression reads operands joined by +. Any other operator makes the whole unknown.
func (p *parser) expression() literal {
	if p.depth == maxDepth {
		return literal{}
	}
	p.depth++
	value := p.operand()
	for p.accept("+") {
		value = p.join([]literal{value, p.operand()}, "")
	}
	if !isSeparator(p.token) && !isWordByte(p.token[0]) { // a word begins the next statement
		p.skipToSeparator()
		value = literal{}
	}
	p.depth--
	return value
}

// isSeparator is true after the last token too.
func isSeparator(token string) bool { return token == "" || strings.ContainsAny(token[:1], ",;)]}") }

func (p *parser) skipToSeparator() {
	for open := 0; p.token != "" && (open > 0 || !isSeparator(p.token)); p.step() {
		switch p.token {
		case "(", "[", "{":
			open++
		case ")", "]", "}":
			open--
		}
	}
}

func (p *parser) operand() literal {
	switch token := p.token; {
	case token == "":
	case token[0] == '"', token[0] == '\'':
		return literal{Text: unescape(p.next()[1:])}
	case token[0] == '`':
		return p.interpolate(p.next()[1:])
	case '0' <= token[0] && token[0] <= '9':
		return literal{Text: p.next()}
	case isWordByte(token[0]):
		return p.word(p.next())
	case p.accept("["):
		return p.joined(p.members("]", p.expression))
	case p.accept("{"):
		return p.members("}", p.field)
	}
	return literal{}
}

// members reads the rest of a list or an object.
func (p *parser) members(closer string, member func() literal) literal {
	items := make([]literal, 0, 4)
	for !p.accept(closer) {
		items = append(items, member())
		if !p.accept(",") && p.token != closer {
			return literal{}
		}
	}
	return literal{Items: items}
}

func (p *parser) field() literal {
	name := strings.TrimLeft(p.next(), `"'`)
	value := p.names[name]
	if p.accept(":") {
		value = p.expression()
	}
	value.name = name
	return value
}

// joined applies a following .join("…").
func (p *parser) joined(list literal) literal {
	if !p.accept(".join") {
		return list
	}
	if p.accept("(") && strings.IndexAny(p.token, `"'`) == 0 {
		if separator := unescape(p.next()[1:]); p.accept(")") {
			return p.join(list.Items, separator)
		}
	}
	return literal{}
}

func (p *parser) join(parts []literal, separator string) literal {
	var texts []string
	for _, part := range parts {
		if p.built += len(part.Text) + len(separator) + 1; part.Text == "" || p.built > maxText {
			return literal{}
		}
		texts = append(texts, part.Text)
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

// cutToken returns a word, a .member, a string without its closing quote, or an operator.
func cutToken(source string) (token, rest string) {
	for source != "" {
		length := 1
		switch char := source[0]; {
		case char <= ' ':
			source = source[1:]
		case isWordByte(char), char == '.':
			for length < len(source) && isWordByte(source[length]) {
				length++
			}
			return source[:length], source[length:]
		case char == '"', char == '\'', char == '`':
			return cutString(source)
		case strings.HasPrefix(source, "//"):
			_, source, _ = strings.Cut(source, "\n")
		case strings.HasPrefix(source, "/*"):
			_, source, _ = strings.Cut(source[2:], "*/")
		case strings.HasPrefix(source, "=="), strings.HasPrefix(source, "=>"), strings.HasPrefix(source, "+="):
			return source[:2], source[2:]
		default:
			return source[:1], source[1:]
		}
	}
	return "", ""
}

// cutString ends a plain string at the line's end too, so that a quote in a regular expression costs one line.
func cutString(source string) (token, rest string) {
	for at := 1; at < len(source); at++ {
		switch {
		case source[at] == '\\':
			at++
		case source[at] == source[0], source[at] == '\n' && source[0] != '`':
			return source[:at], source[at+1:]
		}
	}
	return source, ""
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
