package shell

import (
	"slices"
	"strconv"
	"strings"
)

// View is how much of a command's output reaches the transcript.
type View struct {
	Hidden        bool // sent to a file or captured
	Filtered      bool // through grep or the like, so silence proves nothing
	HidesFailures bool // through a filter that would not let a failure show
	HeadLines     int  // cut after this many lines
}

// and is the view through both.
func (v View) and(other View) View {
	v.Hidden = v.Hidden || other.Hidden
	v.Filtered = v.Filtered || other.Filtered
	v.HidesFailures = v.HidesFailures || other.HidesFailures
	if v.HeadLines == 0 || other.HeadLines > 0 && other.HeadLines < v.HeadLines {
		v.HeadLines = other.HeadLines
	}
	return v
}

// step is a simple command that has been read.
type step struct {
	command
	printed    content // its output, where that is plain from its words
	redirected bool    // its output went to a file
}

// view is what the step lets through as a stage of a pipe.
func (s step) view() View {
	if s.redirected || s.program == setContent {
		return View{Hidden: true}
	}
	switch s.program {
	case "tee", "cat", "tail", "uniq", "less", "more", "tr", "nl":
		return View{}
	case "head":
		return View{HeadLines: headLines(s.args)}
	case "sed":
		return sedView(s.args)
	case "grep", "egrep", "rg", "findstr":
		pattern := strings.ToLower(strings.Join(s.args, " "))
		inverted := slices.ContainsFunc(s.args, func(arg string) bool { return hasWord("/v /V --invert-match", arg) || hasLetter(arg, 'v') })
		counts := slices.ContainsFunc(s.args, func(arg string) bool { return hasLetter(arg, 'c') || hasLetter(arg, 'q') })
		return View{Filtered: true, HidesFailures: counts || strings.Contains(pattern, "fail") == inverted}
	}
	return View{Filtered: true, HidesFailures: true}
}

func headLines(args []string) int {
	lines := 10
	for _, arg := range args {
		if strings.HasPrefix(arg, "-c") || strings.HasPrefix(arg, "--bytes") {
			return 1 // any output may have been cut
		}
		if count, err := strconv.Atoi(strings.TrimLeft(strings.TrimPrefix(arg, "--lines="), "-n")); err == nil {
			lines = max(count, 1)
		}
	}
	return lines
}

// sedView knows `sed -n 1,80p` for a head.
func sedView(args []string) View {
	if len(args) == 2 && args[0] == "-n" && strings.HasPrefix(args[1], "1,") {
		if count, err := strconv.Atoi(strings.TrimSuffix(args[1][2:], "p")); err == nil {
			return View{HeadLines: max(count, 1)}
		}
	}
	return View{Filtered: true, HidesFailures: true}
}
