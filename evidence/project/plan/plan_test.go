package plan

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

var shapes = []struct{ name, text, title, unfinished string }{
	{"template", "# Phase 9 rollout\n## Current Phase\n<!-- Phase 1, in_progress -->\nPhase 2\n## Phases\n### Phase 1: Fetch\n- [ ] put off\n- **Status:** complete\n### Phase 2: Parse\n- [x] a\n- [ ] b\n  wraps\n- **Status:** in_progress\n## Success Criteria\n- [ ] fast", "Phase 2: Parse", "b wraps"},
	{"active beats pointer", "## Current Phase\nPhase 1\n### Phase 1: A\nStatus: pending\n### Phase 2: B\nStatus: ⏳ in progress", "Phase 2: B", ""},
	{"pointer 12 is not 1", "**Current phase:** 12\n### Phase 1: A\nStatus: pending\n### Phase 12: B\nStatus: pending", "Phase 12: B", ""},
	{"pointer by title", "## Current Phase\nPlot\n### Phase 1: Plot design\n- [ ] a\n### Phase 2: Plot\n- [ ] b", "Phase 2: Plot", "b"},
	{"pointer left behind", "## Current Phase\nPhase 1\n### Phase 1: A\n- [x] a\n### Phase 2: B\n-[ ] b", "Phase 2: B", "b"},
	{"all done", "## Current Phase\nPhase 2\n### Phase 1: A ✅\n### Phase 2: B\nStatus: complete (docs remain planned)\n## Notes\n### Phase 1 findings\ntext", "", ""},
	{"status words in a title", "## Phase 1: Complete the active list\n- [ ] a\n## Phase 2: Cache (running totals)\n- [ ] b", "Phase 1: Complete the active list", "a"},
	{"negation", "## Phase 1: A\nStatus: not complete\n## Phase 2: B\nStatus: pending", "Phase 1: A", ""},
	{"lazy status line", "## Phase 1: A\n- [ ] a\n**Status:** complete\n---\n## Phase 2: B\n- [ ] b\n**Status**: `pending`", "Phase 2: B", "b"},
	{"status above a rule", "## Phase 1: A\n\nStatus: done\n---\n## Phase 2: B\n- [ ] b", "Phase 2: B", "b"},
	{"German", "## Aktuelle Phase\nPhase 2\n## Phasen\n### Phase 1: A - ✅ Abgeschlossen\n### Phase 2: B\nStatus: Wartet auf Abschluss Phase 1\n### Phase 3: C - 🔄 In Arbeit", "Phase 3: C - 🔄 In Arbeit", ""},
	{"Chinese", "## 各阶段\n### 第一阶段：抓取\n-**状态：**已完成\n### 第 2 阶段：解析\n- [ ] 潮汐\n- **状态：** 未完成", "第 2 阶段：解析", "潮汐"},
	{"Chinese letters", "### 阶段 A：抓取（已完成）\n### 阶段 B：解析（待开始）", "阶段 B：解析（待开始）", ""},
	{"Korean", "## 1단계: 수집 (완료)\n## 2단계: 분석 (진행중)", "2단계: 분석 (진행중)", ""},
	{"Arabic", "## المراحل\n### المرحلة 1: أ\n- **الحالة:** complete\n### المرحلة 2: ب\n- **الحالة:** pending", "المرحلة 2: ب", ""},
	{"checklist", "## Phases\n- [x] **Phase 1: A**\n- [ ] **Phase 2: B**\n  - [x] a\n  - [ ] b\n- [ ] Phase 3: C", "Phase 2: B", "**Phase 2: B**|b"},
	{"table", "| Phase | Work | 状态 |\n|---|---|---|\n| 1 | Fetch | ✅ |\n| 2 | Parse | 进行中 |", "2: Parse", "2 | Parse | 进行中"},
	{"table with details", "| Phase | Status |\n|---|---|\n| 1. Fetch | complete |\n| 2. Parse | pending |\n\n## Phase 1: Fetch\n- [ ] a\n## Phase 2: Parse\n### Tasks\n- [ ] b", "Phase 2: Parse", "b"},
	{"checklist with details", "- [x] Phase 1: Fetch\n- [ ] Phase 2: Parse\n## Phase 1: Fetch\ntext\n## Phase 2: Parse\n- [ ] b", "Phase 2: Parse", "b"},
	{"numbers restart", "# One\n## Phase 1: Fetch\n- [x] a\n# Two\n## Phase 1: Plot\n- [ ] b", "Phase 1: Plot", "b"},
	{"subphases", "## Phase 4: Quality\n### Phase 4A: Lint\n- [x] a\n### Phase 4B: Fuzz\n- [ ] b", "Phase 4B: Fuzz", "b"},
	{"steps", "## Step 1: A\n- [x] a\n## Step 2: B\n- [ ] b", "Step 2: B", "b"},
	{"unnumbered", "## Phases\n### Fetch\n- [x] a\n### Parse\n- [ ] b", "Parse", "b"},
	{"flat", "# T\n- [x] a\n- [ ] b\n- [ ] c\n```\n## Phase 1\n```", "b", "b|c"},
	{"tagged bullets", "# T\n- [completed] a\n- [next] b", "[next] b", "[next] b"},
	{"bold lines", "# T\n**Phase 1: A** ✅\n- a\n\n**Phase 2: B**\n- [ ] b", "Phase 2: B", "b"},
	{"numbered table", "## Phases\n| # | Title | Status |\n|---|---|---|\n| 1 | Fetch | done |\n| 2 | Parse | 🔄 pending |", "2: Parse", "2 | Parse | 🔄 pending"},
	{"named rows", "## Progress\n| Phase | Status |\n|---|---|\n| Phase 1 | ✅ 完成 |\n| Phase 2 | ⏸️ pending |\n## Phase 1: Fetch\ntext\n## Phase 2: Parse\ntext", "Phase 2: Parse", "Phase 2 | ⏸️ pending"},
	{"Chinese table, titles reworded", "| 阶段 | 内容 | 当前状态 |\n|---|---|---|\n| 1 | 抓取潮位 | 已完成 |\n| 2 | 绘图 | 进行中 |\n\n## 阶段 1：潮位数据的抓取\n- [ ] 以后再说\n## 阶段 2：生成曲线\n- [x] 坐标轴\n- [ ] 图例", "阶段 2：生成曲线", "图例"},
	{"Chinese table, plain headings", "| 阶段名称 | 状态 |\n|---|---|\n| 抓取 | ✅ |\n| 绘图 | 开发中 |\n| 发布 | ⬜ |\n## 细节\n### 绘图\n- [ ] 图例\n### 发布\n- [ ] 打包", "绘图", "绘图 | 开发中|图例"},
	{"Chinese table, list of its own", "| 阶段 | 状态 |\n|---|---|\n| 1. 抓取 | 完成 |\n| 2. 绘图 | 进行中 |\n## 手头的事\n- [x] 坐标轴\n- [ ] 图例\n## 验收标准\n- [ ] 够快", "2. 绘图", "2. 绘图 | 进行中|图例"},
	{"Chinese table of tasks", "## 阶段 1：绘图\n| 任务 | 状态 |\n|---|---|\n| 坐标轴 | 已实现 |\n| 图例 | 待评审 |\n| 配色 | ⬜ |", "阶段 1：绘图", "图例 | 待评审|配色 | ⬜"},
	{"several rows of one phase", "| Phase | Task | Status |\n|---|---|---|\n| 1 | Axes | done |\n| 1 | Legend | active |\n| 1 | Colours | todo |\n| 2 | Ship | todo |", "1: Legend", "1 | Legend | active|1 | Colours | todo"},
	{"finished table, then another task", "| Phase | Status |\n|---|---|\n| 1. Fetch | done |\n# Two\n## Phase 1: Plot\n- [ ] b", "Phase 1: Plot", "b"},
	{"remark in brackets", "## Phase 0 (setup): A [COMPLETE]\n## Phase 1 (core) - B [NEXT]\n- [ ] b", "Phase 1 (core) - B [NEXT]", "b"},
	{"risk in a phase's title", "## Phase 1: Error handling\n- [ ] a\n## Phase 2: B\n- [ ] b", "Phase 1: Error handling", "a"},
	{"Japanese", "## フェーズ1：取得（完了）\n## フェーズ2：解析\n- [ ] 潮", "フェーズ2：解析", "潮"},
	{"WIP marks", "## Phase 1: A\n- 🚧 a\n- b (doing)\n- work in progress is saved\n## Misc\n- WIP: c", "Phase 1: A", "🚧 a|b (doing)|WIP: c"},
}

