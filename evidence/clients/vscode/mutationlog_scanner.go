package vscode

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
)

const (
	windowSize = 128 << 10
	maxDepth   = 1000
	maxKey     = 4 << 10
	maxMembers = 1 << 18 // of one array or object, with those before it in the containers around it
	// A container of this size keeps its members from the first scan, up to maxKept
	// in all. Any other is scanned again if it is looked into.
	largeContainer = 16 << 10
	maxKept        = 1 << 17
)

// node locates one value in the file.
type node struct {
	start, end int64
	key        string // as written, if it is a member of an object
	members    []node
	opener     byte // the value's first byte
	isOpen     bool // members is filled in
	isChanged  bool // members no longer agree with the bytes from start to end
}

func (n *node) isContainer() bool { return n.opener == '{' || n.opener == '[' }

func (n *node) field(key string) *node {
	for i := range n.members {
		if n.members[i].key == key {
			return &n.members[i]
		}
	}
	return nil
}

func closerOf(opener byte) byte {
	if opener == '{' {
		return '}'
	}
	return ']'
}

// member is a node whose container is still being scanned. Few are kept, so its key is not yet read.
type member struct {
	node
	keyStart, keyEnd int64
}

// scanner finds the structure of JSON through a window on its file. It does not check numbers and words.
type scanner struct {
	ctx     context.Context
	file    io.ReaderAt
	window  []byte
	base    int64 // of the window in the file
	at      int64
	limit   int64 // where the value in hand must end
	pending []member
	kept    int
	err     error // from reading; it ends every later scan
}

func newScanner(ctx context.Context, file io.ReaderAt) scanner {
	return scanner{ctx: ctx, file: file, window: make([]byte, 0, windowSize)}
}

// ahead returns some of the bytes from s.at on, and none at the limit or after an error.
func (s *scanner) ahead() []byte {
	if s.at >= s.limit {
		return nil
	}
	if s.at < s.base || s.at >= s.base+int64(len(s.window)) {
		s.moveWindow()
	}
	return s.window[s.at-s.base : min(int64(len(s.window)), s.limit-s.base)]
}

func (s *scanner) moveWindow() {
	s.base = s.at
	s.window = s.window[:0]
	if s.err == nil {
		s.err = s.ctx.Err()
	}
	if s.err != nil {
		return
	}
	size, err := s.file.ReadAt(s.window[:windowSize], s.base)
	s.window = s.window[:size]
	if size == 0 {
		s.err = shrunk(err)
	}
}

func shrunk(err error) error {
	if errors.Is(err, io.EOF) {
		return errors.New("it changed while it was read; call again")
	}
	return err
}

// appendBytes adds a part of the file to text.
func (s *scanner) appendBytes(text []byte, start, end int64) ([]byte, error) {
	if start >= s.base && end <= s.base+int64(len(s.window)) {
		return append(text, s.window[start-s.base:end-s.base]...), nil
	}
	from := len(text)
	text = append(text, make([]byte, end-start)...)
	if size, err := s.file.ReadAt(text[from:], start); size < len(text)-from {
		return nil, shrunk(err)
	}
	return text, nil
}

// advanceTo moves to the next occurrence of a byte, and reports false if there is none before the limit.
func (s *scanner) advanceTo(char byte) bool {
	for ahead := s.ahead(); len(ahead) > 0; ahead = s.ahead() {
		if found := bytes.IndexByte(ahead, char); found >= 0 {
			s.at += int64(found)
			return true
		}
		s.at += int64(len(ahead))
	}
	return false
}

// skip passes over the bytes of a class, and returns the next one, or 0 at the limit.
func (s *scanner) skip(class *[256]bool) byte {
	for ahead := s.ahead(); len(ahead) > 0; ahead = s.ahead() {
		for i, char := range ahead {
			if !class[char] {
				s.at += int64(i)
				return char
			}
		}
		s.at += int64(len(ahead))
	}
	return 0
}

var (
	space = [256]bool{' ': true, '\t': true, '\r': true, '\n': true}
	// padding is what a crash (NUL) or an editor (a byte order mark) leaves before a value.
	padding = [256]bool{' ': true, '\t': true, '\r': true, '\n': true, 0: true, 0xEF: true, 0xBB: true, 0xBF: true}
	// scalar has the bytes of numbers, true, false and null.
	scalar = [256]bool{
		'0': true, '1': true, '2': true, '3': true, '4': true, '5': true, '6': true, '7': true, '8': true, '9': true,
		'+': true, '-': true, '.': true, 'E': true,
		'a': true, 'e': true, 'f': true, 'l': true, 'n': true, 'r': true, 's': true, 't': true, 'u': true,
	}
)

