package redact

import (
	"slices"
	"strings"
	"sync"
)

const (
	// anchorLength is how much of a value's start and of its end is looked up.
	anchorLength = 6
	// maxAnchors and maxPerAnchor bound the memory, and the work at one place of a text.
	maxAnchors   = 100_000
	maxPerAnchor = 32
	filterBits   = 16
)

// Secrets holds the values that proved to be secrets in one place, so that they
// can be withheld where nothing gives them away. The zero value is empty, and
// it is safe for concurrent use.
type Secrets struct {
	mu       sync.RWMutex
	byAnchor map[string][]string
	filter   *[1 << filterBits]bool // by the hash of an anchor; it spares nearly all look-ups
}

// Text is the package's Text, and also withholds the values that have been learned.
func (s *Secrets) Text(text string) string { return redact(text, joinLines, s) }

// Withhold is Text if text holds a learned value, and otherwise returns it as
// it is, at a fraction of the cost. It is for text that is redacted later.
func (s *Secrets) Withhold(text string) string {
	if !s.Holds(text) {
		return text
	}
	return s.Text(text)
}

// Holds reports whether text holds a learned value.
func (s *Secrets) Holds(text string) bool {
	text, _ = stripColours(text)
	return len(s.find(text)) > 0
}

func (s *Secrets) add(value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.filter == nil {
		s.byAnchor = map[string][]string{}
		s.filter = new([1 << filterBits]bool)
	}
	value = strings.Clone(value) // or it would keep a whole output alive
	for _, anchor := range []string{value[:anchorLength], value[len(value)-anchorLength:]} {
		values := s.byAnchor[anchor]
		if len(s.byAnchor) < maxAnchors && len(values) < maxPerAnchor && !slices.Contains(values, value) {
			s.byAnchor[anchor] = append(values, value)
			s.filter[hashAnchor(anchor)] = true
		}
	}
}

func hashAnchor(anchor string) uint32 {
	start := uint32(anchor[0]) | uint32(anchor[1])<<8 | uint32(anchor[2])<<16 | uint32(anchor[3])<<24
	return start * 0x9E3779B1 >> (32 - filterBits)
}

// find returns the places of the learned values in text. A nil Secrets has none.
func (s *Secrets) find(text string) (places []span) {
	if s == nil {
		return nil
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	for at := 0; s.filter != nil && at+anchorLength <= len(text); at++ {
		anchor := text[at : at+anchorLength]
		if !s.filter[hashAnchor(anchor)] {
			continue
		}
		for _, value := range s.byAnchor[anchor] {
			if place := agreement(text, at, value); isTheValue(text, place, value) {
				if place.end-place.start >= maxValue { // only its start may be known
					place.end = trimEnd(text, place.end, bareEnd(text, place.end))
					places = append(places, place)
					at = place.end - 1
					break
				}
				places = append(places, place)
			}
		}
	}
	return places
}

// agreement returns as much of a value as text has around the anchor at the offset.
func agreement(text string, at int, value string) span {
	place := span{at, at + anchorLength}
	if strings.HasPrefix(value, place.of(text)) {
		for length := anchorLength; length < len(value) && byteAt(text, place.end) == value[length]; length++ {
			place.end++
		}
		return place
	}
	for rest := len(value) - anchorLength; rest > 0 && byteAt(text, place.start-1) == value[rest-1]; rest-- {
		place.start--
	}
	return place
}

// isTheValue accepts a generated value inside a longer word, and what a cut has
// left of one. A value that a person made up must be whole and stand alone.
func isTheValue(text string, place span, value string) bool {
	found := place.of(text)
	startsWord := !isAlphanumeric(byteAt(text, place.start-1)) || endsEscape(text, place.start)
	endsWord := !isAlphanumeric(byteAt(text, place.end))
	if len(found) == len(value) {
		return startsWord && endsWord || shapeOf(value, true) >= uuid
	}
	run := longestRun(found)
	return startsWord && endsWord && len(run) >= minLearned && (isHex(run) || looksRandom(run))
}