func TestCurrentPhase(t *testing.T) {
	for _, shape := range shapes {
		plan, title := parse(shape.text), ""
		if plan.Phase != nil {
			title = plan.Phase.Title
		}
		if unfinished := strings.Join(plan.Unfinished, "|"); title != shape.title || unfinished != shape.unfinished {
			t.Errorf("%s: phase %q, unfinished %q", shape.name, title, unfinished)
		}
	}
}

func TestFirstOpenPhaseInAnyStyle(t *testing.T) {
	styles := []struct{ form, done, open string }{
		{"### Phase %d: Part\n- **Status:** %s\n", "complete", "pending"},
		{"## Fase %d — Parte [%s]\n", "COMPLETE", "not started"},
		{"- [%[2]s] Phase %[1]d: Part\n", "x", " "},
		{"### 階段 %d：部分\n- [%s] 項目\n", "x", " "},
	}
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		style, total := styles[random.IntN(len(styles))], 1+random.IntN(14)
		finished, text := random.IntN(total+1), "# Plan\n## Phases\n"
		for n := 1; n <= total; n++ {
			text += fmt.Sprintf(style.form, n, map[bool]string{true: style.done, false: style.open}[n <= finished])
		}
		plan := parse(text)
		if plan.Summary.PhasesDone != finished || plan.Summary.PhasesTotal != total || (plan.Phase == nil) != (finished == total) ||
			plan.Phase != nil && !strings.Contains(plan.Phase.Title, fmt.Sprint(" ", finished+1)) {
			t.Fatalf("%+v, %+v in\n%s", plan.Summary, plan.Phase, text)
		}
	}
}

