package opencode

import (
	"slices"
	"strconv"
	"strings"

	"mcp-recover/evidence/history"
)

const mostForks = 32

// findBases reports the sessions that a fork was made from. Version 2 records the link.
func (r *reader) findBases(fork session) error {
	if fork.forkedFrom == "" {
		return r.findBasesByTitle(fork)
	}
	for i := 0; i < mostForks && fork.forkedFrom != ""; i++ {
		history.AddOnce(&r.Report.Bases, fork.forkedFrom)
		fork, _ = r.store.session(fork.forkedFrom) // a base that was deleted ends the chain
	}
	return nil
}

// findBasesByTitle follows the only link that version 1 has: "T (fork #2)" was
// made from "T (fork #1)", and that from "T". Copied messages keep their time,
// which tells the base from another session of the same title.
func (r *reader) findBasesByTitle(fork session) error {
	const mark = " (fork #"
	at := strings.LastIndex(fork.title, mark)
	if at < 0 {
		return nil
	}
	number, _ := strconv.Atoi(strings.TrimSuffix(fork.title[at+len(mark):], ")"))
	began, err := r.store.began(fork.id)
	if err != nil {
		return err
	}
	for n := range min(number, mostForks) {
		title := fork.title[:at]
		if n > 0 {
			title += mark + strconv.Itoa(n) + ")"
		}
		bases, err := r.store.titled(title)
		if err != nil {
			return err
		}
		bases = slices.DeleteFunc(bases, func(base session) bool {
			first, err := r.store.began(base.id)
			return err != nil || first != began
		})
		if len(bases) == 1 {
			history.AddOnce(&r.Report.Bases, bases[0].id)
		}
	}
	return nil
}
