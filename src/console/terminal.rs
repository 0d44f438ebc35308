//! Taking the terminal over, drawing to it, and always giving it back.

use std::io::{self, BufWriter, IsTerminal, Stdout};
use std::time::Duration;

use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{DisableBracketedPaste, DisableFocusChange, EnableBracketedPaste, EnableFocusChange};
use crossterm::style::Print;
use crossterm::terminal::{
    Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
};
use crossterm::{cursor, execute, queue};
use ratatui::backend::{Backend, CrosstermBackend};
use ratatui::buffer::{Buffer, Cell, CellWidth};
use ratatui::layout::Position;

use super::state::{Drawn, State};
use super::views;
use super::widgets::LayoutCache;
use crate::system::tmux;

/// Clicks and the wheel, without the flood of events that motion would bring.
const MOUSE_ON: &str = "\x1b[?1000h\x1b[?1006h";
const MOUSE_OFF: &str = "\x1b[?1006l\x1b[?1000l";
const SAVE_TITLE: &str = "\x1b[22;2t";
const RESTORE_TITLE: &str = "\x1b[23;2t";

pub struct Screen {
    backend: CrosstermBackend<BufWriter<Stdout>>,
    shown: Shown,
    /// Reused, since allocating a buffer costs more than drawing a frame.
    spare_buffer: Buffer,
    layout_cache: LayoutCache,
}

#[derive(Default)]
struct Shown {
    buffer: Buffer,
    caret: Option<Position>,
    title: String,
    mouse: bool,
}

impl Screen {
    pub fn take_over() -> io::Result<Self> {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
            // Whichever thread it was, the console cannot go on without it.
            std::process::exit(101);
        }));
        // One write per frame, so that no half-drawn screen shows.
        let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout()));
        let screen = Self {
            backend,
            shown: Shown::default(),
            spare_buffer: Buffer::default(),
            layout_cache: LayoutCache::default(),
        };
        enter()?;
        Ok(screen)
    }

    /// Writes to the terminal only what has changed.
    pub fn draw(&mut self, state: &State) -> io::Result<Drawn> {
        let mut buffer = std::mem::take(&mut self.spare_buffer);
        buffer.resize(self.backend.size()?.into());
        buffer.reset();
        let drawn = views::view(state, &mut buffer, &mut self.layout_cache);
        if buffer.area != self.shown.buffer.area {
            queue!(self.backend, Clear(ClearType::All))?;
            self.shown.buffer = Buffer::empty(buffer.area);
        }
        let changes = changes(&self.shown.buffer, &buffer);
        if !changes.is_empty() || drawn.caret != self.shown.caret {
            self.backend.draw(changes.into_iter())?;
            match drawn.caret {
                Some(caret) => execute!(self.backend, cursor::MoveTo(caret.x, caret.y), cursor::Show)?,
                None => execute!(self.backend, cursor::Hide)?,
            }
            std::mem::swap(&mut self.shown.buffer, &mut buffer);
            self.shown.caret = drawn.caret;
        }
        self.spare_buffer = buffer;
        let title = state.window_title();
        let mouse = state.preferences.mouse;
        if title != self.shown.title || mouse != self.shown.mouse {
            execute!(
                io::stdout(),
                Print(format_args!("\x1b]2;{title}\x1b\\")),
                Print(if mouse { MOUSE_ON } else { MOUSE_OFF })
            )?;
            self.shown.title = title;
            self.shown.mouse = mouse;
        }
        Ok(drawn)
    }

    /// Gives the terminal back for as long as `job` takes.
    pub fn release_during<T>(&mut self, job: impl FnOnce() -> T) -> io::Result<T> {
        restore();
        let result = job();
        enter()?;
        self.shown = Shown::default();
        Ok(result)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

/// The cells to write, in order. Terminals disagree on whether `⚠️` or `ﾃﾞ` takes one cell or two,
/// so a wide symbol's second cell is blanked before it, and the cursor is placed afresh after it.
fn changes<'a>(before: &Buffer, after: &'a Buffer) -> Vec<(u16, u16, &'a Cell)> {
    let mut changes = Vec::new();
    let columns = usize::from(after.area.width.max(1));
    let rows = before.content.chunks(columns).zip(after.content.chunks(columns));
    for (y, (old_row, new_row)) in (0..).zip(rows).filter(|(_, (old, new))| old != new) {
        // Cells that a wide symbol hides in the new frame, and hid in the old one.
        let (mut hidden, mut was_hidden) = (0, 0);
        for (x, (old, new)) in (0..).zip(old_row.iter().zip(new_row)) {
            if hidden == 0 && (was_hidden > 0 || old != new) {
                let has_ambiguous_width = new.cell_width() > 1 && new.symbol().chars().nth(1).is_some();
                if has_ambiguous_width && let Some(blank) = after.cell((x + 1, y)) {
                    changes.push((x + 1, y, blank));
                }
                changes.push((x, y, new));
            }
            hidden = hidden_after(new, hidden);
            was_hidden = hidden_after(old, was_hidden);
        }
    }
    changes
}

/// How many cells after `cell` a wide symbol hides, given how many it hid from `cell` on.
fn hidden_after(cell: &Cell, hidden: u16) -> u16 {
    if hidden > 0 { hidden - 1 } else { cell.cell_width().saturating_sub(1) }
}

pub fn copy(text: &str) -> io::Result<()> {
    if tmux::own_pane().is_some() && tmux::copy(text).is_ok() {
        return Ok(());
    }
    execute!(io::stdout(), CopyToClipboard::to_clipboard_from(text))
}

fn enter() -> io::Result<()> {
    enable_raw_mode()?;
    execute!(
        io::stdout(),
        Print(SAVE_TITLE),
        EnterAlternateScreen,
        Clear(ClearType::All),
        EnableBracketedPaste,
        EnableFocusChange
    )
}

/// Serves quit, error, signal and panic. It cannot fail, since the terminal may be gone.
fn restore() {
    let _ = execute!(
        io::stdout(),
        Print(MOUSE_OFF),
        DisableFocusChange,
        DisableBracketedPaste,
        LeaveAlternateScreen,
        cursor::Show,
        Print(RESTORE_TITLE)
    );
    let _ = disable_raw_mode();
}

/// Ends the process when its terminal closes, after `last_step`.
///
/// With SIGHUP ignored, crossterm's reader spins on end-of-file and starves the event loop, so
/// this takes a thread of its own.
pub fn exit_on_hangup(last_step: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let watch = move || {
        while io::stdin().is_terminal() {
            std::thread::sleep(Duration::from_millis(500));
        }
        last_step();
        std::process::exit(0);
    };
    std::thread::Builder::new().name("hangup".into()).spawn(watch).map(drop)
}
