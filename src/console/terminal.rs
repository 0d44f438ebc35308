//! Taking the terminal over, drawing to it, and always giving it back.

use std::io::{self, BufWriter, IsTerminal, Stdout};
use std::time::Duration;

use crossterm::event::{DisableBracketedPaste, DisableFocusChange, EnableBracketedPaste, EnableFocusChange};
use crossterm::terminal::{EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode};
use crossterm::{cursor, execute};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;
use ratatui::layout::Position;

use super::state::{Drawn, State};
use super::views;
use super::widgets::Typesetter;

pub struct Screen {
    /// Never dropped: ratatui's destructor panics when the terminal has closed.
    terminal: std::mem::ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    shown: (Buffer, Option<Position>),
    typesetter: Typesetter,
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
        let terminal = Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout())))?;
        let screen = Self {
            terminal: std::mem::ManuallyDrop::new(terminal),
            shown: Default::default(),
            typesetter: Typesetter::default(),
        };
        enter()?;
        Ok(screen)
    }

    /// Writes to the terminal only if the picture has changed.
    pub fn draw(&mut self, state: &State) -> io::Result<Drawn> {
        let mut picture = Buffer::empty(self.terminal.size()?.into());
        let drawn = views::view(state, &mut picture, &mut self.typesetter);
        if (&picture, drawn.caret) != (&self.shown.0, self.shown.1) {
            let whole = self
                .terminal
                .draw(|frame| {
                    // The window may have been resized since it was measured; that event follows.
                    if frame.area() == picture.area {
                        frame.buffer_mut().content.clone_from(&picture.content);
                        drawn.caret.into_iter().for_each(|caret| frame.set_cursor_position(caret));
                    }
                })?
                .area
                == picture.area;
            self.shown = if whole { (picture, drawn.caret) } else { Default::default() };
        }
        Ok(drawn)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

fn enter() -> io::Result<()> {
    enable_raw_mode()?;
    execute!(io::stdout(), EnterAlternateScreen, EnableBracketedPaste, EnableFocusChange)
}

/// Serves quit, error, signal and panic. It cannot fail, since the terminal may be gone.
fn restore() {
    let _ = execute!(io::stdout(), DisableFocusChange, DisableBracketedPaste, LeaveAlternateScreen, cursor::Show);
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
