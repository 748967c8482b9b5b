package plan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"mcp-recover/internal/text"
	"mcp-recover/schemas"
)

const (
	unstated schemas.StepStatus = ""
	done                        = schemas.StepDone
	active                      = schemas.StepInProgress
	waiting                     = schemas.StepPending
)

// statusWords are spelled as text.Key gives them. Where two overlap, the
// earlier and then the longer wins, so "not done" is never "done".
var statusWords = []struct {
	status schemas.StepStatus
	words  string
}{
	{done, "complete,completed,done,closed,finished,shipped,merged,resolved,verified,implemented,skipped,cancelled,canceled,dropped,superseded,obsolete,not required,not needed"},
	{done, "abgeschlossen,erledigt,fertig,completado,completada,completo,completa,terminado,terminada,hecho,finalizado,finalizada,concluído,concluída,terminé,terminée,completato,completata,завершено,завершена,завершён,готово,выполнено"},
	{done, "完成,已完成,全部完成,已实现,已解决,已修复,已验证,已交付,已结束,已取消,已跳过,完了,済み,완료,완료됨,مكتمل,مكتملة"},
	{active, "in progress,inprogress,active,running,wip,doing,ongoing,underway,started,current,in review,partial,partially,partly,mostly,nearly,almost"},
	{active, "in arbeit,in bearbeitung,läuft,en progreso,en curso,en proceso,em andamento,em progresso,en cours,in corso,в процессе,в работе"}, //nolint:misspell // Portuguese
	{active, "进行中,進行中,正在进行,执行中,开发中,实施中,测试中,处理中,部分完成,基本完成,当前,作業中,対応中,진행중,진행 중,قيد التنفيذ"},
	{waiting, "pending,planned,deferred,postponed,todo,to do,next,up next,queued,waiting,awaiting,blocked,paused,on hold,backlog,future,incomplete,not started,not yet,not done,not complete,not completed,not finished,not implemented,not verified"},
	{waiting, "wartend,wartet,ausstehend,offen,geplant,noch nicht,noch nicht gestartet,nicht gestartet,nicht begonnen,nicht abgeschlossen,pendiente,no iniciado,no iniciada,no completado,pendente,à faire,en attente,da fare,ожидает,не начато,не завершено"},
	{waiting, "待办,待辦,待开始,待開始,待处理,待执行,待完成,未开始,未開始,未完成,等待,阻塞,计划中,规划中,暂停,未着手,未完了,保留,대기,대기중,예정,미완료,미착수,قيد الانتظار,غير مكتمل,غير مكتملة"},
}

// findStatus returns the first status word in key, and the text on either side of it.
func findStatus(key string) (status schemas.StepStatus, before, after string) {
	padded := " " + key + " "
	first := len(padded) // where the best word so far starts
	length := 0
	for _, row := range statusWords {
		for word := range strings.SplitSeq(row.words, ",") {
			if !unspaced(word) {
				word = " " + word + " "
			}
			if at := strings.Index(padded, word); at >= 0 && (at < first || at == first && len(word) > length) {
				status = row.status
				first = at
				length = len(word)
			}
		}
	}
	return status, strings.TrimSpace(padded[:first]), strings.TrimSpace(padded[first+length:])
}