func TestLatestEntry(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"template":     {"# Log\n## Session: 2026-03-01\n### Phase 1: A\n- Actions taken:\n  - fetched\n- Files:\n  -\n### Phase 2: B\n- **Status:** pending\n- Actions taken:\n  -\n## Test Results\nnone\n## 5-Question Reboot Check\nq\n\n*Update often*", "Session: 2026-03-01\nPhase 1: A\n- Actions taken:\n  - fetched"},
		"newest first": {"## 2026-03-02 b\n- new\n## 2026-03-02 a\n- mid\n## 2026-03-01\n- old", "2026-03-02 b\n- new"},
		"mixed":        {"## 2026-3-9\n- old\n## 会话：2026-03-10\n- new\n## 2026-02-01\n- older", "会话：2026-03-10\n- new"},
		"numbered":     {"## Session 10\n- new\n## Session 9\n- old", "Session 10\n- new"},
		"bullets":      {"- 2026-03-02: new\n- 2026-03-01: old", "- 2026-03-02: new"},
		"checklist":    {"# Log\n- [x] a\n- [ ] b", "- [x] a\n- [ ] b"},
	} {
		if got := latestEntry(c.text); got != c.want {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func FuzzPlan(f *testing.F) {
	for _, shape := range shapes {
		f.Add(shape.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		plan := parse(text)
		plan.Frame(15)
		if allDone := plan.Summary.PhasesDone == plan.Summary.PhasesTotal; allDone != (plan.Phase == nil) {
			t.Errorf("%+v, %+v", plan.Summary, plan.Phase)
		}
		if entry := latestEntry(text); len(entry) > 64<<10 {
			t.Errorf("an entry of %d bytes", len(entry))
		}
	})
}
