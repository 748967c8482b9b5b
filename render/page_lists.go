package render

import (
	"fmt"
	"slices"
	"strings"
)

func (p *page) bullets(items []string) {
	for _, item := range items {
		fmt.Fprintf(&p.out, "- %s\n", literal(item))
	}
}

func (p *page) numbered(items []string) {
	for i, item := range items {
		fmt.Fprintf(&p.out, "%d. %s\n", i+1, literal(item))
	}
}

// section writes a heading over bullets, or nothing if there are none.
func (p *page) section(title string, items []string) {
	if len(items) > 0 {
		p.heading(2, title)
		p.bullets(items)
	}
}

// remarks joins the parts that are not empty as " (a, b)".
func remarks(parts ...string) string {
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	return suffixIf(len(parts) > 0, " ("+strings.Join(parts, ", ")+")")
}
