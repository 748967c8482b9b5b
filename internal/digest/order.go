package digest

const all = 1 << 30

// grant lets some entries of one part have up to so many bytes each.
type grant struct {
	part  Part
	count int // how many entries, from the latest; if negative, from the first
	bytes int
}

// essentials and then extras say what a budget is spent on, first things first.
// Every kind of entry gets a little before any gets much, so that one long text
// cannot push out the rest. A larger budget only ever goes further down the lists.
var essentials = []grant{
	{Request, all, 400},
	{Direction, 6, 300},
	{Narration, 1, 400},
	{Answered, 1, 400},
	{Step, 2, 200},
	{Narration, 4, 300},
	{Report, 2, 400},
	{EarlierPrompt, -1, 300},
	{EarlierPrompt, 6, 300},
	{Request, all, 1200},
	{Step, 4, 200},
	{Direction, 24, 200},
	{Narration, 1, 1200},
	{Answered, 1, 1200},
	{Narration, 10, 400},
	{EarlierPrompt, 40, 160},
	{Request, all, 2500},
	{Narration, 1, 3000},
	{Direction, 6, 1200},
	{Answered, 3, 500},
	{Narration, 4, 1000},
	{Step, 6, 500},
	{Report, 2, 1500},
	{Answered, 1, 4000},
	{Direction, all, 300},
	{EarlierPrompt, all, 300},
	{Request, all, all},
	{Narration, 2, 4000},
	{EarlierClosing, 2, 600},
	{LatestSummary, 1, 800},
	{Narration, 20, 600},
	{Narration, 10, 2000},
	{Direction, all, all},
}

// extras never fill a budget to the brim: it is a limit, not a target.
var extras = []grant{
	{Report, 6, 800},
	{Answered, 6, 1200},
	{Narration, 40, 800},
	{EarlierPrompt, 12, 1000},
	{Step, 12, 300},
	{EarlierClosing, 6, 600},
	{Answered, 1, all},
	{Narration, 2, all},
	{LatestSummary, 1, 3000},
	{Report, all, 3000},
	{Narration, all, 2000},
	{Answered, all, 3000},
	{EarlierClosing, all, 1200},
	{EarlierPrompt, all, all},
	{EarlierNarration, all, 400},
	{Answered, all, all},
	{Narration, all, all},
	{Report, all, all},
	{EarlierClosing, all, all},
	{LatestSummary, 1, all},
	{EarlierNarration, all, all},
}
