package plan

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mcp-recover/internal/outline"
	"mcp-recover/internal/text"
)

const (
	phaseWords = `phase|fase|faza|фаза|阶段|階段|フェーズ|段階|단계|페이즈|المرحلة`
	// stepWords name the phases of a plan that does not say "phase".
	stepWords = `stage|step|milestone|sprint|wave|part|task|étape|etapa|paso|schritt|этап|шаг|步骤|步驟|步|任务|里程碑|ステップ`

	numeral = `\d+(?:\.\d+)*(?:[a-z]\b)?|(?:[ivx]+|[a-z]\d*|zero|one|two|three|four|five|six|seven|eight|nine|ten)\b|[〇零一二三四五六七八九十]+`
)

// A naming recognises numbered titles: "Phase 4A", "第 2 阶段", "3단계".
type naming struct{ opening, anywhere func() *regexp.Regexp }

func newNaming(words string) naming {
	pattern := `(?:(?:` + words + `)(?:[ #_-]+(` + numeral + `)|(\d+[a-z]?\b|[〇零一二三四五六七八九十]+|\b[a-z]\b))|第 ?(` + numeral + `) ?(?:` + words + `)|(\d+) ?단계)`
	return naming{text.Regexp(`(?i)^[^\pL\pN]*(?:\[[^\]]{1,20}\] *|\d+[.)] +)?` + pattern), text.Regexp(`(?i)` + pattern)}
}

var phaseNaming, stepNaming = newNaming(phaseWords), newNaming(stepWords)

// cut splits a title that opens with a number into that number and the rest.
func (n naming) cut(title string) (number, rest string, ok bool) {
	title = outline.Plain(title)
	match := n.opening().FindStringSubmatch(title)
	if match == nil {
		return "", title, false
	}
	return normalNumber(cmp.Or(match[1:]...)), title[len(match[0]):], true
}

// mentions lists the numbers that a sentence names, in order.
func (n naming) mentions(sentence string) []string {
	var numbers []string
	for _, match := range n.anywhere().FindAllStringSubmatch(sentence, 20) {
		numbers = append(numbers, normalNumber(cmp.Or(match[1:]...)))
	}
	return numbers
}

func normalNumber(number string) string {
	number = strings.ToLower(number)
	for _, spelled := range []string{"zero one two three four five six seven eight nine ten", "零 一 二 三 四 五 六 七 八 九 十"} {
		if value := slices.Index(strings.Fields(spelled), number); value >= 0 {
			return strconv.Itoa(value)
		}
	}
	return number
}

// These match a heading or a label as outline.Key gives it.
var (
	pointerName     = text.Regexp(`^(?:(?:current|active) (?:phase|stage|step)|aktuelle phase|fase actual|fase atual|phase actuelle|текущ\S+ (?:фаза|этап)|当前阶段|目前階段|當前階段|現在のフェーズ|현재 단계|المرحلة الحالية)`)
	listName        = text.Regexp(`^(?:\S+ )?(?:phases|phasen|fases|stages|milestones|etapas|étapes|этапы|المراحل)(?: |$)|^(?:各|实施|执行)?(?:阶段|階段)(?:划分|计划|列表)?$|^(?:フェーズ|단계)$`)
	phaseColumnName = text.Regexp(`^(?:` + phaseWords + `|stage|milestone|etapa|里程碑)(?:名称|编号| name| phase)?$`)
	goalName        = text.Regexp(`^(?:goals?|objectives?|ziel|objetivo|objectif|цель|目标|项目目标|目標|목표|الهدف)$`)
	nextStepName    = text.Regexp(`^(?:next (?:step|action)|nächster schritt|(?:siguiente|próximo) paso|下一步|الخطوة التالية)$`)
	// asideName heads a section whose checkboxes and tables are not the work itself.
	asideName = text.Regexp(`^(?:\S+ )?(?:criteria|definition of done|decisions?|questions|errors?|risks?|notes|non goals|out of scope|legend|references|entscheidungen|fehler|criterios|decisiones|preguntas|errores)(?: |$)|标准|標準|决策|決策|问题|問題|错误|錯誤|风险|备注`) //nolint:misspell // Spanish
)
