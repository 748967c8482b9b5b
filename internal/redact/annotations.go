package redact

// annotationEnd finds the equals sign after a name's type, as in `key: Map<K, V> = ` and `Key { get; set; } = `.
// The name ends at the offset.
func annotationEnd(text string, at int) (equals int, ok bool) {
	const maxTypeWords = 3
	typeWords := 0
	depth := 0
	for i := at; i < min(at+maxNamePart, len(text)) && depth >= 0 && typeWords <= maxTypeWords; i++ {
		char := text[i]
		switch {
		case isAlphanumeric(char):
			if depth == 0 && !isNameByte(text[i-1]) && text[i-1] != ':' {
				typeWords++
			}
		case isOneOf(char, "([{<"):
			depth++
		case isOneOf(char, ")]}>"):
			depth--
		case char == '=':
			tightDefault := text[at] == ':' && typeWords == 1 && isQuote(byteAt(text, i+1))
			annotated := depth == 0 && i > skip(text[:i], at, isBlank) && byteAt(text, i+1) != '='
			return i, annotated && (isBlank(text[i-1]) || tightDefault)
		case isOneOf(char, " \t:?!&*|._") || char == '\'' && text[i-1] == '&':
		case depth == 0 || !isOneOf(char, ",;"):
			return 0, false
		}
	}
	return 0, false
}
