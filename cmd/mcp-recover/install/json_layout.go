package install

import (
	"strings"

	"github.com/tailscale/hujson"
)

// margins are the space and comments on both sides of a member or an element.
// hujson writes a comma after the last one if its right margin is not nil.
type margins struct{ left, right *hujson.Extra }

// layout returns the margins of a container's items, and what precedes its closing bracket.
func (n node) layout() (items []margins, closing *hujson.Extra) {
	if n.value == nil {
		return nil, nil
	}
	switch container := n.value.Value.(type) {
	case *hujson.Object:
		for i := range container.Members {
			member := &container.Members[i]
			items = append(items, margins{&member.Name.BeforeExtra, &member.Value.AfterExtra})
		}
		return items, &container.AfterExtra
	case *hujson.Array:
		for i := range container.Elements {
			element := &container.Elements[i]
			items = append(items, margins{&element.BeforeExtra, &element.AfterExtra})
		}
		return items, &container.AfterExtra
	}
	return nil, nil
}

// makeRoom returns the left margin and the value of a new last item. The item
// follows any comments at the container's end, so that they stay beside what they describe.
func (n node) makeRoom(content any) (left hujson.Extra, value hujson.Value) {
	items, closing := n.layout()
	if len(items) == 0 && len(*closing) == 0 {
		*closing = hujson.Extra(n.doc.lineStart(n.depth))
	}
	comments, lineStart := splitLineStart(string(*closing))
	oneLine := lineStart == ""
	if oneLine {
		comments = strings.TrimRight(comments, " \t")
		left = hujson.Extra(comments + " ")
	} else {
		left = hujson.Extra(comments + n.doc.lineStart(n.depth+1))
	}
	*closing = hujson.Extra(string(*closing)[len(comments):])

	value.Value = n.doc.encode(content, n.depth+1, oneLine)
	if endsWithComma := len(items) > 0 && *items[len(items)-1].right != nil; endsWithComma {
		value.AfterExtra = hujson.Extra{}
	}
	return left, value
}

// closeGap undoes makeRoom for an item that is about to go: its comments pass to whatever follows it.
func (n node) closeGap(index int) {
	items, closing := n.layout()
	gone := items[index]
	isLast := index == len(items)-1
	next := closing
	if !isLast {
		next = items[index+1].left
	}

	margin := string(*gone.left) + string(*gone.right)
	kept, lineStart := splitLineStart(margin)
	nextBeginsLine := strings.HasPrefix(strings.TrimLeft(string(*next), " \t\r"), "\n")
	switch {
	case lineStart == "":
		kept = strings.TrimRight(kept, " \t")
	case !nextBeginsLine && !isBlank(kept+string(*next)):
		kept = margin // what follows must not end up inside a line comment
	}
	*next = hujson.Extra(kept + string(*next))

	if isLast && index > 0 {
		becomeLast(items[index-1], closing, *gone.right != nil)
	}
	if rest, lineStart := splitLineStart(string(*closing)); len(items) == 1 && rest == "" && lineStart != "" {
		*closing = nil
	}
}

// becomeLast leaves a comma after an item only if the container ended with one.
func becomeLast(item margins, closing *hujson.Extra, withComma bool) {
	if withComma {
		*item.right = append(hujson.Extra{}, *item.right...)
		return
	}
	*closing = hujson.Extra(string(*item.right) + string(*closing))
	*item.right = nil
}

// splitLineStart cuts a final line break and its indentation off a margin. lineStart is "" if there is none.
func splitLineStart(margin string) (rest, lineStart string) {
	rest, found := strings.CutSuffix(strings.TrimRight(margin, " \t"), "\n")
	if !found {
		return margin, ""
	}
	return rest, margin[len(rest):]
}

func isBlank(margin string) bool { return strings.TrimSpace(margin) == "" }