func (s *scanner) moveTo(start, limit int64) {
	s.at = start
	s.limit = limit
	s.pending = s.pending[:0]
}

// skipPadding returns where the padding that begins at start ends.
func (s *scanner) skipPadding(start, end int64) int64 {
	s.moveTo(start, end)
	s.skip(&padding)
	return s.at
}

// scanAll locates the one value between start and end, and its members.
func (s *scanner) scanAll(start, end int64) (node, error) {
	s.moveTo(start, end)
	found, err := s.value(0)
	s.skip(&space)
	switch {
	case s.err != nil:
		return node{}, s.err
	case err == nil && s.at != end:
		return node{}, ErrSyntax
	}
	return found, err
}

// open fills in a container's members.
func (s *scanner) open(n *node) error {
	if n.isOpen {
		return nil
	}
	found, err := s.scanAll(n.start, n.end)
	n.members = found.members
	n.isOpen = err == nil
	return err
}

func (s *scanner) value(depth int) (node, error) {
	opener := s.skip(&space)
	found := node{start: s.at, opener: opener}
	var err error
	switch {
	case opener == '"':
		err = s.skipString()
	case found.isContainer():
		err = s.container(&found, depth)
	case scalar[opener]:
		s.skip(&scalar)
	default:
		err = ErrSyntax
	}
	found.end = s.at
	return found, err
}

// skipString leaps from quote to quote. A quote ends the string unless an odd number of backslashes precede it.
func (s *scanner) skipString() error {
	s.at++
	for ahead := s.ahead(); len(ahead) > 0; ahead = s.ahead() {
		end := bytes.IndexByte(ahead, '"')
		hasQuote := end >= 0
		if !hasQuote {
			end = len(ahead)
		}
		isEscaped := false
		for i := end - 1; i >= 0 && ahead[i] == '\\'; i-- {
			isEscaped = !isEscaped
		}
		s.at += int64(end)
		if hasQuote || isEscaped { // at the window's end, the escaped byte is the next window's first
			s.at++
		}
		if hasQuote && !isEscaped {
			return nil
		}
	}
	return ErrSyntax
}

func (s *scanner) container(n *node, depth int) error {
	if depth >= maxDepth {
		return ErrTooLarge
	}
	first := len(s.pending)
	s.at++
	closer := closerOf(n.opener)
	for next := s.skip(&space); next != closer; next = s.skip(&space) {
		if len(s.pending) > first {
			if next != ',' {
				return ErrSyntax
			}
			s.at++
		}
		if err := s.member(n.opener, depth); err != nil {
			return err
		}
	}
	s.at++
	members := s.pending[first:]
	s.pending = s.pending[:first]
	if depth == 0 {
		return s.keep(n, members)
	}
	if s.at-n.start >= largeContainer && s.kept+len(members) <= maxKept {
		s.kept += len(members)
		return s.keep(n, members)
	}
	return nil
}

func (s *scanner) member(opener byte, depth int) error {
	if len(s.pending) >= maxMembers {
		return ErrTooLarge
	}
	var found member
	if opener == '{' {
		if s.skip(&space) != '"' {
			return ErrSyntax
		}
		found.keyStart = s.at + 1
		if err := s.skipString(); err != nil {
			return err
		}
		found.keyEnd = s.at - 1
		if s.skip(&space) != ':' {
			return ErrSyntax
		}
		s.at++
	}
	var err error
	found.node, err = s.value(depth + 1)
	s.pending = append(s.pending, found)
	return err
}

// keep gives a container its members. One with an overlong key, which nobody asks for, is left out.
func (s *scanner) keep(n *node, members []member) error {
	n.members = slices.Grow(n.members, len(members))
	var key []byte
	for _, found := range members {
		if found.keyEnd-found.keyStart > maxKey {
			continue
		}
		if n.opener == '{' {
			var err error
			if key, err = s.appendBytes(key[:0], found.keyStart, found.keyEnd); err != nil {
				return err
			}
			found.key = string(key)
		}
		n.members = append(n.members, found.node)
	}
	n.isOpen = true
	return nil
}
