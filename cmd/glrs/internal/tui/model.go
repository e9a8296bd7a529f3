package tui

import (
	"context"
	"image/color"
	"maps"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"glrs/cmd/glrs/internal/tui/composer"
	"glrs/cmd/glrs/internal/tui/theme"
	"glrs/cmd/glrs/internal/tui/transcript"
	"glrs/core"
	"glrs/core/text"
	"glrs/extapi"
	"glrs/extapi/ui"
)

// renderPatience is how long the transcript stays as it was while extensions
// render what has come into view. After that it is drawn without them.
const renderPatience = 60 * time.Millisecond

// model is the whole screen. Only Bubble Tea's goroutine touches it.
type model struct {
	*Screen
	ctx    context.Context
	host   *extapi.Host
	outbox outbox

	width, height int
	widthMethod   ansi.Method
	background    color.Color
	colours       colorprofile.Profile
	theme         *theme.Theme

	transcript transcript.Transcript
	composer   composer.Composer
	recall     recall
	completion completion
	finder     *finder
	questions  questions
	status     status
	widgets    ui.Widgets

	interrupts    []time.Time // of the latest Ctrl+C presses in a row
	watched, away bool        // the terminal has said that it has, or has lost, the focus
	lent          bool        // another program has the terminal
	wheelMuted    bool

	frame     tea.View
	armed     bool // the frame shows a question that takes keys
	areas     []area
	rows      []string  // of the transcript, as last shown
	rendering int       // requests to extensions that the transcript waits for
	asked     time.Time // when it began to wait
}

func (m *model) Init() tea.Cmd {
	m.retheme()
	m.transcript.Load(m.host.Agent.Log())
	m.refresh()
	return tea.Batch(tea.RequestBackgroundColor, m.draw())
}

func (m *model) View() tea.View { return m.frame }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	cmd := m.update(msg)
	m.armed = m.questions.armed() != nil
	cmd = tea.Batch(cmd, m.draw())
	m.tick()
	return m, cmd
}

func (m *model) update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case batch:
		var cmds []tea.Cmd
		for _, item := range msg {
			cmds = append(cmds, m.update(item))
		}
		return tea.Batch(cmds...)
	case change:
		return msg(m)
	case beat:
		m.status.ticking = false
		m.host.Display.Repaint()
	case core.Event:
		return m.fold(msg)
	case tea.KeyPressMsg:
		return tea.Batch(m.press(msg), m.complete())
	case tea.PasteMsg:
		m.paste(msg.Content)
		return m.complete()
	case tea.MouseClickMsg:
		m.click(tea.Mouse(msg))
	case tea.MouseWheelMsg:
		m.wheel(tea.Mouse(msg))
	case tea.WindowSizeMsg:
		m.resize(msg.Width, msg.Height)
	case tea.BackgroundColorMsg:
		if msg.Color != nil {
			m.background = msg.Color
			m.retheme()
		}
	case tea.ModeReportMsg:
		if msg.Mode == ansi.ModeUnicodeCore && !msg.Value.IsNotRecognized() && !msg.Value.IsPermanentlyReset() {
			m.widthMethod = ansi.GraphemeWidth
		}
	case tea.ResumeMsg:
		m.lent = false
	case tea.FocusMsg:
		m.watched, m.away = true, false
	case tea.BlurMsg:
		m.watched, m.away = false, true
	}
	return nil
}

func (m *model) fold(event core.Event) tea.Cmd {
	m.transcript.Apply(event)
	before, began := m.status.Activity, m.status.began
	m.status.apply(event)
	if m.status.Activity != before {
		m.host.Display.SetActivity(m.status.Activity)
	}
	switch event.(type) {
	case core.Switched:
		m.recall = recall{} // it may hold prompts that have been erased
		m.transcript.Load(m.host.Agent.Log())
		m.refresh()
	case core.Logged, core.Idle, core.TurnStarted:
		m.refresh()
	}
	if before.Busy && !m.status.Busy && time.Since(began) >= longTurn {
		return m.alert("The turn has ended")
	}
	return nil
}

// alert rings the bell and sends a notification, unless the user is known to be looking.
func (m *model) alert(news string) tea.Cmd {
	if m.watched {
		return nil
	}
	return tea.Batch(tea.Raw("\a"), tea.Notify("glrs", news))
}

func (m *model) resize(width, height int) {
	m.width, m.height, m.rows = width, height, nil
	m.columns.Store(int64(width))
	m.lines.Store(int64(height))
	m.host.Display.Repaint()
}

func (m *model) retheme() {
	m.theme = theme.Plain()
	if m.colours > colorprofile.ASCII {
		m.theme = theme.New(m.background, m.colours < colorprofile.TrueColor, m.widgets.Theme)
	}
	m.transcript.SetLook(m.look())
}

func (m *model) look() transcript.Look {
	return transcript.Look{Theme: m.theme, Width: m.width, Verbose: m.verbose.Load()}
}

func (m *model) show(widgets ui.Widgets) {
	recoloured := !maps.Equal(widgets.Theme, m.widgets.Theme)
	m.widgets, m.widgets.Mounts = widgets, maps.Clone(widgets.Mounts)
	m.transcript.SetRenderers(widgets.Renderers)
	if recoloured {
		m.retheme()
	}
	m.refresh()
}

// conversation returns the transcript's rows, and asks extensions to render
// what they have not seen. The rows stand still for that moment, so that
// nothing flashes up in the default style first.
func (m *model) conversation(height int) ([]string, tea.Cmd) {
	m.transcript.SetLook(m.look())
	rows := m.transcript.View(height)
	var cmd tea.Cmd
	if items, apply := m.transcript.Wanted(); len(items) > 0 {
		if m.rendering++; m.rendering == 1 {
			m.asked, cmd = time.Now(), after(renderPatience, redraw)
		}
		cmd = tea.Batch(cmd, func() tea.Msg {
			drawings := m.host.Display.Render(m.ctx, items)
			return change(func(m *model) tea.Cmd {
				m.rendering--
				apply(drawings)
				return nil
			})
		})
	}
	if m.rendering == 0 || time.Since(m.asked) >= renderPatience {
		m.rows = rows
	}
	return m.rows[max(0, len(m.rows)-height):], cmd
}

func (m *model) warn(message string) { m.transcript.Print(text.Lines(message, text.Warning)) }
