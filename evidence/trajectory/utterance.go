package trajectory

import (
	"strings"

	"mcp-recover/evidence/excerpt"
)

// The words by which a prompt steers the task in hand instead of setting one.
// Text in a language that they miss is still reported, as a goal or a direction.
const (
	assents     phrases = "yes|yeah|yep|yup|y|ok|okay|sure|done|do it|do both|do that|please do|go ahead|sounds|looks good|lgtm|great|perfect|its perfect|thanks|thank you|ja|oui|sí|да"
	resumes     phrases = "continue|please continue|carry on|go on|keep going|proceed|weiter|mach weiter|continúa|continuez|продолжай|继续|続けて"
	takeovers   phrases = "take over|take it over|pick up|resume|recover|finish|left off"
	errands     phrases = "commit|run the test|run the tests|run tests|option"
	corrections phrases = "no|nope|dont|do not|keep|instead|actually|wait|hold on|hang on|hangon|but|also|change of plan|nein|нет|不要|不对|いいえ"
	ambiguous   phrases = "no|keep|wait|also|but" // they open a new task too, unless punctuation follows
	dismissals  phrases = "forget that|forget it|forget about that|never mind|nevermind|new task|different task|scrap that|leave that"
	grants      phrases = "you may|you can|you are allowed|go ahead|feel free|i approve|approved"
	requests    phrases = "can you|could you|can we|could we|lets|please|add|fix|implement|make|write|create"
	inquiries   phrases = "does|do|is|are|what|why|where|which|how|did|was"
	standing    phrases = "never|always|dont|do not|from now on|please dont|please never|please always"
)

// stockWords say nothing but "go on". A prompt made only of them and of numbers changes nothing.
const stockWords = " yes yeah yep yup y ok okay sure done do it both that this please go ahead sounds looks good right so far lgtm great perfect its nice " +
	"thanks thank you continue carry on keep going proceed resume try again retry now and then with from where left off the a remaining rest of " +
	"steps step next take over finish up pick task work plan what were was doing other agent session previous last we i am back commit push changes " +
	"ja weiter mach bitte oui continuez sí si sim continúa continua sigue por favor да продолжай 好 好的 是的 可以 继续 请继续 はい 続けて 続けてください 네 계속 "

// utterance is a prompt as the rules see it.
type utterance struct {
	wording
	text string
}

func hear(text string) utterance { return utterance{wordingOf(excerpt.Clip(text, 400)), text} }

func (u utterance) isStock() bool {
	for word := range strings.FieldsSeq(string(u.wording)) {
		if !strings.Contains(stockWords, " "+word+" ") && strings.Trim(word, "0123456789") != "" {
			return false
		}
	}
	return u.count() <= 14
}

// isFollowUp recognises a prompt that means nothing without what came before. Length alone cannot: "lint fail" is a task.
func (u utterance) isFollowUp(asked bool) bool {
	short := u.count() <= 5 && len(u.text) <= 60
	return u.isStock() || short && (u.opens(assents) || u.opens(errands)) || asked && u.count() <= 2 && len(u.text) <= 18
}

// mayBeNewTask is true for "No results are shown" and false for "No, use feet".
func (u utterance) mayBeNewTask() bool {
	first, _, _ := strings.Cut(u.text, " ")
	return u.opens(ambiguous) && u.count() > 5 && !strings.ContainsAny(first[len(first)-1:], ",.!:")
}

func (u utterance) grantsOnly() bool {
	return u.opens(assents) && u.has(grants) && !u.has("but|instead")
}
