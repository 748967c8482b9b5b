package redact

import (
	"encoding/binary"
	"encoding/json"
	"iter"
	"strings"
)

const (
	// Any piece of minLearned bytes holds probeBytes that start at a multiple of stride.
	stride     = 4
	probeBytes = minLearned - stride + 1
)

// Suspects are the words of a text that could be secrets, were they named as such somewhere else.
// Nothing shows where in a word a secret starts or ends, so they are kept as overlapping pieces.
type Suspects struct {
	pieces map[uint64]bool
	// offsets has, by the hash of a probe, a bit for each place at which it stands in a piece.
	offsets [1 << filterBits]uint8
}

// Suspect returns the suspects in texts, or nil if there are none.
func Suspect(texts []string) *Suspects {
	var found *Suspects
	for _, text := range texts {
		text, _ = stripColours(text)
		for place := range oddWords(text) {
			word := place.of(text)
			if !holdsDistinctive(word, partings) {
				continue
			}
			if found == nil {
				found = &Suspects{pieces: map[uint64]bool{}}
			}
			escaped, _ := json.Marshal(word) // as a log may spell it
			found.add(word)
			found.add(string(escaped))
		}
	}
	return found
}

// partings can stand between a value and the rest of its word. The later, the likelier they are part of the value.
var partings = []string{"=", ":,", `/\`, ";|()[]{}<>", "@&?", ".", "#*+~!$%^", "-_"}

func holdsDistinctive(word string, partings []string) bool {
	if len(word) < minLearned {
		return false
	}
	if isDistinctive(upTo(word[:trimEnd(word, 0, len(word))], maxLearned)) {
		return true
	}
	if strings.ContainsAny(word, "!#$%&*+=;@^~") && holdsGenerated(word) {
		return true
	}
	if len(partings) > 0 {
		for part := range strings.FieldsFuncSeq(word, func(char rune) bool { return strings.ContainsRune(partings[0], char) }) {
			if holdsDistinctive(part, partings[1:]) {
				return true
			}
		}
	}
	return false
}

// holdsGenerated finds a password whose own signs would part it into pieces too short to judge.
func holdsGenerated(word string) bool {
	const window = 12
	for at := 0; at+window <= len(word); at++ {
		if looksGenerated(word[at : at+window]) {
			return true
		}
	}
	return false
}

func (s *Suspects) add(word string) {
	for at := 0; at+minLearned <= len(word); at++ {
		if text := word[at : at+minLearned]; isOddWord(text) || looksRandom(text) {
			piece := binary.LittleEndian.Uint64([]byte(text))
			s.pieces[piece] = true
			for offset := range stride {
				s.offsets[hashProbe(piece>>(8*offset))] |= 1 << offset
			}
		}
	}
}

// hashProbe hashes the first probeBytes of eight.
func hashProbe(eight uint64) uint64 {
	const multiplier = 0x9E3779B97F << (64 - 8*probeBytes) // the other bytes overflow
	return eight * multiplier >> (64 - filterBits)
}

// Places yields, in order, offsets within the suspects that data holds. It may miss one in the last few bytes.
func (s *Suspects) Places(data []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := s.nextProbe(data, 0); at+minLearned <= len(data); at = s.nextProbe(data, at+stride) {
			offsets := s.offsets[hashProbe(binary.LittleEndian.Uint64(data[at:]))]
			for offset := range min(stride, at+1) {
				if offsets>>offset&1 == 1 && s.pieces[binary.LittleEndian.Uint64(data[at-offset:])] && !yield(at) {
					return
				}
			}
		}
	}
}

// nextProbe is where all the time goes. It passes eight probes with one branch where it can.
func (s *Suspects) nextProbe(data []byte, at int) int {
	const blockSize = 8*stride + minLearned - stride
	probe := func(eight []byte) uint8 { return s.offsets[hashProbe(binary.LittleEndian.Uint64(eight))] }
	rest := data[at:]
	for ; len(rest) > blockSize; rest = rest[8*stride:] {
		b := (*[blockSize]byte)(rest)
		if probe(b[0:])|probe(b[4:])|probe(b[8:])|probe(b[12:])|probe(b[16:])|probe(b[20:])|probe(b[24:])|probe(b[28:]) != 0 {
			break
		}
	}
	for len(rest) >= minLearned && probe(rest) == 0 {
		rest = rest[stride:]
	}
	return len(data) - len(rest)
}
