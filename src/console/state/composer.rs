//! The message being written, and who it is for.

use super::Field;
use super::address::Names;
use crate::team::id::MessageId;
use crate::team::mail::message::Draft;
use crate::team::members::name::AT_SIGNS;
use crate::text::normalize;

pub struct Composer {
    pub field: Field,
    pub active: bool,
    pub reply_to: Option<MessageId>,
    pub names: Names,
    /// Handed to the mailbox, which has not yet said that they are on disk.
    in_flight: Vec<String>,
    history: Vec<String>,
    /// Where in the history the field's text is from, and the draft that it displaced.
    recalled: Option<(usize, String)>,
}

impl Composer {
    pub fn new(draft: &str) -> Self {
        let field = Field::with(draft);
        Self {
            field,
            active: false,
            reply_to: None,
            names: Names::default(),
            in_flight: Vec::new(),
            history: Vec::new(),
            recalled: None,
        }
    }

    /// Leading `@name` words are the recipients.
    pub fn draft(&self) -> Draft {
        let text = self.field.text();
        let (to, rest) = self.names.split(&text);
        Draft { to, text: rest.to_owned(), reply_to: self.reply_to, ..Draft::default() }
    }

    /// Whether the draft can be replaced with no loss. An unknown name does not count, since it may be a name that runs
    /// on into the text.
    pub fn has_only_recipients(&self) -> bool {
        let draft = self.draft();
        draft.text.trim().is_empty() && draft.to.iter().all(|name| self.names.has(name))
    }

    /// Addresses the draft to `name`, unless it already has a body.
    pub fn address(&mut self, name: Option<&str>) {
        if self.has_only_recipients() {
            self.field = Field::with(&name.map(|name| format!("@{name} ")).unwrap_or_default());
        }
    }

    pub fn send(&mut self) -> Draft {
        let draft = self.draft();
        self.in_flight.push(self.field.text());
        self.history.push(self.field.text());
        self.field = Field::with("");
        self.reply_to = None;
        self.recalled = None;
        draft
    }

    /// Forgets the oldest message in flight, or puts it back into the field if it was not stored.
    pub fn finish_send(&mut self, draft: &Draft, stored: bool) {
        if self.in_flight.is_empty() {
            return;
        }
        let text = self.in_flight.remove(0);
        if stored {
            return;
        }
        if self.has_only_recipients() {
            self.field = Field::with(&text);
            self.reply_to = draft.reply_to;
        } else {
            self.field = Field::with(&format!("{text}\n{}", self.field.text()));
        }
    }

    /// All that would be lost if the console ended now.
    pub fn unsent_text(&self) -> String {
        let mut texts = self.in_flight.clone();
        if let Some((_, displaced)) = &self.recalled {
            texts.push(displaced.clone());
        }
        texts.push(self.field.text());
        texts.retain(|text| !text.is_empty());
        texts.join("\n")
    }

    pub fn recall(&mut self, later: bool) {
        let (at, displaced) = self.recalled.take().unwrap_or_else(|| (self.history.len(), self.field.text()));
        let next = if later { at + 1 } else { at.saturating_sub(1) };
        match self.history.get(next) {
            Some(text) => {
                self.field = Field::with(text);
                self.recalled = Some((next, displaced));
            }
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
        let (_, before_caret) = self.field.caret();
        let (_, typed) = before_caret.rsplit_once(AT_SIGNS)?;
        if typed.contains(char::is_whitespace) { None } else { Some(typed) }
    }
}

#[cfg(test)]
mod tests {
    use super::Composer;

    #[test]
    fn a_message_can_be_recalled_before_the_mailbox_has_stored_it() {
        let mut composer = Composer::new("hello");
        composer.send();
        composer.recall(false);
        assert_eq!(composer.field.text(), "hello");
    }
}
