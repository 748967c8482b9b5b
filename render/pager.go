package render

import (
	"strings"
	"unicode/utf8"

	"mcp-recover/internal/redact"
	"mcp-recover/schemas"
)

// pieceSize is fixed, so that a cursor means the same under any budget. One piece fits the smallest.
const pieceSize = 400

// Pager fills one page of fragments. A text is redacted and then split,
// so no secret can straddle two pages.
type Pager struct {
	page   *schemas.Fragments
	skip   int // the pieces of earlier pages
	passed int // the pieces seen so far
	budget int
	tokens int // used of the budget
	size   int // the bytes used
}

// NewPager starts a page at cursor. The page's other fields must be set already.
func NewPager(page *schemas.Fragments, cursor, budget int) *Pager {
	const cursorRoom = 20
	frame := JSON(page)
	return &Pager{page: page, skip: cursor, budget: budget - cursorRoom, tokens: Tokens(frame), size: len(frame)}
}

// Add reports whether the page has room for more.
func (p *Pager) Add(fragment schemas.Fragment) bool {
	if p.page.NextCursor != 0 {
		return false
	}
	text := redact.Start(fragment.Text, p.reach(len(fragment.Text)))
	joins := false
	for text != "" && p.page.NextCursor == 0 {
		end := pieceEnd(text)
		fragment.Text = text[:end]
		text = text[end:]
		p.passed++
		if p.passed > p.skip {
			p.addPiece(fragment, joins)
			joins = true
		}
	}
	return p.page.NextCursor == 0
}

// reach is more of a redacted text than this page can get to: the pieces before
// the cursor, a full page, and the pieces on either side of its end.
func (p *Pager) reach(length int) int {
	before := min(max(p.skip-p.passed, 0), length)
	return (before+3)*pieceSize + capacity(p.budget)
}

func (p *Pager) addPiece(piece schemas.Fragment, joins bool) {
	encoded := compactJSON(piece)
	if joins {
		encoded = compactJSON(piece.Text)
	}
	p.tokens += Tokens(encoded) + 1
	p.size += len(encoded) + 1
	switch list := p.page.Fragments; {
	case len(list) > 0 && (p.tokens > p.budget || p.size > capacity(p.budget)):
		p.page.NextCursor = p.passed - 1
	case joins:
		list[len(list)-1].Text += piece.Text
	default:
		p.page.Fragments = append(p.page.Fragments, piece)
	}
}

func pieceEnd(text string) int {
	if len(text) <= pieceSize {
		return len(text)
	}
	for _, separator := range []byte{'\n', ' '} {
		if end := strings.LastIndexByte(text[:pieceSize], separator); end >= pieceSize/2 {
			return end + 1
		}
	}
	end := pieceSize
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}
