package redact

import "strings"

// A command takes a password in a place that no telling word marks.
type command struct {
	program string
	flag    string
	form    argumentForm
}

type argumentForm int

const (
	attached  argumentForm = iota // -pSECRET; with a space, the next word is something else
	separate                      // -p SECRET or -pSECRET
	afterUser                     // -u USER:SECRET or -U USER%SECRET
)

var commands = []command{
	{"curl", "-u", afterUser},
	{"curl", "--user", afterUser},
	{"curl", "--proxy-user", afterUser},
	{"http", "-a", afterUser},
	{"smbclient", "-U", afterUser},
	{"mysql", "-p", attached},
	{"mysqldump", "-p", attached},
	{"mysqladmin", "-p", attached},
	{"mariadb", "-p", attached},
	{"7za", "-p", attached},
	{"7z", "-p", attached},
	{"sshpass", "-p", separate},
	{"docker login", "-p", separate},
	{"podman login", "-p", separate},
	{"registry login", "-p", separate},
	{"az login", "-p", separate},
	{"oc login", "-p", separate},
	{"cf login", "-p", separate},
	{"redis-cli", "-a", separate},
	{"mongo", "-p", separate},
	{"mongosh", "-p", separate},
	{"mongodump", "-p", separate},
	{"mongorestore", "-p", separate},
	{"sqlcmd", "-P", separate},
	{"mosquitto_pub", "-P", separate}, //nolint:misspell // a program
	{"mosquitto_sub", "-P", separate}, //nolint:misspell // a program
	{"ldapsearch", "-w", separate},
	{"zip", "-P", separate},
	{"unzip", "-P", separate},
	{"ssh-keygen", "-N", separate},
}

// maxCommand bounds the distance from a program to its password.
const maxCommand = 512

func (s *scanner) findCommandPassword(at int, known *command) {
	end := at + len(known.program)
	startsWord := !isWordByte(byteAt(s.text, at-1)) || endsEscape(s.text, at)
	if startsWord && strings.HasPrefix(s.text[at:], known.program) && byteAt(s.text, end) == ' ' {
		s.findFlagPassword(end, known)
	}
}

func (s *scanner) findFlagPassword(at int, known *command) {
	arguments := upTo(s.text[at:], maxCommand)
	flag := strings.Index(arguments, " "+known.flag)
	if flag < 0 || endsCommand(arguments[:flag]) {
		return
	}
	start := at + flag + 1 + len(known.flag)
	if isOneOf(byteAt(s.text, start), " =") && known.form != attached {
		start++
	} else if len(known.flag) > 2 {
		return // another flag that starts alike, such as --user-agent
	}
	argument := readValue(s.text, start)
	secret := argument.span
	if known.form == afterUser {
		colon := strings.IndexAny(s.text[secret.start:argument.next], ":%")
		if colon < 0 {
			return
		}
		if isTokenAsUser(s.text[secret.start : secret.start+colon]) {
			s.withhold(span{secret.start, secret.start + colon})
		}
		secret.start = min(secret.start+colon+1, secret.end)
	}
	content := s.text[secret.start:secret.end]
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
