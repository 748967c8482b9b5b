package render

const (
	unlimited = 1 << 30
	oldest    = -1
)

// grant lets some entries of one part have up to so many bytes each.
type grant struct {
	part  part
	count int // how many entries, from the latest, or only the oldest
	bytes int
}

// essentials and then extras say what a budget is spent on, first things first.
// Every kind of entry gets a little before any gets much, so that one long text
// cannot push out the rest. A larger budget only ever goes further down the lists.
var essentials = []grant{
	{partRequest, unlimited, 400},
	{partDirection, 6, 300},
	{partNarration, 1, 400},
	{partAnswered, 1, 400},
	{partAction, 2, 200},
	{partNarration, 4, 300},
	{partReport, 2, 400},
	{partEarlierPrompt, oldest, 300},
	{partEarlierPrompt, 6, 300},
	{partRequest, unlimited, 1200},
	{partAction, 4, 200},
	{partDirection, 24, 200},
	{partNarration, 1, 1200},
	{partAnswered, 1, 1200},
	{partDirection, 1, 1200},
	{partNarration, 1, 3000},
	{partNarration, 10, 400},
	{partEarlierPrompt, 40, 200},
	{partRequest, unlimited, 2500},
	{partDirection, 6, 1200},
	{partEarlierPrompt, oldest, 1200},
	{partAnswered, 3, 500},
	{partNarration, 4, 1000},
	{partAction, 6, 500},
	{partAnswered, 1, 4000},
	{partAnswered, 3, 2000},
	{partReport, 2, 1500},
	{partDirection, unlimited, 300},
	{partEarlierPrompt, unlimited, 300},
	{partRequest, unlimited, unlimited},
	{partNarration, 2, 4000},
	{partEarlierClosing, 2, 600},
	{partLatestSummary, 1, 800},
	{partNarration, 20, 800},
	{partNarration, 10, 2000},
	{partDirection, unlimited, unlimited},
}

// extras never fill a budget to the brim.
var extras = []grant{
	{partReport, 6, 800},
	{partAnswered, 6, 1200},
	{partNarration, 40, 800},
	{partEarlierPrompt, 12, 1000},
	{partEarlierClosing, 6, 600},
	{partAnswered, 1, unlimited},
	{partNarration, 2, unlimited},
	{partAction, 12, 300},
	{partLatestSummary, 1, 3000},
	{partReport, unlimited, 3000},
	{partNarration, unlimited, 2000},
	{partAnswered, unlimited, 3000},
	{partEarlierClosing, unlimited, 1200},
	{partEarlierPrompt, unlimited, unlimited},
	{partEarlierNarration, unlimited, 400},
	{partAnswered, unlimited, unlimited},
	{partNarration, unlimited, unlimited},
	{partReport, unlimited, unlimited},
	{partEarlierClosing, unlimited, unlimited},
	{partLatestSummary, 1, unlimited},
	{partEarlierNarration, unlimited, unlimited},
}
