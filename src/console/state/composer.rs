//! The message being written, and who it is for.

use super::Field;
use crate::team::id::MessageId;
use crate::team::message::Draft;
use crate::text::normalize;

const AT: [char; 2] = ['@', '＠'];

pub struct Composer {
    pub field: Field,
    pub active: bool,
    pub reply_to: Option<MessageId>,
    /// Handed to the mailbox, which has not yet said that they are on disk.
    in_flight: Vec<String>,
    history: Vec<String>,
    /// Where in the history the field's text is from, and the draft that it displaced.
    recalled: Option<(usize, String)>,
}

impl Composer {
    pub fn new(draft: &str) -> Self {
        let field = Field::with(draft);
        Self { field, active: false, reply_to: None, in_flight: Vec::new(), history: Vec::new(), recalled: None }
    }

    /// Leading `@name` words are the recipients.
    pub fn draft(&self) -> Draft {
        let text = self.field.text();
        let (mut to, mut rest) = (Vec::new(), text.as_str());
        while let Some(names) = rest.trim_start().strip_prefix(AT) {
            let (names, after) = names.split_once(char::is_whitespace).unwrap_or((names, ""));
            let names = names.split([',', '、']).map(|name| name.trim_start_matches(AT));
            to.extend(names.filter(|name| !name.is_empty()).map(str::to_owned));
            rest = after;
        }
        Draft { to, text: rest.to_owned(), reply_to: self.reply_to, ..Draft::default() }
    }

    /// Readies an empty draft for `name`. One with words in it is left as it is.
    pub fn address(&mut self, name: Option<&str>) {
        if self.draft().text.trim().is_empty() {
            self.field = Field::with(&name.map(|name| format!("@{name} ")).unwrap_or_default());
        }
    }

    pub fn send(&mut self) -> Draft {
        let draft = self.draft();
        self.in_flight.push(self.field.text());
        (self.field, self.reply_to, self.recalled) = (Field::with(""), None, None);
        draft
    }

    /// The oldest message in flight has landed, or has not and is a draft again.
    pub fn landed(&mut self, draft: &Draft, stored: bool) {
        let Some(text) = (!self.in_flight.is_empty()).then(|| self.in_flight.remove(0)) else { return };
        if stored {
            self.history.push(text);
        } else if self.draft().text.is_empty() {
            (self.field, self.reply_to) = (Field::with(&text), draft.reply_to);
        } else {
            self.field = Field::with(&format!("{text}\n{}", self.field.text()));
        }
    }

    /// All that would be lost if the console ended now.
    pub fn unsent_text(&self) -> String {
        let typed =
            self.recalled.as_ref().map(|(_, displaced)| displaced.clone()).into_iter().chain([self.field.text()]);
        self.in_flight.iter().cloned().chain(typed).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
    }

    pub fn recall(&mut self, later: bool) {
        let (at, displaced) = self.recalled.take().unwrap_or_else(|| (self.history.len(), self.field.text()));
        let next = if later { at + 1 } else { at.saturating_sub(1) };
        match self.history.get(next) {
            Some(text) => (self.field, self.recalled) = (Field::with(text), Some((next, displaced))),
            None if at < self.history.len() => self.field = Field::with(&displaced),
            None => {}
        }
    }

    /// The `names` that the `@word` at the caret could become.
    pub fn completions<'a>(&self, names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
        let Some(typed) = self.mention_at_caret().map(normalize) else { return Vec::new() };
        names.filter(|name| normalize(name).starts_with(&typed)).collect()
    }

    pub fn complete(&mut self, name: &str) {
        let typed = self.mention_at_caret().map_or(0, |typed| typed.chars().count());
        self.field.erase_before_caret(typed);
        self.field.paste(&format!("{name} "));
    }

    fn mention_at_caret(&self) -> Option<&str> {
        self.field
            .caret()
            .1
            .rsplit_once(AT)
            .map(|(_, typed)| typed)
            .filter(|typed| !typed.contains(char::is_whitespace))
    }
}
