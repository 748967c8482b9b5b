package redact

import (
	"slices"
	"strings"
)

// A command takes a password in a place that no telling word marks.
type command struct {
	flag     string
	form     argumentForm
	programs []string
}

type argumentForm int

const (
	attached  argumentForm = iota // -pSECRET; with a space, the next word is something else
	separate                      // -p SECRET or -pSECRET
	afterUser                     // -u USER:SECRET or -U USER%SECRET
)

var commands = []command{
	{"-u", afterUser, []string{"curl"}},
	{"--user", afterUser, []string{"curl"}},
	{"--proxy-user", afterUser, []string{"curl"}},
	{"-a", afterUser, []string{"http"}},
	{"-U", afterUser, []string{"smbclient"}},
	{"-p", attached, []string{"mysql", "mysqldump", "mysqladmin", "mariadb", "7za", "7z"}},
	{"-p", separate, []string{"docker login", "podman login", "registry login", "az login", "oc login", "cf login"}},
	{"-p", separate, []string{"sshpass", "mongo", "mongosh", "mongodump", "mongorestore"}},
	{"-P", separate, []string{"sqlcmd", "zip", "unzip", "mosquitto_pub", "mosquitto_sub"}}, //nolint:misspell // programs
	{"-a", separate, []string{"redis-cli"}},
	{"-w", separate, []string{"ldapsearch", "add-generic-password", "add-internet-password"}},
	{"-N", separate, []string{"ssh-keygen"}},
}

// maxCommand bounds the distance from a program to its password.
const maxCommand = 512

func (c command) find(s *scanner, program span) {
	at := program.end
	startsWord := !isWordByte(byteAt(s.text, program.start-1)) || endsEscape(s.text, program.start)
	if !startsWord || !slices.Contains(c.programs, program.of(s.text)) || byteAt(s.text, at) != ' ' {
		return
	}
	arguments := upTo(s.text[at:], maxCommand)
	flag := strings.Index(arguments, " "+c.flag)
	if flag < 0 || endsCommand(arguments[:flag]) {
		return
	}
	start := at + flag + 1 + len(c.flag)
	if isOneOf(byteAt(s.text, start), " =") && c.form != attached {
		start++
	} else if len(c.flag) > 2 {
		return // another flag that starts alike, such as --user-agent
	}
	argument := readValue(s.text, start)
	secret := argument.span
	if c.form == afterUser {
		colon := strings.IndexAny(s.text[secret.start:argument.next], ":%")
		if colon < 0 {
			return
		}
		if isTokenAsUser(s.text[secret.start : secret.start+colon]) {
			s.withhold(span{secret.start, secret.start + colon})
		}
		secret.start = min(secret.start+colon+1, secret.end)
	}
	content := secret.of(s.text)
	isPorts := strings.Contains(content, ":") && !has(content, isLetter)
	if isGivenPassword(content) && !isPorts && content[0] != '-' && !isLocation(content) {
		s.withhold(span{secret.start, argument.whole(s.text).end})
	}
}

// endsCommand reports whether another command starts in the arguments.
func endsCommand(arguments string) bool {
	if strings.Count(arguments, "\n") > strings.Count(arguments, "\\\n") {
		return true
	}
	hasBareSemicolon := strings.Contains(arguments, "; ") && !strings.ContainsAny(arguments, `"'`)
	return hasBareSemicolon || strings.Contains(arguments, " && ") || strings.Contains(arguments, " | ")
}
