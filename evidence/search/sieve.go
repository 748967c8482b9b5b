package search

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const maxNeedle = 64

// MayMatch leaves out the sessions whose bytes show that they cannot match, which is many times faster than reading them.
func (q Query) MayMatch(ctx context.Context, entries []Entry) []Entry {
	if q.phrase == "" {
		return entries
	}
	return sift(ctx, entries, func(entry Entry) sieve {
		title := strings.ToLower(entry.Titled(ctx).Title)
		s := sieve{spare: len(q.words) - q.wordsNeeded()}
		for _, word := range q.words {
			if needles := needlesOf(word); needles != nil && !strings.Contains(title, word) {
				s.missing = append(s.missing, needles)
			}
		}
		return s
	})
}

// MaySucceed leaves out the sessions whose bytes show that they have not taken over from the one with
// this id. A successor names both it and this program or its tool, which a fork need not.
func MaySucceed(ctx context.Context, entries []Entry, sessionID string) []Entry {
	others := slices.DeleteFunc(slices.Clone(entries), func(entry Entry) bool { return entry.ID == sessionID })
	return sift(ctx, others, func(Entry) sieve {
		return sieve{missing: [][]needle{{newNeedle(sessionID)}, {newNeedle("mcp-recover"), newNeedle("recover_session")}}}
	})
}

func sift(ctx context.Context, entries []Entry, sieveFor func(Entry) sieve) []Entry {
	mayMatch := testEach(entries, func(entry Entry) bool { return ctx.Err() == nil && new(sieveFor(entry)).passesSession(ctx, entry) })
	var kept []Entry
	for i, entry := range entries {
		if mayMatch[i] {
			kept = append(kept, entry)
		}
	}
	return kept
}

// sieve looks for words in the files of one session.
type sieve struct {
	missing [][]needle // for each word not yet seen, its spellings
	spare   int        // how many may stay missing
}

func (s *sieve) passesSession(ctx context.Context, entry Entry) bool {
	passes := func(path string) bool { return s.passes(ctx, path) }
	return slices.ContainsFunc(append([]string{entry.Path}, entry.Parts...), func(path string) bool {
		// A database or a compressed log does not hold its text as it is.
		return !strings.HasSuffix(path, logSuffix) || passes(path) || slices.ContainsFunc(filesBeside(path), passes)
	})
}

// passes is true also for a file that cannot be opened, whose reader will name the fault.
func (s *sieve) passes(ctx context.Context, path string) bool {
	err := wholeFile(path).read(ctx, maxNeedle, func(chunk []byte) bool {
		foldCase(chunk)
		s.missing = slices.DeleteFunc(s.missing, func(spellings []needle) bool {
			return slices.ContainsFunc(spellings, func(n needle) bool { return n.isIn(chunk) })
		})
		return len(s.missing) > s.spare
	})
	return err != nil || len(s.missing) <= s.spare
}

// foldCase sets, in place, the bit that tells ASCII's small letters from its capitals. It makes
// some other bytes alike too, which can only let more sessions pass.
func foldCase(data []byte) []byte {
	const bits = 0x2020202020202020
	rest := data
	for ; len(rest) >= 32; rest = rest[32:] {
		binary.LittleEndian.PutUint64(rest, binary.LittleEndian.Uint64(rest)|bits)
		binary.LittleEndian.PutUint64(rest[8:], binary.LittleEndian.Uint64(rest[8:])|bits)
		binary.LittleEndian.PutUint64(rest[16:], binary.LittleEndian.Uint64(rest[16:])|bits)
		binary.LittleEndian.PutUint64(rest[24:], binary.LittleEndian.Uint64(rest[24:])|bits)
	}
	for i := range rest {
		rest[i] |= 0x20
	}
	return data
}

// needle is folded bytes that a log must hold if it holds a word.
type needle struct {
	bytes []byte
	rare  int // the offset of the byte that is looked for first
}

// commonBytes are those of prose, code and ids, the most frequent first.
const commonBytes = "etasonircdlu0-p1f2mb_3485967h.gywvkxjqz"

func newNeedle(spelling string) needle {
	n := needle{bytes: foldCase([]byte(spelling[:min(len(spelling), maxNeedle)]))}
	rarity := func(at int) uint { return uint(bytes.IndexByte(foldedCommonBytes, n.bytes[at])) } // the largest if it is not listed
	for at := range n.bytes {
		if rarity(at) >= rarity(n.rare) {
			n.rare = at
		}
	}
	return n
}

var foldedCommonBytes = foldCase([]byte(commonBytes))

func (n needle) isIn(chunk []byte) bool {
	for from := n.rare; from < len(chunk); from++ {
		found := bytes.IndexByte(chunk[from:], n.bytes[n.rare])
		if found < 0 {
			return false
		}
		from += found
		if start := chunk[from-n.rare:]; start[0] == n.bytes[0] && bytes.HasPrefix(start, n.bytes) {
			return true
		}
	}
	return false
}

// needlesOf returns the ways in which JSON can spell the longest part of a word
// that it always spells alike, or nil if there is no such part.
func needlesOf(word string) []needle {
	parts := strings.FieldsFunc(word, func(char rune) bool {
		if char >= utf8.RuneSelf {
			return unicode.SimpleFold(char) != char || char == utf8.RuneError
		}
		return !unicode.IsLetter(char) && !unicode.IsDigit(char) && !strings.ContainsRune("-_.", char)
	})
	if len(parts) == 0 {
		return nil
	}
	part := slices.MaxFunc(parts, func(a, b string) int { return len(a) - len(b) })
	needles := []needle{newNeedle(part)}
	if at := strings.IndexFunc(part, func(char rune) bool { return char >= utf8.RuneSelf }); at >= 0 {
		needles = append(needles, newNeedle(fmt.Sprintf(`\u%04x`, utf16.Encode([]rune(part[at:]))[0])))
	}
	return needles
}
