//! Asks the terminal for its background colour, and picks the answer out of the keys. Drawing does not wait for the
//! answer, no key is lost, and an answer that comes late is not taken for keys.

use std::collections::VecDeque;
use std::io;
use std::time::{Duration, Instant};

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use crossterm::execute;
use crossterm::style::{Print, available_color_count};

use super::event::Event;
use super::theme::Background;
use crate::system::env;

/// It ends in BEL, since some terminals answer wrongly to the other ending.
const QUERY: &str = "\x1b]11;?\x07";
/// What follows `ESC ]` in the answer, before the colour.
const PREFIX: &str = "11;";
/// How long keys that begin like an answer are kept back.
const LONGEST_WAIT: Duration = Duration::from_secs(2);
/// How long every key waits for the answer. One that quits or opens the editor would leave it to another program.
const ANSWER_TIME: Duration = Duration::from_millis(500);

/// crossterm does not know the answer, and reports it as Alt+], its characters, and Ctrl+G or Alt+\.
#[derive(Default)]
pub struct BackgroundQuery {
    /// `None` if the terminal was not asked.
    asked_at: Option<Instant>,
    /// Set until the answer has come, or is overdue.
    due_at: Option<Instant>,
    /// Keys that may be the answer so far, and when to give up on that.
    partial: Option<(Vec<KeyEvent>, Instant)>,
    follows_escape: bool,
    /// Events that are not part of an answer.
    passed: VecDeque<Event>,
}

impl BackgroundQuery {
    /// The terminal has to be in raw mode, or it would echo the answer.
    pub fn send() -> io::Result<Self> {
        if available_color_count() < 256 || env("NO_COLOR").is_some() {
            return Ok(Self::default());
        }
        execute!(io::stdout(), Print(QUERY))?;
        Ok(Self::asked_at(Instant::now()))
    }

    fn asked_at(now: Instant) -> Self {
        Self { asked_at: Some(now), due_at: Some(now + ANSWER_TIME), ..Self::default() }
    }

    /// Returns the background if this event ends the answer. Any event that is no part of it comes out of [`Self::release`].
    pub fn feed(&mut self, event: Event, now: Instant) -> Option<Background> {
        let (&Event::Key(key), Some(asked_at)) = (&event, self.asked_at) else {
            self.passed.push_back(event);
            return None;
        };
        let follows_escape = std::mem::replace(&mut self.follows_escape, key.code == KeyCode::Esc);
        if let Some((keys, _)) = &mut self.partial {
            let text: String = keys.iter().skip(1).filter_map(|key| key.code.as_char()).collect();
            match (key.code, key.modifiers, text.strip_prefix(PREFIX)) {
                (KeyCode::Char('g'), KeyModifiers::CONTROL, Some(colour))
                | (KeyCode::Char('\\'), KeyModifiers::ALT, Some(colour))
                | (KeyCode::Esc, _, Some(colour)) => {
                    self.partial = None;
                    self.due_at = None;
                    return parse(colour);
                }
                (KeyCode::Char(next), _, colour)
                    if colour.is_some() || PREFIX.starts_with(&format!("{text}{next}")) =>
                {
                    keys.push(key);
                    return None;
                }
                _ => self.give_up(),
            }
        }
        // The answer's ESC comes as a key if a read ends there, or if it follows the person's own Esc.
        let has_escape = key.modifiers == KeyModifiers::ALT || (follows_escape && now < asked_at + LONGEST_WAIT);
        if key.code == KeyCode::Char(']') && has_escape {
            self.partial = Some((vec![key], now + LONGEST_WAIT));
        } else {
            self.passed.push_back(event);
        }
        None
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.due_at.or(self.partial.as_ref().map(|(_, deadline)| *deadline))
    }

    pub fn release(&mut self, now: Instant) -> Option<Event> {
        self.due_at.take_if(|due_at| *due_at <= now);
        if self.deadline().is_some_and(|deadline| deadline <= now) {
            self.give_up();
        }
        self.passed.pop_front_if(|event| self.due_at.is_none() || !matches!(event, Event::Key(_)))
    }

    fn give_up(&mut self) {
        self.passed.extend(self.partial.take().into_iter().flat_map(|(keys, _)| keys).map(Event::Key));
    }
}

fn parse(colour: &str) -> Option<Background> {
    let colour = xterm_color::Color::parse(colour.as_bytes()).ok()?;
    Some(Background {
        rgb: [colour.red, colour.green, colour.blue].map(|channel| channel.to_be_bytes()[0]),
        is_dark: colour.perceived_lightness() < 0.5,
        has_true_colour: available_color_count() > 256,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `<` is Alt+], `>` is Alt+\, `!` is Ctrl+G and `~` is Esc.
    fn key(sign: char) -> KeyEvent {
        match sign {
            '<' => KeyEvent::new(KeyCode::Char(']'), KeyModifiers::ALT),
            '>' => KeyEvent::new(KeyCode::Char('\\'), KeyModifiers::ALT),
            '!' => KeyEvent::new(KeyCode::Char('g'), KeyModifiers::CONTROL),
            '~' => KeyCode::Esc.into(),
            other => KeyCode::Char(other).into(),
        }
    }

    #[test]
    fn keys_wait_until_the_answer_has_come_or_is_overdue() {
        for (input, waited, is_released) in
            [("q", Duration::ZERO, false), ("q<11;rgb:00/00/00!", Duration::ZERO, true), ("q", ANSWER_TIME, true)]
        {
            let now = Instant::now();
            let mut query = BackgroundQuery::asked_at(now);
            for sign in input.chars() {
                query.feed(Event::Key(key(sign)), now);
            }
            assert_eq!(query.release(now + waited).is_some(), is_released, "{input} after {waited:?}");
        }
    }

    #[test]
    fn the_answer_is_taken_out_and_every_other_key_passes_in_order() {
        for (input, rgb, keys) in [
            ("ab<11;rgb:ffff/8080/0000!c", Some([255, 128, 0]), "abc"),
            ("<11;rgb:0a/0a/0a>", Some([10, 10, 10]), ""),
            ("~]11;rgb:00/00/00!", Some([0, 0, 0]), "~"),
            ("<<11;rgb:00/00/00~", Some([0, 0, 0]), "<"),
            ("<11;unknown!a", None, "a"),
            ("]11;a!", None, "]11;a!"),
            ("<12", None, "<12"),
            ("~]", None, "~]"),
        ] {
            let now = Instant::now();
            let mut query = BackgroundQuery::asked_at(now);
            let answers = input.chars().filter_map(|sign| query.feed(Event::Key(key(sign)), now));
            assert_eq!(answers.map(|background| background.rgb).collect::<Vec<_>>(), rgb.as_slice(), "{input}");
            let passed = std::iter::from_fn(|| match query.release(now + LONGEST_WAIT)? {
                Event::Key(key) => Some(key),
                _ => None,
            });
            assert!(passed.eq(keys.chars().map(key)), "{input}");
        }
    }
}
