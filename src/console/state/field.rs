//! Text being typed. tui-textarea edits it; `widgets::field` draws it with our own cell widths.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use tui_textarea::{CursorMove, DataCursor, TextArea};

#[derive(Default)]
pub struct Field(TextArea<'static>);

impl Field {
    pub fn with(text: &str) -> Self {
        let mut field = Self::default();
        field.0.set_max_histories(1000);
        field.paste(text);
        field
    }

    pub fn text(&self) -> String {
        self.0.lines().join("\n")
    }

    pub fn lines(&self) -> &[String] {
        self.0.lines()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The caret's line, and the text before it on that line.
    pub fn caret(&self) -> (usize, &str) {
        let DataCursor(row, column) = self.0.cursor();
        let line = self.0.lines().get(row).map_or("", String::as_str);
        (row, line.char_indices().nth(column).map_or(line, |(at, _)| &line[..at]))
    }

    /// Replaces the text as an edit, which undo takes back.
    pub fn replace(&mut self, text: &str) {
        self.0.clear();
        self.paste(text);
    }

    pub fn paste(&mut self, text: &str) {
        self.0.insert_str(text.replace("\r\n", "\n").replace('\r', "\n"));
    }

    pub fn key(&mut self, key: KeyEvent) {
        match (key.code, key.modifiers) {
            // As in a shell; tui-textarea would undo.
            (KeyCode::Char('u'), KeyModifiers::CONTROL) => drop(self.0.delete_line_by_head()),
            // Nothing would show a selection, so Shift must not start one.
            _ => drop(self.0.input(KeyEvent { modifiers: key.modifiers - KeyModifiers::SHIFT, ..key })),
        }
    }

    pub fn erase_before_caret(&mut self, chars: usize) {
        for _ in 0..chars {
            self.0.delete_char();
        }
    }

    /// False at the first or last line.
    pub fn move_line(&mut self, down: bool) -> bool {
        let before = self.caret().0;
        self.0.move_cursor(if down { CursorMove::Down } else { CursorMove::Up });
        self.caret().0 != before
    }

    pub fn undo(&mut self) {
        self.0.undo();
    }

    pub fn redo(&mut self) {
        self.0.redo();
    }
}
