package redact

import "strings"

// leastLink is the link that makes a value of some shape a secret, under a name of some strength.
var leastLink = [shapeCount][password + 1]link{
	notSecret:   {weak: never, medium: never, strong: never, password: never},
	plainWords:  {weak: never, medium: never, strong: literal, password: literal},
	number:      {weak: never, medium: never, strong: literal, password: stated},
	typed:       {weak: never, medium: literal, strong: assigned, password: stated},
	uuid:        {weak: never, medium: assigned, strong: adjacent, password: stated},
	hashLike:    {weak: stated, medium: adjacent, strong: adjacent, password: adjacent},
	hexadecimal: {weak: stated, medium: adjacent, strong: near, password: near},
	shortRandom: {weak: literal, medium: near, strong: near, password: near},
	longRandom:  {weak: near, medium: near, strong: near, password: near},
}

// isSecret decides on a value that the text links to a name.
func isSecret(text string, owner name, tie link, candidate value) bool {
	content := candidate.of(text)
	if candidate.quoted && isBetweenStrings(content) {
		return false
	}
	if tie < literal && !has(content, isTypedByte) && oddness(content) <= 0 {
		return false // as below, but sooner: most words of a sentence end here
	}
	found := shapeOf(content, candidate.quoted)
	if found == typed && tie == adjacent && isDecorated(content) {
		tie = stated
	}
	switch {
	case tie < leastLink[found][owner.strength]:
		return false
	case found == plainWords:
		return !repeatsName(content, owner) && !isVariable(content, owner, candidate)
	case found == typed:
		return isTypedSecret(content, owner, tie)
	case found == hexadecimal && owner.strength == weak:
		return len(content) >= 2*minHex
	case found == shortRandom && tie == near:
		return looksGenerated(content) && !isID(content)
	}
	return tie >= assigned || !isID(content)
}

// isTypedSecret tells hunter2 from the variables password2 and testRSA2048Key, and from prose.
func isTypedSecret(content string, owner name, tie link) bool {
	if tie == literal {
		return owner.strength > medium || !isCompound(content) // STORAGE_KEY = "cart-v2"
	}
	if all(content, isWordByte) && repeatsName(content, owner) {
		return count(content, isDigit) > 1 && isDigit(content[len(content)-1])
	}
	return tie == assigned || !isCompound(content)
}

// isDecorated recognises a word made to satisfy a password policy, such as Harbour04 or seagull13!.
func isDecorated(content string) bool {
	const shortest = 8
	last := content[len(content)-1]
	decorated := isUpper(content[0]) && isDigit(last) || isTypedByte(last) && !isDigit(last)
	return len(content) >= shortest && has(content, isDigit) && decorated
}

// isBetweenStrings recognises the code between two strings: the first quote in `"password: " + value + "\n"` opens nothing.
func isBetweenStrings(content string) bool {
	if content == "" || isBlank(content[0]) {
		return true
	}
	if isOneOf(content[0], "+.") && content[len(content)-1] == content[0] {
		return true
	}
	return isOneOf(content[0], "+,;.)]}") && (strings.Contains(content, " ") || !looksGenerated(content))
}

// repeatsName recognises a label or a variable such as "New password" or "access_token", but not "supersecret".
func repeatsName(content string, owner name) bool {
	stem := strings.ToLower(upTo(owner.word, 4))
	for word := range words(content) {
		if hasPrefixFold(word, stem) || owner.strength == password && hasPrefixFold(word, "pw") {
			return true
		}
	}
	return false
}

// isVariable recognises a name in place of a value: DB_SECRET anywhere, and userInput outside quotes.
func isVariable(content string, owner name, candidate value) bool {
	if strings.Contains(content, "_") && !has(content, isLower) {
		return true
	}
	if candidate.quoted || owner.upperCase {
		return false
	}
	return strings.Contains(content, "_") || has(content[1:], isUpper)
}

// isCompound recognises prose such as "8-character" and names such as "user_2".
func isCompound(content string) bool {
	if !all(content, isWordByte) || !strings.ContainsAny(content, "-_") {
		return false
	}
	return isDigit(content[0]) || !has(content, isUpper) && count(content, isDigit) < 2
}
