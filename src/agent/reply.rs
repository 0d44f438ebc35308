//! What a call answers, in words and as JSON, before any of it is written out.

use serde::Serialize;
use serde_json::{Map, Value};

use super::wording;
use crate::mailbox::{Agent, Mailbox, UnreadBatch};
use crate::services::phrasing::Phrasing;
use crate::team::error::{Error, Result};
use crate::team::id::{MemberId, MessageId};
use crate::team::mail::message::{Budget, Message, UnreadCount};
use crate::team::next_step::{Guidance, NextStep};
use crate::text::{clip_bytes, defuse};

/// Ways for a call to end with a reply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Outcome {
    #[default]
    Done,
    /// A check found something wrong.
    Failed,
    TimedOut,
    NotApproved,
    Stop,
    Suggestions,
    /// The exit code of a command that the call ran.
    Child(u8),
}

impl Outcome {
    pub const fn exit_code(self) -> u8 {
        match self {
            Self::Done => 0,
            Self::Failed => 1,
            Self::TimedOut => 3,
            Self::NotApproved => 4,
            Self::Stop => 5,
            Self::Suggestions => 57,
            Self::Child(code) => code,
        }
    }
}

/// What may be marked as read once the reply has been written out.
pub struct Receipt {
    member: MemberId,
    mail: UnreadBatch,
    /// Messages that the reply gives in words of its own. They were read in the same transaction as those words.
    restated: Vec<MessageId>,
}

/// Part of a reply, which is put into words only once the front end is known.
enum Line {
    Guidance(Guidance),
    /// `message` has only as much of its text as can be printed, and `whole_bytes` is how much there was.
    Message {
        message: Box<Message>,
        whole_bytes: usize,
        reader: Option<MemberId>,
        max_bytes: usize,
    },
}

#[derive(Default)]
pub struct Reply {
    lines: Vec<Line>,
    fields: Map<String, Value>,
    pub outcome: Outcome,
    pub receipt: Option<Receipt>,
    /// Its text may be piped into a file or a program, so nothing is added to it.
    pub is_document: bool,
}

/// An agent may start on its work the moment that it hears of it, so how its checkout stands is recorded first.
pub fn before_answering(mailbox: &Mailbox) {
    // What the call did is done, and must be said. A start that stays pending is tried at the next call.
    let _ = crate::services::work::record_starts(mailbox);
}

/// Every reply and every failure ends with this count, if its caller is a known member.
pub fn unread_after(mailbox: &Mailbox, member: Option<MemberId>, delivered: &[MessageId]) -> Option<UnreadCount> {
    // What the call did is done, so a failure to count must not fail it.
    mailbox.count_unread(member?, delivered).ok()
}

impl Reply {
    pub fn new(line: impl Into<Guidance>) -> Self {
        Self::default().line(line)
    }

    /// Starts a reply that gives a verdict, with the unread `answers` about it, which would otherwise come later and
    /// seem to undo it. The newest is left out if the rest of the reply `restates_newest`.
    pub fn after_answers(reader: MemberId, answers: &[Message], restates_newest: bool) -> Self {
        let printed = match answers.split_last() {
            Some((_, earlier)) if restates_newest => earlier,
            _ => answers,
        };
        let max_bytes = Budget::CALL.bytes / printed.len().max(1);
        let reply = Self::default().messages(printed, Some(reader), max_bytes).receipt(Receipt::of(reader, answers));
        if printed.is_empty() { reply } else { reply.with("messages", wording::messages_json(printed, Some(reader))) }
    }

    /// This reply, after `mail` for `reader` with each message cut to about `max_bytes`.
    pub fn after_mail(mut self, reader: MemberId, mail: UnreadBatch, max_bytes: usize) -> Self {
        if mail.messages.is_empty() {
            return self;
        }
        self.lines.splice(..0, Self::default().messages(&mail.messages, Some(reader), max_bytes).lines);
        if let Value::Array(field) = self.fields.entry("messages").or_insert_with(|| Value::Array(Vec::new())) {
            field.splice(..0, wording::messages_json(&mail.messages, Some(reader)));
        }
        let restated = self.receipt.take().map(|receipt| receipt.restated).unwrap_or_default();
        self.receipt(Receipt { member: reader, mail, restated })
    }

    /// An empty line is left out, and so is a step that the mail above has given.
    pub fn line(mut self, line: impl Into<Guidance>) -> Self {
        let mut line = line.into();
        line.next.take_if(|step| self.has_mail_with(step));
        if line != Guidance::default() {
            self.lines.push(Line::Guidance(line));
        }
        self
    }

    fn has_mail_with(&self, step: &NextStep) -> bool {
        self.lines.iter().any(|line| match line {
            Line::Message { message, reader, .. } => wording::step_for(message, *reader) == Some(step),
            Line::Guidance(_) => false,
        })
    }

    pub fn lines(self, lines: impl IntoIterator<Item = impl Into<Guidance>>) -> Self {
        lines.into_iter().fold(self, Self::line)
    }

