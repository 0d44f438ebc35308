//! One key with its modifiers: as a terminal sends it, as the config spells it, and as help shows it.

use std::fmt;
use std::str::FromStr;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    code: KeyCode,
    modifiers: KeyModifiers,
}

const NAMED: &[(&str, KeyCode)] = &[
    ("Enter", KeyCode::Enter),
    ("Esc", KeyCode::Esc),
    ("Tab", KeyCode::Tab),
    ("BackTab", KeyCode::BackTab),
    ("Space", KeyCode::Char(' ')),
    ("Backspace", KeyCode::Backspace),
    ("Delete", KeyCode::Delete),
    ("Up", KeyCode::Up),
    ("Down", KeyCode::Down),
    ("Left", KeyCode::Left),
    ("Right", KeyCode::Right),
    ("Home", KeyCode::Home),
    ("End", KeyCode::End),
    ("PgUp", KeyCode::PageUp),
    ("PgDn", KeyCode::PageDown),
];
const MODIFIERS: &[(&str, KeyModifiers)] =
    &[("Ctrl+", KeyModifiers::CONTROL), ("Alt+", KeyModifiers::ALT), ("Shift+", KeyModifiers::SHIFT)];

impl Key {
    /// Whether a text field would take it as a character.
    pub const fn is_text(self) -> bool {
        matches!(self.code, KeyCode::Char(_)) && self.modifiers.is_empty()
    }

    /// The half-width form of a full-width digit, sign or space. Letters are left out, because they answer requests
    /// and an input method sends whole words of them.
    pub fn in_half_width(self) -> Option<Self> {
        let KeyCode::Char(wide @ ('！'..='～' | '\u{3000}')) = self.code else { return None };
        let narrow = crate::text::normalize(&wide.to_string()).chars().find(|c| !c.is_alphabetic())?;
        Some(Self { code: KeyCode::Char(narrow), ..self })
    }
}

impl From<KeyEvent> for Key {
    fn from(KeyEvent { code, modifiers, .. }: KeyEvent) -> Self {
        match code {
            // Terminals send the same byte for Ctrl+7 and Ctrl+_.
            KeyCode::Char('7') if modifiers == KeyModifiers::CONTROL => Self { code: KeyCode::Char('_'), modifiers },
            // The character already says whether Shift was down.
            KeyCode::Char(_) | KeyCode::BackTab => Self { code, modifiers: modifiers - KeyModifiers::SHIFT },
            _ => Self { code, modifiers },
        }
    }
}

impl FromStr for Key {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut rest = text;
        let mut modifiers = KeyModifiers::NONE;
        for (prefix, modifier) in MODIFIERS {
            if let Some((head, after)) = rest.split_at_checked(prefix.len())
                && head.eq_ignore_ascii_case(prefix)
            {
                rest = after;
                modifiers |= *modifier;
            }
        }
        let code = match key_code(rest) {
            Some(KeyCode::Char(c)) if modifiers.contains(KeyModifiers::SHIFT) => KeyCode::Char(c.to_ascii_uppercase()),
            Some(KeyCode::Char(c)) if modifiers.contains(KeyModifiers::CONTROL) => {
                KeyCode::Char(c.to_ascii_lowercase())
            }
            Some(code) => code,
            None => return Err(format!("\"{text}\" is not a key; write one like a, ctrl+a, alt+enter, pgup or f2")),
        };
        Ok(KeyEvent::new(code, modifiers).into())
    }
}

/// A named key, a function key or one character.
fn key_code(text: &str) -> Option<KeyCode> {
    if let Some((_, code)) = NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)) {
        return Some(*code);
    }
    if let Some(digits) = text.strip_prefix(['f', 'F'])
        && let Ok(number) = digits.parse()
    {
        return Some(KeyCode::F(number));
    }
    text.parse().ok().map(KeyCode::Char)
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (prefix, modifier) in MODIFIERS {
            if self.modifiers.contains(*modifier) {
                f.write_str(prefix)?;
            }
        }
        match (NAMED.iter().find(|(_, code)| *code == self.code), self.code) {
            (Some((name, _)), _) => f.write_str(name),
            (None, KeyCode::Char(c)) if self.modifiers == KeyModifiers::CONTROL => {
                write!(f, "{}", c.to_ascii_uppercase())
            }
            (None, code) => code.fmt(f),
        }
    }
}
