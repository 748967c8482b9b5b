package terminal

import (
	"context"
	"fmt"
	"time"

	tea "charm.land/bubbletea/v2"
)

// Countdown shows one line until a time, or until the person answers. It goes
// by the wall clock, which runs on while a laptop sleeps.
func (p Picker) Countdown(ctx context.Context, action string, until time.Time, now func() time.Time) error {
	const framesPerSecond = 4 // It may be shown for days.
	m := &countdown{screen: p.Screen, action: action, until: until.Round(0), now: now}
	return p.run(ctx, m, &m.state, tea.WithFPS(framesPerSecond))
}

type countdown struct {
	screen Screen
	action string
	until  time.Time
	now    func() time.Time
	state  menuState
}

type secondPassed struct{}

func (m *countdown) left() time.Duration { return m.until.Sub(m.now()) }

func (m *countdown) Init() tea.Cmd {
	return tea.Tick(min(m.left(), time.Second), func(time.Time) tea.Msg { return secondPassed{} })
}

func (m *countdown) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch message := message.(type) {
	case tea.KeyPressMsg:
		m.state = m.state.after(message)
	case secondPassed:
		if m.left() > 0 {
			return m, m.Init()
		}
		if m.state == open {
			m.state = accepted
		}
	}
	if m.state != open {
		return m, tea.Quit
	}
	return m, nil
}

func (m *countdown) View() tea.View {
	if m.state != open {
		return tea.NewView("")
	}
	seconds := int(max(m.left(), 0).Round(time.Second).Seconds())
	left := fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	if seconds < 60 {
		left = fmt.Sprintf("%d s", seconds)
	}
	narrower := m.screen
	narrower.Width--
	return tea.NewView(narrower.line(Strong, m.action+" in "+left) + "\n" + narrower.line(Faint, "Enter now · Esc cancel"))
}