    /// Adds messages for `reader`, each cut to about `max_bytes`.
    pub fn messages(mut self, messages: &[Message], reader: Option<MemberId>, max_bytes: usize) -> Self {
        for message in messages {
            let head = Message { text: clip_bytes(&message.text, max_bytes).to_owned(), ..message.clone() };
            self.lines.push(Line::Message {
                message: Box::new(head),
                whole_bytes: message.text.len(),
                reader,
                max_bytes,
            });
        }
        self
    }

    pub fn with(mut self, name: &str, value: impl Serialize) -> Self {
        self.fields.insert(name.to_owned(), serde_json::to_value(value).unwrap_or_default());
        self
    }

    /// Adds each field of a struct.
    pub fn with_all(mut self, value: impl Serialize) -> Self {
        if let Ok(Value::Object(fields)) = serde_json::to_value(value) {
            self.fields.extend(fields);
        }
        self
    }

    /// Lines that JSON callers need too, as `notes`.
    pub fn notes(mut self, notes: impl IntoIterator<Item = impl Into<Guidance>>) -> Self {
        let notes: Vec<Guidance> = notes.into_iter().map(Into::into).collect();
        if let Value::Array(field) = self.fields.entry("notes").or_insert_with(|| Value::Array(Vec::new())) {
            // Only the CLI prints JSON.
            let worded = notes.iter().map(|note| Phrasing::Commands.guidance(note));
            field.extend(worded.filter(|note| !note.is_empty()).map(Value::from));
        }
        self.lines(notes)
    }

    /// Adds Health's hint for the caller, if it has one.
    pub fn hinted(self, agent: Agent<'_>) -> Self {
        // What the call did is done, so a failure to look must not fail it.
        let hint = agent.hint().ok().flatten();
        self.notes(hint.map(|hint| Guidance { text: format!("Hint: {}", hint.text), ..hint }))
    }

    pub fn outcome(self, outcome: Outcome) -> Self {
        Self { outcome, ..self }
    }

    pub fn document(self) -> Self {
        Self { is_document: true, ..self }
    }

    pub fn receipt(self, receipt: Receipt) -> Self {
        Self { receipt: Some(receipt), ..self }
    }

    /// The messages that this reply hands over.
    pub fn delivered(&self) -> Vec<MessageId> {
        let Some(Receipt { mail, restated, .. }) = &self.receipt else { return Vec::new() };
        mail.messages.iter().map(|message| message.id).chain(restated.iter().copied()).collect()
    }

    /// This reply, followed by another's lines and fields.
    pub fn and(mut self, mut other: Self) -> Self {
        if let (Some(Value::Array(notes)), Some(Value::Array(more))) =
            (self.fields.get_mut("notes"), other.fields.get_mut("notes"))
        {
            more.splice(..0, notes.drain(..));
        }
        self.fields.extend(other.fields);
        self.lines.extend(other.lines);
        self
    }

    pub fn text(&self, phrasing: Phrasing) -> String {
        let lines = self.lines.iter().map(|line| match line {
            Line::Guidance(guidance) => phrasing.guidance(guidance),
            Line::Message { message, whole_bytes, reader, max_bytes } => {
                wording::message_head(message, *whole_bytes, *reader, *max_bytes, phrasing)
            }
        });
        defuse(&lines.collect::<Vec<_>>().join("\n")).into_owned()
    }

    pub fn json(&self, unread: Option<&UnreadCount>) -> Value {
        let unread = unread.map(|unread| ("unread".to_owned(), unread.messages.into()));
        Value::Object([("ok".to_owned(), true.into())].into_iter().chain(self.fields.clone()).chain(unread).collect())
    }
}

impl Receipt {
    pub fn of(member: MemberId, messages: &[Message]) -> Self {
        Self { member, mail: UnreadBatch::default(), restated: messages.iter().map(|message| message.id).collect() }
    }

    pub const fn of_mail(member: MemberId, mail: UnreadBatch) -> Self {
        Self { member, mail, restated: Vec::new() }
    }

    pub fn confirm(self, mailbox: &Mailbox) -> Result<()> {
        let agent = mailbox.agent(self.member)?;
        agent.mark_messages_read(&self.restated)?;
        agent.mark_read(self.mail)
    }
}

pub fn failure_json(error: &Error, unread: Option<&UnreadCount>) -> Value {
    let reply = Reply::default()
        .with("ok", false)
        .with("code", error.code)
        .with("message", &error.message)
        .with("hint", Phrasing::Commands.hint(error));
    match &error.item {
        Some(item) => reply.with("item", item).json(unread),
        None => reply.json(unread),
    }
}

pub fn failure_text(error: &Error, phrasing: Phrasing) -> String {
    format!("error: {}\n{}", crate::text::one_line(&error.message), defuse(&phrasing.hint(error)))
}

/// JSON lets some control codes through raw, and a terminal would act on them.
pub fn terminal_safe(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        match c {
            '\x7f'..='\u{9f}' | '\u{2028}' | '\u{2029}' => escaped.push_str(&format!("\\u{:04x}", u32::from(c))),
            _ => escaped.push(c),
        }
    }
    escaped
}
