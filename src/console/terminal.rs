//! Taking the terminal over, drawing to it, and always giving it back.

use std::io::{self, BufWriter, IsTerminal, Stdout};
use std::mem::ManuallyDrop;
use std::time::Duration;

use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{DisableBracketedPaste, DisableFocusChange, EnableBracketedPaste, EnableFocusChange};
use crossterm::style::Print;
use crossterm::terminal::{
    Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
};
use crossterm::{cursor, execute};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;
use ratatui::layout::Position;

use super::state::{Drawn, State};
use super::views;
use super::widgets::Typesetter;

/// Clicks and the wheel, without the flood of events that motion would bring.
const MOUSE_ON: &str = "\x1b[?1000h\x1b[?1006h";
const MOUSE_OFF: &str = "\x1b[?1006l\x1b[?1000l";
const SAVE_TITLE: &str = "\x1b[22;2t";
const RESTORE_TITLE: &str = "\x1b[23;2t";

pub struct Screen {
    /// Never dropped: ratatui's destructor panics when the terminal has closed.
    terminal: ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    shown: Shown,
    typesetter: Typesetter,
}

#[derive(Default)]
struct Shown {
    picture: Buffer,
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
        let terminal = Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout())))?;
        let screen =
            Self { terminal: ManuallyDrop::new(terminal), shown: Shown::default(), typesetter: Typesetter::default() };
        enter()?;
        Ok(screen)
    }

    /// Writes to the terminal only what has changed.
    pub fn draw(&mut self, state: &State) -> io::Result<Drawn> {
        let mut picture = Buffer::empty(self.terminal.size()?.into());
        let drawn = views::view(state, &mut picture, &mut self.typesetter);
        if (&picture, drawn.caret) != (&self.shown.picture, self.shown.caret) {
            let frame = self.terminal.draw(|frame| {
                // The window may have been resized since it was measured; that event follows.
                if frame.area() == picture.area {
                    frame.buffer_mut().content.clone_from(&picture.content);
                    drawn.caret.into_iter().for_each(|caret| frame.set_cursor_position(caret));
                }
            })?;
            self.shown.picture = if frame.area == picture.area { picture } else { Buffer::default() };
            self.shown.caret = drawn.caret;
        }
        let (title, mouse) = (state.window_title(), state.preferences.mouse);
        if (&title, mouse) != (&self.shown.title, self.shown.mouse) {
            execute!(
                io::stdout(),
                Print(format_args!("\x1b]2;{title}\x1b\\")),
                Print(if mouse { MOUSE_ON } else { MOUSE_OFF })
            )?;
            (self.shown.title, self.shown.mouse) = (title, mouse);
        }
        Ok(drawn)
    }

    /// Gives the terminal back for as long as `away` takes.
    pub fn lend<T>(&mut self, away: impl FnOnce() -> T) -> io::Result<T> {
        restore();
        let result = away();
        enter()?;
        // Both of ratatui's buffers are blank after this, as the screen is.
        self.terminal.swap_buffers();
        self.shown = Shown::default();
        Ok(result)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

pub fn copy(text: &str) -> io::Result<()> {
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