// unspaced reports whether text is in a script that does not separate its words.
func unspaced(text string) bool {
	return text != "" && text[0] >= 0xE3 && strings.ContainsFunc(text, func(char rune) bool {
		return unicode.In(char, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
	})
}

var (
	partOfWhole = text.Regexp(`^\W*\d{1,2} ?%`)
	// notYet matches what is surely not done, though it may or may not be begun:
	// an empty box, an hourglass, or any Chinese word that opens with "awaiting" or "not yet".
	notYet = text.Regexp(`[⬜☐🔲⏳🔄⏸]|\[ \]|^\PL*[待未]`)
)

// statusValue reads what is known to be a status, such as a cell of a
// Status column. Words outrank emoji, which writers use in opposite senses.
func statusValue(value string) schemas.StepStatus {
	word, _, _ := findStatus(text.Key(value[:min(len(value), 200)]))
	status := cmp.Or(word, statusEmoji(value))
	switch {
	case word == done && partOfWhole().MatchString(value):
		return active
	case status == unstated && notYet().MatchString(value):
		return waiting
	}
	return status
}

func statusEmoji(text string) schemas.StepStatus {
	switch {
	case strings.ContainsAny(text, "✅✔✓☑"), strings.Contains(text, "[x]"):
		return done
	case strings.Contains(text, "🚧"):
		return active
	}
	return unstated
}

var (
	// markStart is where a title may end and a status mark begin.
	markStart   = text.Regexp(`[\[(（【:：|←→\p{So}]| [-–—]+ |[–—]`)
	markEnd     = text.Regexp(`[\])）】,，;；]`)
	dateOrCount = text.Regexp(`^(?:\d|on )`)
	shouted     = text.Regexp(`\p{Ll} ([A-Z][A-Z_ ]+)$`)
)

// statusMark finds a status that stands apart in a title, as in "Cache
// (in progress)". The words of "Complete the active list" are no mark.
func statusMark(title string) schemas.StepStatus {
	title = text.Plain(title[:min(len(title), 600)])
	pieces := markStart().Split(title, -1)[1:]
	if match := shouted().FindStringSubmatch(title); match != nil {
		pieces = append(pieces, match[1])
	}
	for _, piece := range pieces {
		if status := bareStatus(markEnd().Split(piece, 2)[0]); status != unstated {
			return status
		}
	}
	if strings.HasPrefix(title, "~~") {
		return done
	}
	return statusEmoji(title)
}

// bareStatus accepts a status word with nothing after it but a date, a count or another status word.
func bareStatus(said string) schemas.StepStatus {
	status, before, after := findStatus(text.Key(said))
	if status != unstated && before == "" && (after == "" || dateOrCount().MatchString(after) || bareStatus(after) != unstated) {
		return status
	}
	return unstated
}

const statusLabels = `status|state|estado|statut|stato|статус|状态|狀態|状態|ステータス|상태|الحالة`

var (
	statusLine   = text.Regexp(`(?i)(?:^[^\pL\pN]*|[|·] *)(?:phase |overall |current )?(?:` + statusLabels + `)_* *[:：](.*)`)
	statusHeader = text.Regexp(`^(?:` + statusLabels + `|progress|进度|進捗)$`)
	// statusColumnName also takes "Current status", "完成状态" and "状态 (Status)".
	statusColumnName = text.Regexp(`(?:^| |\p{Han})(?:` + statusLabels + `|完成情况)$|^(?:progress|进度|進度|進捗)$`)
)

func isStatusLine(line string) bool {
	return strings.ContainsAny(line, ":：") && statusLine().MatchString(text.Plain(line))
}

// statusOnLine returns the value of a "Status:" line.
func statusOnLine(line string) schemas.StepStatus {
	if !isStatusLine(line) {
		return unstated
	}
	return statusValue(statusLine().FindStringSubmatch(text.Plain(line))[1])
}

const (
	phaseWords = `phase|fase|faza|фаза|阶段|階段|フェーズ|段階|단계|페이즈|المرحلة`
	// stepWords name the phases of a plan that does not say "phase".
	stepWords = `stage|step|milestone|sprint|wave|part|task|étape|etapa|paso|schritt|этап|шаг|步骤|步驟|步|任务|里程碑|ステップ`

	numeral = `\d+(?:\.\d+)*(?:[a-z]\b)?|(?:[ivx]+|[a-z]\d*|zero|one|two|three|four|five|six|seven|eight|nine|ten)\b|[〇零一二三四五六七八九十]+`
	anyWord = `(?:` + phaseWords + `|` + stepWords + `)`
	// namedNumber matches "Phase 4A", "第 2 阶段" and "3단계".
	namedNumber = `(?:` + anyWord + `(?:[ #_-]+(` + numeral + `)|(\d+[a-z]?\b|[〇零一二三四五六七八九十]+|\b[a-z]\b))|第 ?(` + numeral + `) ?` + anyWord + `|(\d+) ?단계)`
)

var (
	opensWithName = text.Regexp(`(?i)^[^\pL\pN]*(?:\[[^\]]{1,20}\] *|\d+[.)] +)?(` + namedNumber + `)`)
	holdsName     = text.Regexp(`(?i)` + namedNumber)
	phaseWord     = text.Regexp(`(?i)` + phaseWords)
	leadingNumber = text.Regexp(`^([A-Z]?\d+(?:\.\d+)*[A-Za-z]?)(?:[.):：、 ]|$)`)
)

// naming is the word with which a title's number comes.
type naming int

const (
	unnamed naming = iota
	asPhase
	asStep
)

// cutNumber splits a title into the number that it opens with, if any, and the rest.
func cutNumber(title string) (number, rest string, by naming) {
	if match := opensWithName().FindStringSubmatch(title); match != nil {
		by = asStep
		if phaseWord().MatchString(match[1]) {
			by = asPhase
		}
		return normalNumber(cmp.Or(match[2:]...)), title[len(match[0]):], by
	}
	if match := leadingNumber().FindStringSubmatch(title); match != nil {
		return strings.ToLower(match[1]), title[len(match[0]):], unnamed
	}
	return "", title, unnamed
}

func namingOf(title string) naming {
	_, _, by := cutNumber(text.Plain(title))
	return by
}

// numbersIn lists the numbers that a sentence names: a bare one at its start, those of phases, those of steps.
func numbersIn(sentence string) []string {
	found := map[naming][]string{}
	for _, mention := range append(leadingNumber().FindAllString(sentence, 1), holdsName().FindAllString(sentence, 20)...) {
		number, _, by := cutNumber(mention)
		found[by] = append(found[by], number)
	}
	return slices.Concat(found[unnamed], found[asPhase], found[asStep])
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

// These match a heading or a label as text.Key gives it.
var (
	pointerName     = text.Regexp(`^(?:(?:current|active) (?:phase|stage|step)|aktuelle phase|fase actual|fase atual|phase actuelle|текущ\S+ (?:фаза|этап)|当前阶段|目前階段|當前階段|現在のフェーズ|현재 단계|المرحلة الحالية)`)
	listName        = text.Regexp(`^(?:\S+ )?(?:phases|phasen|fases|stages|milestones|etapas|étapes|этапы|المراحل)(?: |$)|^(?:各|实施|执行)?(?:阶段|階段)(?:划分|计划|列表)?$|^(?:フェーズ|단계)$`)
	phaseColumnName = text.Regexp(`^(?:` + phaseWords + `|stage|milestone|etapa|里程碑)(?:名称|编号| name| phase)?$`)
	goalName        = text.Regexp(`^(?:goals?|objectives?|ziel|objetivo|objectif|цель|目标|项目目标|目標|목표|الهدف)$`)
	nextStepName    = text.Regexp(`^(?:next (?:step|action)|nächster schritt|(?:siguiente|próximo) paso|下一步|الخطوة التالية)$`)
	// asideName heads a section whose checkboxes and tables are not the work itself.
	asideName = text.Regexp(`^(?:\S+ )?(?:criteria|definition of done|decisions?|questions|errors?|risks?|notes|non goals|out of scope|legend|references|entscheidungen|fehler|criterios|decisiones|preguntas|errores)(?: |$)|标准|標準|决策|決策|问题|問題|错误|錯誤|风险|备注`) //nolint:misspell // Spanish
)
